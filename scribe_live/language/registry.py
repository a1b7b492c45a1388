"""What differs by language, read from `data/<code>/language.toml`."""

from functools import cache, lru_cache
from importlib.resources import files
from typing import TypeVar

import msgspec
import regex

from scribe_live.errors import ScribeError

T = TypeVar("T")
DATA = files("scribe_live") / "data"


class Forms(msgspec.Struct, frozen=True):
    """The words inside dates, amounts and references. A string lists words with spaces between."""

    months: list[str] = []
    rupees: str = ""
    percent: list[str] = []
    clock: str = ""
    ordinal_endings: str = ""
    list_words: list[str] = []
    year_words: str = ""
    divisions: list[str] = []
    exhibit: str = ""
    units: dict[str, str] = {}
    provisions: dict[str, str] = {}
    section_letters: dict[str, str] = {}
    initials: dict[str, str] = {}
    abbreviations: dict[str, str] = {}


class Negation(msgspec.Struct, frozen=True):
    """`romanised` has the same kinds in Latin letters."""

    kinds: dict[str, str] = {}
    romanised: dict[str, str] = {}
    lookalikes: str = ""
    prefixes: str = ""
    suffixes: str = ""
    unrelated: str = ""


class Joins(msgspec.Struct, frozen=True):
    rules: list[tuple[str, str]]
    compounds: list[str] = []
    never: str = ""
    other_words: str = ""
    virama: str = ""
    vowels: str = ""
    signs: str = ""


class Language(msgspec.Struct, frozen=True):
    typing_words_per_minute: float = 27
    forms: Forms = Forms()
    negation: Negation = Negation()
    joins: Joins | None = None


class ScriptTables(msgspec.Struct, frozen=True):
    language: dict[str, str]
    names: dict[str, str]
    same_letters: dict[str, str]


def read_data(shape: type[T], *path: str) -> T:
    return msgspec.toml.decode(DATA.joinpath(*path).read_bytes(), type=shape)


@cache
def script_tables() -> ScriptTables:
    return read_data(ScriptTables, "scripts.toml")


@cache
def known_languages() -> tuple[str, ...]:
    """The codes of the languages that have rules."""
    return tuple(sorted(entry.name for entry in DATA.iterdir() if (entry / "language.toml").is_file()))


@cache
def load_language(code: str) -> Language:
    return read_data(Language, code, "language.toml") if code in known_languages() else Language()


@lru_cache(maxsize=256)
def language_code(name: str) -> str:
    """The code for "hi", "hi-IN", "hi_in" or "Hindi"."""
    first = name.strip().lower().replace("_", "-").partition("-")[0]
    for code, names in script_tables().names.items():
        if first == code or first in names.split():
            return code
    if first.isascii() and first.isalpha() and len(first) in (2, 3):
        return first
    raise ScribeError(f"{name!r} is not a language. Give a code such as {', '.join(known_languages())}.")


@cache
def _script_runs() -> regex.Pattern[str]:
    scripts = script_tables().language.items()
    return regex.compile("|".join(rf"(?P<{code}>\p{{{script}}}+)" for script, code in scripts))


def detect_language(text: str) -> str:
    """The language of the commonest script. Court text mixes in much English, so Latin counts for less."""
    if text.isascii():
        return "en"
    sample = text if len(text) <= 4000 else text[:: len(text) // 4000]
    letters: dict[str, float] = {"en": len(sample.encode("ascii", "ignore").replace(b" ", b"")) / 10}
    for run in _script_runs().finditer(sample):
        code = run.lastgroup or "en"
        letters[code] = letters.get(code, 0) + run.end() - run.start()
    return max(letters, key=letters.__getitem__)


def word_language(word: str, language: str) -> str:
    """A word in Latin letters is English, whatever the language around it."""
    return "en" if word.isascii() else language


def choose_language(name: str | None, text: str) -> str:
    return language_code(name) if name else detect_language(text)
