"""What sets one model apart from another at run time: its profile, and whether it can translate.

Only a model that `train` made has a profile, which says how it must be run.
"""

from pathlib import Path

import msgspec
import regex

from models.store.checkpoint import read_json

FILE = "habits_config.json"  # A download from the hub brings every *config.json.
_SIZE = r"(?:tiny|base|small|medium|large(?:-v[123])?)"
# A size, or a hub id or folder under the name that OpenAI or faster-whisper publishes it by.
_STOCK = regex.compile(rf"(?:^|(?:/|--)(?:faster-)?whisper-){_SIZE}(?:/snapshots/\w+)?$")
_PUBLISHERS = ("", "openai", "systran")


class RuntimeProfile(msgspec.Struct, frozen=True, kw_only=True):
    """Such a model needs no padding, and starts every text with a space."""

    version: int = 1
    language: str
    letters: bool
    """Its vocabulary was replaced, so it knows no other language, and can make nothing of a prompt."""
    token_rate: int
    """As in languages.toml, for its own vocabulary."""
    streams: bool = False
    """It was trained on windows cut from running speech, with prompts: see `models.training.data.crops`."""


def read_profile(folder: Path) -> RuntimeProfile | None:
    path = folder / FILE
    return msgspec.json.decode(path.read_bytes(), type=RuntimeProfile) if path.exists() else None


def write_profile(profile: RuntimeProfile | None, folder: Path) -> None:
    if profile:
        (folder / FILE).write_bytes(msgspec.json.encode(profile))


def trained_to_translate(name: str) -> bool:
    """`name` is canonical. A fine-tune's folder may say so itself, with Transformers' own setting."""
    path = Path(name)
    is_stock = bool(_STOCK.search(path.as_posix().lower()))
    if not path.is_absolute():
        return is_stock and path.parent.name.lower() in _PUBLISHERS
    task = read_json(path, "generation_config.json").get("task")
    return task == "translate" if task else is_stock
