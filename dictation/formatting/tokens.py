"""The recogniser's text as tokens, and phrases to look for among them."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import regex

from scribe_live.language.normalise import word_key

T = TypeVar("T")

STOPS = frozenset({".", "?", "!", "।", "॥", "|", "...", "…"})
GUESSED_MARKS = STOPS | {",", ";", ":"}
"""What a recogniser writes where the speaker pauses."""

_TOKEN = regex.compile(
    r"(\s*+)(\d+(?:[,.:]\d+)*|[\p{L}\p{M}\u200c\u200d]+(?:['’]\p{L}+)?|\.\.\.|\S)",
)
_WORD = regex.compile(r"[\p{L}\p{M}\d]")


def fold(text: str) -> str:
    return (word_key(text) or text).replace("’", "'")


@dataclass(frozen=True, slots=True)
class Token:
    start: int
    """The offset in the raw text of `gap`, the white space before it."""
    gap: str
    text: str
    key: str
    after_pause: bool = False

    @property
    def end(self) -> int:
        return self.start + len(self.gap) + len(self.text)

    @property
    def is_word(self) -> bool:
        return bool(_WORD.match(self.text))


_NOTHING = Token(0, "", "", "")


def tokenise(text: str, offset: int = 0, pauses: Container[int] = ()) -> list[Token]:
    return [
        Token(offset + found.start(), found[1], found[2], fold(found[2]), offset + found.start() in pauses)
        for found in _TOKEN.finditer(text.rstrip())
    ]


class TokenStream:
    """Tokens that remember how far they were read: only a decision that read to the end can still change."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens = tokens
        self.furthest = 0

    def __getitem__(self, index: int) -> Token:
        self.furthest = max(self.furthest, index)
        return self.tokens[index] if 0 <= index < len(self.tokens) else _NOTHING

    def text(self, start: int, end: int) -> str:
        """The raw text, without the first gap."""
        return self[start].text + "".join(token.gap + token.text for token in self.tokens[start + 1 : end])

    def skip(self, index: int, *keys: str) -> int:
        """Past one token, if it is among `keys`."""
        return index + (self[index].key in keys)

    def attached(self, index: int) -> bool:
        return bool(self[index].text) and not self[index].gap

    def is_hyphen(self, index: int) -> bool:
        return self[index].key == "-" and self.attached(index) and self.attached(index + 1)


class Phrases(Generic[T]):
    """Finds the longest listed phrase, however it is spaced or hyphenated: "full stop", "fullstop"."""

    def __init__(self, values: Mapping[str, T], *, dotted: bool = False) -> None:
        """With `dotted`, the phrases are abbreviations, and may have marks inside: "P.W", "P, W"."""
        self._values = {self._squeeze(phrase): value for phrase, value in values.items()}
        self.beginnings = {phrase[:size] for phrase in self._values for size in range(1, len(phrase) + 1)}
        self._dotted = dotted

    @staticmethod
    def _squeeze(phrase: str) -> str:
        return "".join(token.key for token in tokenise(phrase) if token.key not in (".", "-"))

    def find(self, stream: TokenStream, index: int) -> tuple[T, int] | None:
        """The phrase's value, and the index after it."""
        found, letters = None, ""
        while stream[index].key and (letters := letters + stream[index].key) in self.beginnings:
            index += 1
            if letters in self._values:
                found = self._values[letters], index
            marks = (".", ",") if len(letters) == 1 and stream[index - 1].text.isupper() else (".",)
            index += stream.is_hyphen(index) or (self._dotted and stream[index].key in marks)
        return found
