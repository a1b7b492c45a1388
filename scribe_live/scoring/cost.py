"""How long the errors take to correct, against typing the text from nothing."""

import math
from collections.abc import Sequence
from pathlib import Path

import msgspec
from rapidfuzz.distance import Levenshtein

from scribe_live.alignment.edits import Edit
from scribe_live.errors import ScribeError
from scribe_live.files.text import read_text
from scribe_live.language.registry import load_language
from scribe_live.language.sentences import SENTENCE_ENDS, ends_sentence
from scribe_live.tokenizer.tokens import Token

# Typing and dictation tests count five keystrokes as a word.
KEYS_PER_WORD = 5
_LONGEST_SENTENCE = 20
_LONGEST_SHARED_EDIT = 20
_MOST_CHANGES = 1000


class CostModel(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Speeds in words a minute, and the rest in seconds. docs/reference/scoring.md explains each."""

    typing_speed: float | None = None  # None: the usual speed for the language
    speaking_speed: float = 90
    find: float = 0.4  # spotting one place that is wrong
    move: float = 1.1  # taking the cursor there
    recall: float = 1.35  # deciding what one wrong word should have been
    listen: float = 3.0  # hearing a sentence again, once, for its names, negations and number words
    check_number: float = 6.0  # making sure of one figure or legal reference, digit by digit
    keys_per_change: float = 3  # to reach a wrong letter, remove it and type the right one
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
                f"{path}: {error}. Write lines such as 'recall = 1.5', for any of {names}."
            ) from None

    def key_seconds(self, language: str) -> float:
        return 60 / KEYS_PER_WORD / (self.typing_speed or load_language(language).typing_words_per_minute)

    def speaking_seconds(self, characters: int) -> float:
        return characters * 60 / KEYS_PER_WORD / self.speaking_speed


def is_name(tokens: Sequence[Token], at: int) -> bool:
    """A vocabulary term, or a word with a capital that no new sentence explains."""
    token = tokens[at]
    if token.category == "entity":
        return True
    if at == 0 or len(token.key) < 2 or not token.cased[:1].isupper() or token.key.startswith("i'"):
        return False
    before = "".join(each.text for each in tokens[max(0, at - 2) : at])
    return tokens[at - 1].key not in SENTENCE_ENDS or not ends_sentence(before, token.text)


def _letters(tokens: Sequence[Token], start: int, end: int) -> str:
    if end - start > 1:
        return " ".join([token.key for token in tokens[start:end] if token.category != "punctuation"])
    return tokens[start].key if start < end and tokens[start].category != "punctuation" else ""


class CorrectionCost:
    """Prices the runs of errors in one text, in order. Adjacent errors are found and reached once."""

    def __init__(
        self, said: Sequence[Token], heard: Sequence[Token], costs: CostModel, language: str
    ) -> None:
        self._said, self._heard, self._costs = said, heard, costs
        self._key_seconds = costs.key_seconds(language)
        self._replayed_until = 0

    def seconds(self, run: list[Edit], critical: bool) -> float:
        costs = self._costs
        words, keys, figure, named = [], 0.0, False, False
        for edit in run:
            if edit.category != "punctuation":
                words.append(edit)
                keys += self._keys(edit, edit)
                figure = figure or edit.category == "numeral" or (critical and edit.category == "entity")
                named = named or (edit.start < edit.end and is_name(self._said, edit.start))
        if 1 < len(words) <= _LONGEST_SHARED_EDIT:
            keys = min(keys, self._keys(words[0], words[-1]))
        keys += len(run) - len(words)
        seconds = costs.find + costs.move + len(words) * costs.recall + keys * self._key_seconds
        if figure:
            return seconds + costs.check_number
        if (critical or named) and run[-1].end >= self._replayed_until:
            self._replayed_until = self._sentence_end(run[-1].end) + 1
            return seconds + costs.listen
        return seconds

    def _keys(self, first: Edit, last: Edit) -> float:
        """Correct the letters, or select the words and type them again, whichever is less work."""
        right = _letters(self._said, first.start, last.end)
        wrong = _letters(self._heard, first.heard_start, last.heard_end)
        changes = Levenshtein.distance(right, wrong, score_cutoff=_MOST_CHANGES)
        return min(self._costs.keys_per_change * max(1, changes), len(right) + 1)

    def _sentence_end(self, at: int) -> int:
        limit = min(len(self._said), at + _LONGEST_SENTENCE)
        return next((end for end in range(at, limit) if self._said[end].key in SENTENCE_ENDS), limit)
