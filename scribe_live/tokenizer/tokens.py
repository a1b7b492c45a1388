"""Tokens, their categories, and a passage of text with its tokens."""

from collections.abc import Sequence
from typing import Literal

import msgspec

Category = Literal["lexical", "punctuation", "numeral", "entity"]
CATEGORIES: tuple[Category, ...] = ("lexical", "punctuation", "numeral", "entity")

# reference: a witness, exhibit, provision, case or statute.
# optional: the dot that ends "p.m." or "I.P.C." where it may also end the sentence.
Role = Literal["", "reference", "optional"]


class Token(msgspec.Struct, frozen=True, gc=False):
    """`text` is as written, at `start:end`. Tokens are equal when their keys are.

    `cased` is the key with its letter case, or empty where case is a matter of style.
    """

    text: str
    start: int
    end: int
    category: Category
    key: str
    cased: str = ""
    role: Role = ""


class Passage(msgspec.Struct, frozen=True, gc=False):
    """Tokens, and the text that holds them. `offset` is where that text begins in the whole."""

    text: str
    tokens: Sequence[Token]
    offset: int = 0

    def quote(self, start: int, end: int) -> str:
        """The text of tokens `start:end`, on one line."""
        if start >= end:
            return ""
        text = self.text[self.tokens[start].start - self.offset : self.tokens[end - 1].end - self.offset]
        return text if text.isalnum() else " ".join(text.split())

    def span(self, start: int, end: int) -> tuple[int, int]:
        """The character offsets of tokens `start:end`. With none, the point after the token before."""
        if start < end:
            return self.tokens[start].start, self.tokens[end - 1].end
        point = self.tokens[start - 1].end if start else self.offset
        return point, point
