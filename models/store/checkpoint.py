"""Read a Whisper checkpoint folder, in any of the layouts that publishers use."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from scribe_live.errors import ScribeError

Weights = dict[str, NDArray[Any]]

# In order of preference. Only the first kind that a checkpoint has is fetched and read.
WEIGHT_FILES = ("model.bin", "model*.safetensors", "pytorch_model*.bin")


def read_json(folder: Path, name: str) -> Any:
    """The content of an optional JSON file; empty where it is absent."""
    path = folder / name
    return json.loads(path.read_bytes()) if path.exists() else {}


def is_converted(folder: Path) -> bool:
    return (folder / "model.bin").exists()


def read_weights(folder: Path) -> Weights:
    """Every tensor, by its name within the encoder-decoder. Half floats stay half, to save memory."""
    read: Callable[[Path], Weights]
    if shards := sorted(folder.glob("model*.safetensors")):
        read = load_file
    elif shards := sorted(folder.glob("pytorch_model*.bin")):
        read = _read_pytorch
    else:
        raise ScribeError(
            f"{folder} holds no Whisper weights. Name a folder with model.safetensors, "
            "pytorch_model.bin or a CTranslate2 model.bin."
        )
    tensors = ((name.removeprefix("model."), each) for shard in shards for name, each in read(shard).items())
    return {name: t.astype(np.float32) if t.dtype == ml_dtypes.bfloat16 else t for name, t in tensors}


def _read_pytorch(filename: Path) -> Weights:
    try:
        import torch
    except ImportError:
        raise ScribeError(
            "This checkpoint is a pytorch_model.bin, which only PyTorch can read. "
            "Install the training extra (pip install 'scribe-live[train]'), and try again."
        ) from None
    tensors = torch.load(filename, map_location="cpu", weights_only=True)
    return {name: tensor.float().numpy() for name, tensor in tensors.items()}
