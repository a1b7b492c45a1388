"""Typed tokens."""

from typing import Literal

import msgspec

Category = Literal["lexical", "punctuation", "numeral", "entity"]
CATEGORIES: tuple[Category, ...] = ("lexical", "punctuation", "numeral", "entity")

# reference: a witness, exhibit, provision, case or statute.
# optional: the dot that ends "p.m." or "I.P.C." where it may also end the sentence.
Role = Literal["", "reference", "optional"]

SENTENCE_ENDS = frozenset(".?!।॥")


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
