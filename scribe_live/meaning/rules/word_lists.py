"""The rule judge's word lists and patterns, from `data/<code>.toml`."""

from functools import cache, lru_cache
from importlib.resources import files

import msgspec
import regex

from scribe_live.language.normalise import word_key
from scribe_live.language.registry import detect_language, script_tables

DATA = files("scribe_live.meaning") / "data"
Rule = tuple[str, str]


class Lists(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A string lists words with spaces between, unless it is a pattern. `data/en.toml` explains the keys."""

    spelling_rules: list[Rule] = []
    spellings: list[str] = []
    short_forms: list[Rule] = []
    kept_hyphens: str = ""
    latin_rules: list[Rule] = []
    silent_vowel: bool = False
    english: dict[str, str] = {}
    letter_names: dict[str, str] = {}
    looks_english: str = ""
    sounds: list[Rule] = []
    negations: str = ""
    leading_negations: str = ""
    after_an_answer: str = ""
    romanised_signs: str = ""
    question: str = ""
    asked_forms: list[Rule] = []
    perhaps_question: str = ""
    fillers: str = ""
    not_echoes: str = ""
    numbers: dict[str, str] = {}
    english_numbers: dict[str, str] = {}
    unsure_numbers: str = ""
    not_numbers: str = ""
    unread_numbers: str = ""
    gendered_numbers: bool = False
    linking_vowel: str = ""
    spoken_forms: list[Rule] = []
    other_forms: list[Rule] = []
    measures: str = ""
    weekdays: str = ""
    relative_days: str = ""
    titles: str = ""
    not_names: str = ""
    after_a_verb: str = ""
    common: str = ""
    common_pattern: str = ""


@cache
def every_list() -> dict[str, Lists]:
    paths = sorted((path for path in DATA.iterdir() if path.name.endswith(".toml")), key=str)
    return {path.name[:-5]: msgspec.toml.decode(path.read_bytes(), type=Lists) for path in paths}


def lists(language: str) -> Lists:
    return every_list().get(language) or Lists()


@cache
def listed(name: str, *languages: str) -> frozenset[str]:
    """The words under this key, in these languages or else in all."""
    return frozenset(
        word_key(word) for code in languages or every_list() for word in getattr(lists(code), name).split()
    )


@cache
def pattern(name: str, *languages: str) -> regex.Pattern[str]:
    """The pattern under this key, in any of these languages."""
    choices = [text for code in languages if (text := getattr(lists(code), name))]
    return regex.compile("|".join(f"(?:{text})" for text in choices) or "(*FAIL)")


@cache
def compiled_rules(name: str, language: str) -> list[tuple[regex.Pattern[str], str]]:
    return [(regex.compile(before), after) for before, after in getattr(lists(language), name)]


@lru_cache(maxsize=1 << 15)
def language_of(key: str, language: str) -> str:
    """A word's script decides, unless the row's language is one that shares a script, as Marathi does."""
    by_script = detect_language(key)
    has_own_script = language == "en" or language in script_tables().language.values()
    return by_script if has_own_script or by_script == "en" else language


@lru_cache(maxsize=1 << 15)
def is_common(key: str, language: str) -> bool:
    """Whether it is an everyday word, and so no name."""
    common = listed("common", language)
    if key in common or pattern("common_pattern", language).fullmatch(key):
        return True
    stem = regex.sub(r"(?:'\p{L}+|s|ed|ing)$", "", key)
    return key.isascii() and len(stem) > 1 and not common.isdisjoint((stem, stem + "e" * (key[-1] != "s")))
