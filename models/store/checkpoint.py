"""Read a checkpoint folder, in any of the layouts that publishers use."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
import regex
from numpy.typing import NDArray
from safetensors.numpy import load_file

from models.store.conformer import conformer_files
from scribe_live.errors import ScribeError

Weights = dict[str, NDArray[Any]]

# In order of preference. A variant such as model.fp32-00001-of-00002.safetensors is none of these.
_WEIGHTS = [
    regex.compile(rf"{stem}(?:-\d+-of-(\d+))?\.{ending}")
    for stem, ending in (("model", "bin"), ("model", "safetensors"), ("pytorch_model", "bin"))
]


def weight_files(names: Iterable[str]) -> list[str]:
    """Of these files, the one complete set of weights to fetch and read: a single file, or all its shards."""
    names = sorted(names)
    for pattern in _WEIGHTS:
        found = list(filter(None, map(pattern.fullmatch, names)))
        if single := [each[0] for each in found if not each[1]]:
            return single
        if found and len(found) == int(found[0][1]):
            return [each[0] for each in found]
    return conformer_files(names)


def weights_in(folder: Path) -> list[Path]:
    names = (path.name for path in folder.iterdir()) if folder.is_dir() else ()
    return [folder / name for name in weight_files(names)]


def read_json(folder: Path, name: str) -> Any:
    """The content of an optional JSON file; empty where it is absent."""
    path = folder / name
    return json.loads(path.read_bytes()) if path.exists() else {}


def is_converted(folder: Path) -> bool:
    return (folder / "model.bin").exists()


def read_weights(folder: Path) -> Weights:
    """Every tensor, by its name within the encoder-decoder. Half floats stay half, to save memory."""
    if not (shards := weights_in(folder)):
        raise ScribeError(
            f"{folder} holds no complete Whisper weights. Name a folder with model.safetensors, "
            "pytorch_model.bin or a CTranslate2 model.bin."
        )
    read = load_file if shards[0].suffix == ".safetensors" else _read_pytorch
    tensors = ((name.removeprefix("model."), each) for shard in shards for name, each in read(shard).items())
    return {name: t.astype(np.float32) if t.dtype == ml_dtypes.bfloat16 else t for name, t in tensors}


def _read_pytorch(filename: Path) -> Weights:
    try:
        import torch
    except ImportError:
        raise ScribeError(
            "This checkpoint is a pytorch_model.bin, which only PyTorch can read. "
            "Install the training extra (pip install -e '.[train]'), and try again."
        ) from None
    tensors = torch.load(filename, map_location="cpu", weights_only=True)
    return {name: tensor.float().numpy() for name, tensor in tensors.items()}
