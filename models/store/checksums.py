"""Checksums of a cached model's weights. Weights that a failing disk has spoilt load like whole ones."""

import zlib
from pathlib import Path

import msgspec

from models.store.checkpoint import weights_in

_FILE = "checksums.json"
_BLOCK = 2**20


def write_checksums(folder: Path) -> None:
    (folder / _FILE).write_bytes(_checksums(folder))


def is_intact(folder: Path) -> bool | None:
    """None for a model that an earlier release made, which has no checksums. It reads all the weights."""
    path = folder / _FILE
    return path.read_bytes() == _checksums(folder) if path.exists() else None


def _checksums(folder: Path) -> bytes:
    return msgspec.json.encode({path.name: _crc32(path) for path in weights_in(folder)})


def _crc32(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(_BLOCK):
            checksum = zlib.crc32(block, checksum)
    return checksum
