"""Sandhi and compounds: where several words of one text are a single word of the other."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import Literal

import msgspec
import regex
from rapidfuzz.distance import Levenshtein

from scribe_live.language.negation import is_negation
from scribe_live.language.normalise import normalise
from scribe_live.language.registry import Joins, load_language
from scribe_live.tokenizer.tokens import Token

LONGEST_CHAIN = 4
_REWARD = 3.5
_SEPARATOR = regex.compile("[- ]")


class Join(msgspec.Struct, frozen=True, gc=False):
    """The `length` tokens that end before `end` may stand for one token with this `key`."""

    end: int
    length: int
    key: str
    reward: float
    kind: Literal["sandhi", "hyphen", "spacing"]


class Joiner:
    """A language's own joining rules."""

    def __init__(self, joins: Joins, language: str) -> None:
        self._language = language
        self._rules = [(regex.compile(pattern), joined) for pattern, joined in joins.rules]
        self._compounds = set(joins.compounds)
        self._never = set(joins.never.split())
        self._other_words = set(joins.other_words.split())
        self._signs = {
            joins.virama + vowel: sign.strip() for vowel, sign in zip(joins.vowels, joins.signs, strict=True)
        }
        self.fuse = lru_cache(maxsize=1 << 15)(self._fuse)

    def _fuse(self, first: str, second: str) -> frozenset[str]:
        """Every word that the two can become."""
        # Latin words are English, which joins nothing, whatever the language around them.
        if first in self._never or second in self._never or first[-1].isascii() or second[0].isascii():
            return frozenset()
        pair = f"{first} {second}"
        fused = {first + second} if pair in self._compounds else set()
        for pattern, joined in self._rules:
            if found := pattern.search(pair):
                head, tail = pair[: found.start()] + found.expand(joined), pair[found.end() :]
                sign = self._signs.get(head[-1:] + tail[:1])
                fused.add(head + tail if sign is None else head[:-1] + sign + tail[1:])
        if is_negation(first, self._language):
            # ಇಲ್ಲ ಇದೆ, "is not, is", would otherwise pass for ಇಲ್ಲಿದೆ, "is here".
            fused = {word for word in fused if first + second == word or is_negation(word, self._language)}
        fused = set(map(normalise, fused))
        return frozenset(fused - self._other_words - {first, second})


@cache
def joiner(language: str) -> Joiner | None:
    joins = load_language(language).joins
    return Joiner(joins, language) if joins and (joins.rules or joins.compounds) else None


def _is_word(token: Token) -> bool:
    return token.category in ("lexical", "entity") and " " not in token.key


def _could_grow(word: str, ordered: list[str]) -> bool:
    """Whether some other word begins like this one. A join changes at most its last letter."""
    stem = word[:-1]
    at = bisect_left(ordered, stem)
    return any(other != word and other.startswith(stem) for other in ordered[at : at + 2])


def _sandhi(tokens: Sequence[Token], targets: set[str], rules: Joiner) -> Iterator[Join]:
    ordered = sorted(targets)
    for start, token in enumerate(tokens):
        if not _is_word(token) or not _could_grow(token.key, ordered):
            continue
        words, apart = {token.key}, token.key
        for end in range(start + 1, min(start + LONGEST_CHAIN, len(tokens))):
            if not words or not _is_word(tokens[end]):
                break
            apart += tokens[end].key
            words = {fused for word in words for fused in rules.fuse(word, tokens[end].key)}
            for word in sorted(words & targets):
                reward = _REWARD - Levenshtein.distance(apart, word) / len(word)
                yield Join(end + 1, end + 1 - start, word, reward, "sandhi")
            words = {word for word in words if _could_grow(word, ordered)}


def _written_apart(tokens: Sequence[Token], targets: set[str]) -> Iterator[Join]:
    """Compounds that this text writes with a space: hawk eagle for hawk-eagle, 498 A for 498A."""
    compounds: dict[str, list[tuple[list[str], str]]] = {}
    for key in sorted([key for key in targets if "-" in key or " " in key]):
        parts = _SEPARATOR.split(key)
        # Between digits a dash is part of the value: 10-15 is not 10 15.
        if 1 < len(parts) <= LONGEST_CHAIN and not ("-" in key and key[0].isdigit()):
            compounds.setdefault(parts[0], []).append((parts, key))
    if compounds:
        for start, token in enumerate(tokens):
            for parts, key in compounds.get(token.key, ()):
                if [each.key for each in tokens[start : start + len(parts)]] == parts:
                    yield Join(
                        start + len(parts), len(parts), key, _REWARD, "hyphen" if "-" in key else "spacing"
                    )


def find_joins(tokens: Sequence[Token], others: Sequence[Token], language: str) -> list[Join]:
    keys = [token.key for token in others]
    together = "".join(keys)
    found = list(_written_apart(tokens, set(keys))) if "-" in together or " " in together else []
    if rules := joiner(language):
        found += _sandhi(tokens, set(keys), rules)
    return found


def same_words(left: Sequence[str], right: Sequence[str], language: str) -> bool:
    """Whether two short runs of words differ by allowed joins alone."""
    if not left or not right:
        return not left and not right
    if left[0] == right[0] and same_words(left[1:], right[1:], language):
        return True
    rules = joiner(language)
    for apart, whole in ((left, right), (right, left)) if rules else ():
        words = {apart[0]}
        for length, following in enumerate(apart[1:LONGEST_CHAIN], start=2):
            words = {fused for word in words for fused in rules.fuse(word, following)} if rules else set()
            if whole[0] in words and same_words(apart[length:], whole[1:], language):
                return True
    return False
