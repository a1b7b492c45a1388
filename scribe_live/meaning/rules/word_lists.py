"""The rule judge's word lists and patterns, from `data/<code>/meaning.toml`."""

from functools import cache, lru_cache

import msgspec
import regex

from scribe_live.language.normalise import word_key
from scribe_live.language.registry import DATA, detect_language, language_by_script, read_data

Rule = tuple[str, str]


class Lists(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Each string is a pattern, or words with spaces between. `data/en/meaning.toml` explains them."""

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
    measures: str = ""
    weekdays: str = ""
    relative_days: str = ""
    honorifics: str = ""
    not_names: str = ""
    after_a_verb: str = ""
    common: str = ""
    common_pattern: str = ""


@cache
def every_list() -> dict[str, Lists]:
    """By language code. The lists under "all" hold in every language."""
    codes = sorted(entry.name for entry in DATA.iterdir() if (entry / "meaning.toml").is_file())
    own = {code: read_data(Lists, code, "meaning.toml") for code in codes}
    return {"all": read_data(Lists, "meaning.toml"), **own}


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
    has_own_script = language == "en" or language in language_by_script().values()
    return by_script if has_own_script or by_script == "en" else language


@lru_cache(maxsize=1 << 15)
def is_common(key: str, language: str) -> bool:
    """Whether it is an everyday word, and so no name."""
    common = listed("common", language)
    if key in common or pattern("common_pattern", language).fullmatch(key):
        return True
    stem = regex.sub(r"(?:'\p{L}+|s|ed|ing)$", "", key)
    return key.isascii() and len(stem) > 1 and not common.isdisjoint((stem, stem + "e" * (key[-1] != "s")))
