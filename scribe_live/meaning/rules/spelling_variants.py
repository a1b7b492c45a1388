"""Spelling variants, contractions and joins: the other ways to write the same words in one script."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

from scribe_live.alignment.sandhi import LONGEST_CHAIN, joiner
from scribe_live.language.forms import months, units
from scribe_live.language.normalise import word_key
from scribe_live.meaning.rules.word_lists import compiled_rules, listed, lists
from scribe_live.meaning.rules.words import Reading, Text, Word
from scribe_live.numbers import is_number_word

SAME = "the same words"
SPELLING = "a listed spelling"
JOIN = "the same words, joined or apart"


def _by_rules(key: str, language: str) -> str:
    for before, after in compiled_rules("spelling_rules", language):
        key = before.sub(after, key)
    return key


@cache
def _listed_spellings(language: str) -> dict[str, str]:
    groups = [
        [_by_rules(word_key(spelling), language).replace("_", " ") for spelling in group.split()]
        for group in lists(language).spellings
    ]
    return {spelling: group[0] for group in groups for spelling in group}


@lru_cache(maxsize=1 << 15)
def usual_spelling(key: str, language: str) -> str:
    key = _by_rules(key, language)
    return _listed_spellings(language).get(key, key)


def _alone(text: Text, at: int) -> Iterator[str]:
    word = text.words[at]
    yield usual_spelling(word.key, word.language)
    if word.language == "en":
        # Romanised words have their spellings in the list of their own language.
        yield _listed_spellings(text.language).get(word.key, word.key)
    for short, full in compiled_rules("short_forms", word.language):
        if found := short.fullmatch(word.key):
            yield found.expand(full)
    before, after = (
        any(each.figure or is_number_word(each.key, each.language) for each in side)
        for side in (text.words[max(0, at - 1) : at], text.words[at + 1 : at + 2])
    )
    if word.key in months() and (before or after):
        yield f"month {months()[word.key]}"
    if word.key == "no" and after and at and not word.after and not text.words[at - 1].after:
        yield "number"
    if (before or len(word.key) > 1) and word.key in listed("measures", "en"):
        yield f"unit {units()[word.key]}"


def _together(words: Sequence[Word], at: int) -> Iterator[Reading]:
    """The words from `at` on, taken as one: did not, sub-Saharan, F I R, പണം ഇല്ല."""
    first = words[at]
    rules = joiner(first.language)
    fused, keys = {first.key, usual_spelling(first.key, first.language)}, [first.key]
    for end in range(at + 2, min(at + 2 * LONGEST_CHAIN, len(words)) + 1):
        run, word = words[at:end], words[end - 1]
        keys.append(word.key)
        if word.figure or first.figure or run[-2].after not in ("", "-", "."):
            return
        spelt_out = all(len(key) == 1 and key.isascii() for key in keys) and "".join(
            each.text for each in run
        )
        hyphened = all(each.after == "-" for each in run[:-1]) and first.key not in listed("kept_hyphens")
        if hyphened or (spelt_out and (spelt_out.isupper() or len(run) > 2 or {"a", "i"}.isdisjoint(keys))):
            yield Reading(at, end, "".join(keys), JOIN)
        elif run[-2].after == "." or len(run) > LONGEST_CHAIN:
            return
        if len(run) == 2:
            yield Reading(at, end, usual_spelling(" ".join(keys), first.language), SPELLING)
        if rules:
            seconds = {word.key, usual_spelling(word.key, word.language)}
            fused = {both for head in fused for tail in seconds for both in rules.fuse(head, tail)}
            yield from (Reading(at, end, usual_spelling(key, first.language), JOIN) for key in sorted(fused))


def spelling_readings(text: Text) -> Iterator[Reading]:
    for at, word in enumerate(text.words):
        yield Reading(at, at + 1, word.key, SAME)
        if not word.figure:
            yield from (Reading(at, at + 1, key, SPELLING) for key in _alone(text, at) if key != word.key)
            yield from _together(text.words, at)
