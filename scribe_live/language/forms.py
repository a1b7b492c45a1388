"""The words inside dates, times and amounts, gathered from every language."""

from collections.abc import Iterable
from functools import cache

import regex

from scribe_live.language.registry import Forms, known_languages, load_language

_CHILLUS = {"ൺ": "ണ്", "ൻ": "ന്", "ർ": "ര്", "ൽ": "ല്", "ൾ": "ള്"}


def every_language() -> list[Forms]:
    """Court text mixes languages, so the words of all of them are known at once."""
    return [load_language(code).forms for code in known_languages()]


def any_of(words: Iterable[str]) -> str:
    """A pattern for the longest of `words`, however its Indic letters are encoded."""

    def letter(char: str) -> str:
        if char in _CHILLUS:
            return f"(?:{char}|{_CHILLUS[char]}\u200d)"
        if char == " ":
            return r"\s+"
        return regex.escape(char) + ("[\u200c\u200d]?" if char in "്್" else "")

    spellings = {form for word in words for form in (word, _precomposed(word))}
    ordered = sorted(spellings, key=lambda word: (-len(word), word))
    choices = "|".join("".join(map(letter, word)) for word in ordered)
    # Most places fail on their first letter, and one test of that spares trying every word.
    first = "".join(sorted({word[0] + _CHILLUS.get(word[0], "")[:1] for word in ordered}))
    return f"(?:(?=[{regex.escape(first, special_only=False)}])(?:{choices}))"


def _precomposed(word: str) -> str:
    return word.replace("फ\u093c", "\u095e").replace("ज\u093c", "\u095b").replace("ड\u093c", "\u095c")


@cache
def months() -> dict[str, int]:
    numbered = (month for forms in every_language() for month in enumerate(forms.months, start=1))
    return {name: number for number, names in numbered for name in names.split()}


@cache
def merged(table: str) -> dict[str, str]:
    """This table of `Forms`, with the entries of every language."""
    return {key: value for forms in every_language() for key, value in getattr(forms, table).items()}


def _by_word(table: str) -> dict[str, str]:
    tables = (getattr(forms, table) for forms in every_language())
    return {word: key for each in tables for key, words in each.items() for word in words.split()}


@cache
def units() -> dict[str, str]:
    """Each spelling of a unit, with its key."""
    return _by_word("units")


@cache
def provision_words() -> dict[str, str]:
    """Each spelling of "section" and its like, with its key."""
    return _by_word("provisions")


@cache
def range_words() -> frozenset[str]:
    """The "to" of "PW1 to PW5"."""
    return frozenset(word for forms in every_language() for word in forms.range_words.split())


@cache
def clock_words() -> tuple[str, ...]:
    """Words for "o'clock", which may take endings."""
    return tuple(word for forms in every_language() for word in forms.clock.split())
