"""The languages that have a `latin.toml`, and how their words are found. See `data/latin.toml`."""

from functools import cache

import msgspec
import regex

from scribe_live.language.registry import DATA, known_languages, language_by_script, read_data

Rules = list[tuple[str, str]]


class Declension(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    stems: dict[str, list[str]]
    endings: dict[str, str]


class Borrowing(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    same: Rules = []
    native: list[str] = []
    declensions: list[Declension] = []


class Latin(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The content of a language's `latin.toml`."""

    first: int
    letters: dict[str, str] = {}
    final_virama: str = ""
    rules: Rules = []
    habits: Rules = []
    words: dict[str, str] = {}
    loanwords: Borrowing = Borrowing()


@cache
def romanised_languages() -> tuple[str, ...]:
    return tuple(code for code in known_languages() if (DATA / code / "latin.toml").is_file())


@cache
def latin_table(language: str) -> Latin:
    return read_data(Latin, language, "latin.toml")


@cache
def word_pattern() -> regex.Pattern[str]:
    """Matches a word of one script. The name of the group that matched is its language."""
    letters = {
        code: rf"[\p{{{script}}}&&[\p{{L}}\p{{M}}]]"
        for script, code in language_by_script().items()
        if code in romanised_languages()
    }
    words = (rf"(?P<{code}>{letter}[{letter}\u200c\u200d]*)" for code, letter in letters.items())
    return regex.compile("|".join(words), regex.V1)


def language_of_word(word: str) -> str | None:
    found = word_pattern().fullmatch(word)
    return found.lastgroup if found else None
