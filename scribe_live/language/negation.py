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
def _affixes(language: str) -> tuple[tuple[str, ...], tuple[str, ...], frozenset[str]]:
    data = load_language(language).negation
    return tuple(data.prefixes.split()), tuple(data.suffixes.split()), frozenset(data.unrelated.split())


@lru_cache(maxsize=1 << 15)
def negated_stems(key: str, language: str) -> frozenset[str]:
    """The words of which this one would be the opposite: "legal" for "illegal"."""
    prefixes, suffixes, unrelated = _affixes(word_language(key, language))
    if key in unrelated or not (key.startswith(prefixes) or key.endswith(suffixes)):
        return frozenset()
    stems = {key.removeprefix(prefix) for prefix in prefixes}
    stems |= {key.removesuffix(suffix) + end for suffix in suffixes for end in ("", "ful")}
    return frozenset(stem for stem in stems if len(stem) >= _SHORTEST_STEM) - {key, key + "ful"}
