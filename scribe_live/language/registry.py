"""The one table of what differs by language, read from `data/<code>/language.toml`."""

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
    range_words: str = ""
    year_words: str = ""
    divisions: list[str] = []
    exhibit: str = ""
    units: dict[str, str] = {}
    provisions: dict[str, str] = {}
    section_letters: dict[str, str] = {}
    initials: dict[str, str] = {}
    abbreviations: dict[str, str] = {}


class Negation(msgspec.Struct, frozen=True):
    """`kinds` has a pattern for each kind of negation, and `romanised` has them in Latin letters."""

    kinds: dict[str, str] = {}
    romanised: dict[str, str] = {}
    lookalikes: str = ""
    prefixes: dict[str, str] = {}
    suffixes: str = ""
    unrelated: str = ""


class Joins(msgspec.Struct, frozen=True):
    """The sandhi rules, by which two words may be written as one."""

    rules: list[tuple[str, str]]
    compounds: list[str] = []
    never: str = ""
    other_words: str = ""
    virama: str = ""
    vowels: str = ""
    signs: str = ""


class Language(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """`data/en/language.toml` explains the fields. A language that is not listed has these defaults."""

    name: str = ""
    aliases: str = ""
    script: str = ""
    country: str = ""
    font: str = ""
    titles: tuple[str, ...] = ()
    abbreviations: tuple[str, ...] = ()
    typing_words_per_minute: float = 27
    forms: Forms = Forms()
    negation: Negation = Negation()
    joins: Joins | None = None


def read_data(shape: type[T], *path: str) -> T:
    return msgspec.toml.decode(DATA.joinpath(*path).read_bytes(), type=shape)


@cache
def known_languages() -> tuple[str, ...]:
    """The codes of the languages that have rules."""
    return tuple(sorted(entry.name for entry in DATA.iterdir() if (entry / "language.toml").is_file()))


@cache
def languages() -> dict[str, Language]:
    """Every language that is listed, by its code. Those that have rules come first."""
    with_rules = {code: read_data(Language, code, "language.toml") for code in known_languages()}
    others = read_data(dict[str, Language], "other_languages.toml")
    return with_rules | {code: each for code, each in others.items() if code not in with_rules}


@cache
def load_language(code: str) -> Language:
    return languages().get(code) or Language()


@cache
def language_by_script() -> dict[str, str]:
    """The language that is assumed for text in each script other than Latin: the first one that uses it."""
    codes: dict[str, str] = {}
    for code, each in languages().items():
        if each.script not in ("", "Latin"):
            codes.setdefault(each.script, code)
    return codes


@lru_cache(maxsize=256)
def language_code(name: str) -> str:
    """The code for "hi", "hi-IN", "hi_in" or "Hindi"."""
    first = name.strip().lower().replace("_", "-").partition("-")[0]
    for code, each in languages().items():
        if first in (code, each.name.lower(), *each.aliases.split()):
            return code
    if first.isascii() and first.isalpha() and len(first) in (2, 3):
        return first
    raise ScribeError(f"{name!r} is not a language. Give a code such as {', '.join(known_languages())}.")


@cache
def _script_runs() -> regex.Pattern[str]:
    scripts = language_by_script().items()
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


def language_in_mixed_text(word: str, language: str) -> str:
    """`language`, unless the word is in another language's own script, as Hindi is in an English record."""
    found = detect_language(word)
    return language if load_language(found).script in ("Latin", load_language(language).script) else found


def language_name(code: str) -> str:
    return load_language(code).name or code


def choose_language(name: str | None, text: str) -> str:
    return language_code(name) if name else detect_language(text)
