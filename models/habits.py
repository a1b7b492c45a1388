"""How a model that `train` made must be run. Other models have no such file."""

from pathlib import Path

import msgspec

FILE = "habits_config.json"  # A download from the hub brings every *config.json.


class Habits(msgspec.Struct, frozen=True, kw_only=True):
    """Such a model needs no padding, starts every text with a space, and was shown no earlier text."""

    version: int = 1
    language: str
    letters: bool
    """Its vocabulary was replaced, so it knows no other language, and can make nothing of a prompt."""
    token_rate: int
    """As in languages.toml, for its own vocabulary."""


def read_habits(folder: Path) -> Habits | None:
    path = folder / FILE
    return msgspec.json.decode(path.read_bytes(), type=Habits) if path.exists() else None


def write_habits(habits: Habits | None, folder: Path) -> None:
    if habits:
        (folder / FILE).write_bytes(msgspec.json.encode(habits))
