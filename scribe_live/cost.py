"""How long the errors take to mend, against typing the text from nothing."""

import math
from collections.abc import Sequence
from pathlib import Path

import msgspec
from rapidfuzz.distance import Levenshtein

from scribe_live.errors import ScribeError
from scribe_live.files import read_text
from scribe_live.languages import load_language
from scribe_live.tokens import Token

# Typing and dictation tests count five keystrokes as a word.
KEYS_PER_WORD = 5


class CostModel(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Speeds in words a minute, and the rest in seconds. docs/scoring.md gives the reason for each."""

    typing_speed: float | None = None  # None: the usual speed for the language
    speaking_speed: float = 90
    find: float = 0.7  # noticing one place that is wrong
    move: float = 0.75  # taking the cursor there
    recall: float = 1.35  # deciding what a wrong word should have been
    listen: float = 6.0  # checking a number, name, negation or reference against the audio
    keys_per_change: float = 2  # to remove a wrong character and type the right one
    spread: float = 1.7  # the range is the estimate divided and multiplied by this

    def __post_init__(self) -> None:
        for name, value in msgspec.structs.asdict(self).items():
            least = 1 if name == "spread" or name.endswith("speed") else 0
            if value is not None and not (math.isfinite(value) and value >= least):
                raise ScribeError(f"The cost setting {name} is {value}. Give a number of at least {least}.")

    @classmethod
    def from_file(cls, path: str | Path) -> "CostModel":
        try:
            return msgspec.toml.decode(read_text(path), type=cls)
        except msgspec.DecodeError as error:
            names = ", ".join(cls.__struct_fields__)
            raise ScribeError(
                f"{path}: {error}. Write lines such as 'listen = 6', for any of {names}."
            ) from None

    def key_seconds(self, language: str) -> float:
        return 60 / KEYS_PER_WORD / (self.typing_speed or load_language(language).typing_words_per_minute)

    def speaking_seconds(self, characters: int) -> float:
        return characters * 60 / KEYS_PER_WORD / self.speaking_speed


def changed_characters(said: Sequence[Token], heard: Sequence[Token]) -> int:
    left, right = (" ".join([token.cased or token.key for token in side]) for side in (said, heard))
    if len(left) * len(right) > 1e8:
        return max(len(left), len(right))
    return max(1, Levenshtein.distance(left, right))
