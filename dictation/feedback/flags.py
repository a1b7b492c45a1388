"""The words that the operator should always check: numbers, negations, opposites and blanks."""

from functools import lru_cache
from typing import Literal, NamedTuple

from dictation.document.gaps import BLANK
from scribe_live import Token, tokenize
from scribe_live.language.opposites import opposites
from scribe_live.language.registry import language_in_mixed_text
from scribe_live.numbers import is_negation, is_number_word

Kind = Literal["gap", "blank", "doubtful", "number", "negation", "opposite"]


class Flag(NamedTuple):
    start: int
    end: int
    kind: Kind


def _kind(token: Token, language: str, own_opposites: tuple[str, ...]) -> Kind | None:
    if any(map(str.isdigit, token.text)) or token.category == "numeral":
        return "number"
    if token.category == "punctuation":
        return None
    language = language_in_mixed_text(token.text, language)
    if any(is_negation(word, language) for word in token.text.split()):
        return "negation"
    if opposites(own_opposites).sides(token.key):
        return "opposite"
    return "number" if is_number_word(token.text, "en" if token.text.isascii() else language) else None


@lru_cache(maxsize=512)
def flags_in(text: str, language: str, own_opposites: tuple[str, ...] = ()) -> tuple[Flag, ...]:
    """The numbers, negations, opposites and blanks. A number of several words is one."""
    flags: list[Flag] = []
    for token in tokenize(text):
        if kind := _kind(token, language, own_opposites):
            joins = flags and flags[-1].kind == kind == "number" and text[flags[-1].end : token.start] in " -"
            flags.append(Flag(flags.pop().start if joins else token.start, token.end, kind))
    return (*flags, *(Flag(*blank.span(), "blank") for blank in BLANK.finditer(text)))
