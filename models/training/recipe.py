"""A recipe: all that decides a training run, bar the data."""

from importlib.resources import files
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from scribe_live import ScribeError, read_text

Fraction = Annotated[float, Meta(ge=0, le=1)]
Positive = Annotated[float, Meta(gt=0, le=10_000)]
Weight = Annotated[float, Meta(ge=0, le=100)]
Speed = Annotated[float, Meta(ge=0.5, le=2)]

_BUNDLED = files("models.training") / "recipes"


class Stage(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """recipes/default.toml explains each field."""

    name: str
    passes: Positive
    learning_rate: tuple[Fraction, Fraction]
    cleanest: Annotated[float, Meta(gt=0, le=1)] = 1.0
    noise: Fraction = 0.0
    room: Fraction = 0.0
    microphone: Fraction = 0.0
    masks: Fraction = 0.0
    silence: Annotated[float, Meta(ge=0, le=0.5)] = 0.0
    speed: tuple[Speed, Speed] = (1.0, 1.0)
    join: Fraction = 0.0
    splice: Fraction = 0.0
    typos: Fraction = 0.0
    crop: Fraction = 0.0
    pauses: Fraction = 0.0
    context: Fraction = 0.0
    terms: Fraction = 0.0
    other_languages: Annotated[float, Meta(ge=0, le=0.5)] = 0.0

    def __post_init__(self) -> None:
        if self.speed[0] > self.speed[1]:
            raise ValueError("`speed` takes the slowest first")


class Recipe(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    version: Literal[1] = 1
    seed: Annotated[int, Meta(ge=0, lt=2**32)] = 0
    method: Literal["full", "lora"] = "full"
    lora_rank: Annotated[int, Meta(ge=1, le=512)] = 32
    vocabulary: Literal["keep", "letters"] = "keep"
    batch_seconds: Positive = 120.0
    accumulate: Annotated[int, Meta(ge=1)] = 1
    longest_window: Annotated[float, Meta(ge=2, le=30)] = 30.0
    encoder_rate: Annotated[float, Meta(gt=0, le=1)] = 1.0
    warm_up: Fraction = 0.05
    held_out: Annotated[float, Meta(ge=0, le=0.5)] = 0.02
    ctc: Weight = 0.0
    guide: Weight = 0.0
    distil: Fraction = 0.0
    decoder_share: Annotated[float, Meta(gt=0, le=1)] = 1.0
    anticipation: Annotated[float, Meta(ge=0, le=0.3)] = 0.0
    noise_folder: str | None = None
    stages: Annotated[tuple[Stage, ...], Meta(min_length=1)] = msgspec.field(name="stage")

    def __post_init__(self) -> None:
        if not self.ctc and (self.guide or any(stage.splice for stage in self.stages)):
            raise ValueError("`guide` and `splice` need `ctc` above 0, which finds where each letter is said")
        if not self.distil and any(stage.other_languages for stage in self.stages):
            raise ValueError("`other_languages` needs `distil` above 0, since the teacher names the language")
        if self.decoder_share < 1 and self.method != "lora":
            raise ValueError('`decoder_share` needs method = "lora"')
        if self.vocabulary == "letters" and (self.distil or self.streams):
            raise ValueError("`distil` and `crop` need a model that writes the language, and its vocabulary")

    @property
    def streams(self) -> bool:
        """Whether the model learns to write speech that is still going on."""
        return any(stage.crop for stage in self.stages)


class Step(msgspec.Struct, frozen=True):
    stage: Stage
    opens_stage: bool
    learning_rate: float


def bundled_recipes() -> list[str]:
    return sorted(path.name.removesuffix(".toml") for path in _BUNDLED.iterdir())


def recipe_text(name: str) -> str:
    """A bundled recipe, or the user's file."""
    if name.lower() in bundled_recipes():
        return (_BUNDLED / f"{name.lower()}.toml").read_text("utf-8")
    if not Path(name).is_file():
        raise ScribeError(
            f"There is no recipe {name!r}. Give a file, or one of {', '.join(bundled_recipes())}."
        )
    return read_text(Path(name))


def load_recipe(name: str) -> Recipe:
    try:
        recipe = msgspec.toml.decode(recipe_text(name), type=Recipe)
    except msgspec.DecodeError as error:
        raise ScribeError(
            f"The recipe {name} has a mistake: {error}. `scribe-live train --show-recipe` prints a sound one."
        ) from None
    if recipe.noise_folder:
        folder = Path(name).parent / Path(recipe.noise_folder).expanduser()
        return msgspec.structs.replace(recipe, noise_folder=str(folder.resolve()))
    return recipe


def schedule(recipe: Recipe, total: int) -> list[Step]:
    """`total` steps, shared among the stages by their passes. Every stage gets at least one."""
    passes = sum(stage.passes for stage in recipe.stages)
    spare = max(total - len(recipe.stages), 0)
    steps: list[Step] = []
    done = 0.0
    for number, stage in enumerate(recipe.stages, start=1):
        done += stage.passes
        count = number + round(spare * done / passes) - len(steps)
        first, last = stage.learning_rate
        for at in range(count):
            warmth = min((len(steps) + 1) / max(recipe.warm_up * total, 1), 1)
            steps.append(Step(stage, at == 0, warmth * (first + (last - first) * at / count)))
    return steps
