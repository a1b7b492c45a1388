"""Unicode normalisation: one string for letters that can be encoded in several ways."""

import unicodedata
from functools import cache

import regex

from scribe_live.language.registry import read_data

_INVISIBLE = regex.compile(r"[\p{Cf}\p{Variation_Selector}]")
_NOT_A_LETTER = regex.compile(r"[^\p{L}\p{M}\p{N}]+")
_FOREIGN_DIGIT = regex.compile(r"[^\D0-9]")


@cache
def _same_letters() -> dict[str, str]:
    return read_data(dict[str, str], "same_letters.toml")


@cache
def _variants() -> regex.Pattern[str]:
    longest_first = sorted(_same_letters(), key=len, reverse=True)
    return regex.compile("|".join(map(regex.escape, longest_first)))


def ascii_digits(text: str) -> str:
    return text if text.isascii() else _FOREIGN_DIGIT.sub(lambda digit: str(int(digit[0])), text)


def normalise(text: str) -> str:
    """The same letters always give the same string. Letter case is kept."""
    if text.isascii() and (text.isalnum() or not _variants().search(text)):
        return text
    same = _same_letters()
    # Twice, because a joiner can be part of a variant, and can also stand in the middle of one.
    for _ in range(2):
        text = _variants().sub(lambda found: same[found[0]], unicodedata.normalize("NFC", text))
        text = _INVISIBLE.sub("", text)
    return ascii_digits(text)


def word_key(word: str) -> str:
    """What words are compared by: one encoding, lower case."""
    return normalise(word).lower()


def text_key(text: str) -> str:
    """What whole texts are compared by: one encoding, and no case, spaces or punctuation."""
    return _NOT_A_LETTER.sub("", word_key(text))
