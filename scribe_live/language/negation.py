"""Words that negate, by the lists in each language's data."""

from functools import cache, lru_cache

import regex

from scribe_live.language.normalise import word_key
from scribe_live.language.registry import load_language, word_language

_SHORTEST_STEM = 3


@cache
def _pattern(language: str, in_latin: bool) -> regex.Pattern[str]:
    negation = load_language("en" if in_latin else language).negation
    romanised = load_language(language).negation.romanised if in_latin else {}
    kinds = "|".join(f"(?P<{kind}>{each})" for kind, each in (*negation.kinds.items(), *romanised.items()))
    return regex.compile(f"(?!(?:{negation.lookalikes})$)(?:{kinds})")


@lru_cache(maxsize=1 << 15)
def negation_kind(word: str, language: str) -> str | None:
    """Which negation the word is or holds: "didn't" and "not" are the same one. English is always known."""
    key = word_key(word)
    found = _pattern(language, key.isascii()).fullmatch(key[:100])
    return found.lastgroup if found else None


def is_negation(word: str, language: str) -> bool:
    return negation_kind(word, language) is not None


@cache
def _affixes(language: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    data = load_language(language).negation
    return tuple(" ".join(data.prefixes).split()), tuple(data.suffixes.split())


@lru_cache(maxsize=1 << 15)
def negated_stems(key: str, language: str) -> frozenset[str]:
    """The words of which this one would be the opposite: "legal" for "illegal"."""
    language = word_language(key, language)
    prefixes, suffixes = _affixes(language)
    if not (key.startswith(prefixes) or key.endswith(suffixes)):
        return frozenset()
    data = load_language(language).negation
    stems = {
        key.removeprefix(prefix)
        for listed, pattern in data.prefixes.items()
        for prefix in listed.split()
        if key.startswith(prefix) and regex.fullmatch(pattern, key[len(prefix) : 100])
    }
    bare = {key.removesuffix(suffix) for suffix in suffixes if key.endswith(suffix)}
    stems |= {stem + end for stem in bare if len(stem) >= _SHORTEST_STEM for end in ("", "ful")}
    return frozenset(() if key in data.unrelated.split() else stems)
