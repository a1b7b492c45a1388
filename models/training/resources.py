"""Whether this machine is large enough for a run, from the model's shape alone."""

from typing import Any

import msgspec

from models.training.recipe import Recipe

_POSITIONS, _TOKENS = 50, 20  # In a second of speech.
_LETTER_TOKENS = 2000
_PYTORCH = 1e9  # Bytes.
_EFFICIENCY = 0.7  # Of a bare matrix product's speed.
_LONGEST_HOURS = 8


class Machine(msgspec.Struct, frozen=True, kw_only=True):
    memory: float
    """Free bytes, on the GPU if there is one."""
    disk: float
    flops: float


class Needs(msgspec.Struct, frozen=True):
    memory: float
    disk: float
    operations: float


def needs(config: dict[str, Any], recipe: Recipe, corpus_seconds: float, steps: int) -> Needs:
    width, encoders, decoders = config["d_model"], config["encoder_layers"], config["decoder_layers"]
    vocabulary = _LETTER_TOKENS if recipe.vocabulary == "letters" else config["vocab_size"]
    for_position = (12 * encoders + 2 * decoders) * width**2
    for_token = 14 * decoders * width**2 + vocabulary * width
    weights = for_position + for_token
    full = recipe.method == "full"
    # A trained weight has a gradient and two running means; each layer keeps some 18 vectors for each step.
    kept = 18 * width * (_POSITIONS * encoders + _TOKENS * decoders) + 3 * _TOKENS * vocabulary
    batch = max(recipe.batch_seconds, recipe.longest_window)
    heard = steps * recipe.accumulate * recipe.batch_seconds
    return Needs(
        memory=_PYTORCH + 4 * (weights * (4 if full else 1.2) + kept * batch),
        # The saved state is there twice while it is replaced.
        disk=32_000 * corpus_seconds + weights * (24 if full else 7),
        operations=(6 if full else 4) * heard * (_POSITIONS * for_position + _TOKENS * for_token),
    )


def hours(needed: Needs, machine: Machine) -> float:
    return needed.operations / (machine.flops * _EFFICIENCY) / 3600


def shortfalls(needed: Needs, machine: Machine) -> list[str]:
    found = []
    if needed.memory > machine.memory:
        found.append(
            f"This run needs about {needed.memory / 1e9:.1f} GB of memory, and {machine.memory / 1e9:.1f} GB "
            'is free. In the recipe, lower batch_seconds or set method = "lora"; or use a smaller --model.'
        )
    if needed.disk > machine.disk:
        found.append(
            f"This run needs about {needed.disk / 1e9:.1f} GB of disk, and {machine.disk / 1e9:.1f} GB "
            "is free. Make room, or put --out on another disk."
        )
    if (taken := hours(needed, machine)) > _LONGEST_HOURS:
        found.append(
            f"This run will take about {taken:.0f} hours on this machine. "
            "Use a machine with a GPU, a smaller --model, or fewer --steps."
        )
    return found
