"""Turn a Whisper checkpoint into a CTranslate2 int8 model, with NumPy alone."""

import json
import shutil
from collections import Counter
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import regex
from tokenizers import Tokenizer

from models.hardware import runtime
from models.store.adapters import merge_adapter
from models.store.checkpoint import Weights, is_converted, read_json, read_weights
from models.store.profile import read_profile, write_profile
from models.store.tokenizer import read_tokenizer, token_list
from scribe_live.errors import ScribeError

_HEADS_BY_ENCODER_LAYERS = {4: 6, 6: 8, 12: 12, 24: 16, 32: 20}


def convert(source: Path, target: Path, adapter: Path | None = None) -> None:
    """Fill the empty folder `target` with a model that `models.whisper` and faster-whisper can load."""
    if is_converted(source):
        _copy(source, target)
    else:
        _quantize(source, target, adapter)
    write_profile(read_profile(adapter or source), target)


def _copy(source: Path, target: Path) -> None:
    for path in (source / "model.bin", *source.glob("vocabulary.*")):
        shutil.copyfile(path, target / path.name)
    tokenizer = read_tokenizer(source)
    tokenizer.save(str(target / "tokenizer.json"))
    settings = read_json(source, "config.json") | {"suppress_ids_begin": _blank_tokens(tokenizer)}
    if not settings.get("alignment_heads"):
        # A converted model keeps no description of its shape, bar the names of its tensors.
        names = set(regex.findall(rb"(en|de)coder/layer_(\d+)/", (source / "model.bin").read_bytes()))
        layers = Counter(stack for stack, _ in names)
        settings["alignment_heads"] = later_heads(layers[b"de"], _HEADS_BY_ENCODER_LAYERS[layers[b"en"]])
    (target / "config.json").write_text(json.dumps(settings))
    runtime().models.Whisper(str(target))  # A cut-off copy fails here, and is never cached.


def _quantize(source: Path, target: Path, adapter: Path | None) -> None:
    config = read_json(source, "config.json")
    if config.get("model_type") != "whisper":
        raise ScribeError(f"{source} is not a Whisper checkpoint: it has no config.json that says so.")
    weights, tokenizer = read_weights(source), read_tokenizer(source)
    if adapter:
        merge_adapter(weights, adapter)
    end_copy = _copy_end_token(weights, tokenizer)
    spec = _describe(config, weights)
    spec.config.add_attribute("end_copy", end_copy)
    spec.config.add_attribute("positions", config["max_source_positions"])  # Its trained window.
    tokenizer.save(str(target / "tokenizer.json"))
    spec.register_vocabulary(token_list(tokenizer, config["vocab_size"]))
    generation = read_json(source, "generation_config.json")
    spec.config.alignment_heads = generation.get("alignment_heads") or later_heads(
        config["decoder_layers"], config["decoder_attention_heads"]
    )
    spec.config.suppress_ids = generation.get("suppress_tokens") or []
    spec.config.suppress_ids_begin = _blank_tokens(tokenizer)
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.validate()
    spec.optimize(quantization="int8_float32")
    spec.save(str(target))


def _copy_end_token(weights: Weights, tokenizer: Tokenizer) -> int | None:
    """Give a token that is never written the weights of the end of the text, and return it.

    CTranslate2's `align` leaves control tokens out of its probabilities. So a guess could look sure at a
    place where the model would have stopped. The copy is an ordinary token, and takes that share of the
    probability. Every Whisper decoder bans this one, so what the model writes does not change.
    """
    ids = tokenizer.encode("♪♪", add_special_tokens=False).ids
    if len(ids) != 1:
        return None
    name = "proj_out.weight" if "proj_out.weight" in weights else "decoder.embed_tokens.weight"
    weights[name] = np.array(weights[name])
    weights[name][ids[0]] = weights[name][tokenizer.token_to_id("<|endoftext|>")]
    return int(ids[0])


def _blank_tokens(tokenizer: Tokenizer) -> list[int]:
    """A transcript may not start with these. Fine-tuning often clears the checkpoint's own list."""
    ids = tokenizer.get_vocab()
    return [ids["Ġ"], ids["<|endoftext|>"]]


def later_heads(layers: int, heads: int) -> list[tuple[int, int]]:
    """Where a checkpoint does not say which heads follow the audio, the decoder's later half serves."""
    return list(product(range(layers // 2, layers), range(heads)))


def _describe(config: dict[str, Any], weights: Weights) -> Any:
    spec = runtime().specs.WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    _dense(spec.encoder.conv1, weights, "encoder.conv1")
    _dense(spec.encoder.conv2, weights, "encoder.conv2")
    embeddings = weights["decoder.embed_tokens.weight"]
    spec.decoder.embeddings.weight = embeddings
    spec.decoder.projection.weight = weights.get("proj_out.weight", embeddings)
    for name, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        stack.position_encodings.encodings = weights[f"{name}.embed_positions.weight"]
        _norm(stack.layer_norm, weights, f"{name}.layer_norm")
        for index, layer in enumerate(stack.layer):
            _layer(layer, weights, f"{name}.layers.{index}")
    return spec


def _layer(layer: Any, weights: Weights, name: str) -> None:
    attention = f"{name}.self_attn"
    _dense(layer.self_attention.linear[0], weights, *(f"{attention}.{part}_proj" for part in "qkv"))
    _dense(layer.self_attention.linear[1], weights, f"{attention}.out_proj")
    _norm(layer.self_attention.layer_norm, weights, f"{attention}_layer_norm")
    if name.startswith("decoder"):
        attention = f"{name}.encoder_attn"
        _dense(layer.attention.linear[0], weights, f"{attention}.q_proj")
        _dense(layer.attention.linear[1], weights, f"{attention}.k_proj", f"{attention}.v_proj")
        _dense(layer.attention.linear[2], weights, f"{attention}.out_proj")
        _norm(layer.attention.layer_norm, weights, f"{attention}_layer_norm")
    _dense(layer.ffn.linear_0, weights, f"{name}.fc1")
    _dense(layer.ffn.linear_1, weights, f"{name}.fc2")
    _norm(layer.ffn.layer_norm, weights, f"{name}.final_layer_norm")


def _dense(spec: Any, weights: Weights, *names: str) -> None:
    """One layer, or several fused side by side. Whisper's key projections have no bias."""
    matrices = [weights.pop(f"{name}.weight") for name in names]
    spec.weight = np.concatenate(matrices)
    spec.bias = np.concatenate(
        [
            weights.get(f"{name}.bias", np.zeros(len(matrix), matrix.dtype))
            for name, matrix in zip(names, matrices, strict=True)
        ]
    )


def _norm(spec: Any, weights: Weights, name: str) -> None:
    spec.gamma, spec.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]
