"""The bundled LoRA adapters: small additions to the weights of stock Whisper, merged in while converting."""

from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from models.store.checkpoint import Weights

FILE = "adapter.safetensors"
BASES = {"court": "small", "court-draft": "base"}
"""The stock size that each bundled model is made from."""


def adapter_folder(name: str) -> Path | None:
    """The folder with a bundled model's adapter and profile. Other models have none."""
    return Path(__file__).with_name(name) if name in BASES else None


def merge_adapter(weights: Weights, folder: Path) -> None:
    """Add the adapter's changes to `weights`. Each is the product of two thin matrices."""
    matrices = load_file(folder / FILE)
    for layer in {name.rpartition(".")[0] for name in matrices}:
        change = matrices[f"{layer}.up"].astype(np.float32) @ matrices[f"{layer}.down"].astype(np.float32)
        weights[f"{layer}.weight"] = weights[f"{layer}.weight"] + change
