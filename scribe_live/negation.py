"""Words that negate, by the lists in each language's data."""

from functools import cache, lru_cache

import regex

from scribe_live.languages import load_language, word_language
from scribe_live.spelling import word_key

_SHORTEST_STEM = 3


@cache
def _pattern(language: str) -> regex.Pattern[str]:
    negation = load_language(language).negation
    kinds = "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in negation.kinds.items())
    return regex.compile(f"(?!(?:{negation.lookalikes})$)(?:{kinds})")


@lru_cache(maxsize=1 << 15)
def negation_kind(word: str, language: str) -> str | None:
    """Which negation the word is or holds: "didn't" and "not" are the same one. English is always known."""
    key = word_key(word)
    found = _pattern(word_language(key, language)).fullmatch(key[:100])
    return found.lastgroup if found else None


def is_negation(word: str, language: str) -> bool:
    return negation_kind(word, language) is not None


@lru_cache(maxsize=1 << 15)
def negated_stems(key: str, language: str) -> frozenset[str]:
    """The words of which this one would be the opposite: "legal" for "illegal"."""
    language = word_language(key, language)
    negation = load_language(language).negation
    if key in negation.unrelated.split():
        return frozenset()
    stems = {key.removeprefix(prefix) for prefix in negation.prefixes.split()}
    stems |= {key.removesuffix(suffix) + end for suffix in negation.suffixes.split() for end in ("", "ful")}
    return frozenset(stem for stem in stems if len(stem) >= _SHORTEST_STEM) - {key, key + "ful"}
