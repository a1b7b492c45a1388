"""Choose, from a long list of terms, the few that sound like what was recognised.

A prompt holds only a few terms, and each one slows every pass. So a first result picks them, and the model
then decodes again with those in its prompt. It still writes a term only if the audio supports it.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.resources import files

import numpy as np
import regex
from rapidfuzz import process
from rapidfuzz.distance import Indel

from models.recogniser import Word
from scribe_live.scripts import romanise

MOST_PROMPTED = 5
_SURE, _UNLIKELY = 0.9, 0.6
_LONGEST_PHRASE = 3  # A name may be misheard as this many words.
_SHORTEST_KEY, _SHORTEST_BUNDLED_KEY = 3, 6
_LIKE_A_NAME, _LIKE_A_WORD = 0.72, 0.82
_WORD = regex.compile(r"[\p{L}\p{M}]+")
# Spellings that Indian English says alike, or that a recogniser confuses.
_SOUNDS = [
    (regex.compile(spelling), sound)
    for spelling, sound in (
        ("ph", "f"),
        ("x", "ks"),
        ("ch|j", "J"),
        ("c(?=[eiy])|z", "s"),
        ("[cqg]", "k"),
        ("(?<=[^aeiou])h", ""),
        ("w", "v"),
        ("d", "t"),
        ("b", "p"),
        ("ee|ea|y|e", "i"),
        ("oo|ou|o", "u"),
        (r"(.)\1+", r"\1"),
    )
]


def letters_of(text: str) -> str:
    return "".join(_WORD.findall(text.lower()))


@lru_cache(maxsize=1 << 14)
def sound_key(text: str) -> str:
    key = letters_of(text if text.isascii() else romanise(text))
    for spelling, sound in _SOUNDS:
        key = spelling.sub(sound, key)
    return key


@cache
def legal_terms() -> tuple[str, ...]:
    lines = (files("models.whisper") / "legal_terms.txt").read_text("utf-8").splitlines()
    return tuple(line for line in lines if line and not line.startswith("#"))


class TermIndex:
    """A term is found by the sound of all of it, or of any one of its longer words."""

    def __init__(self, terms: tuple[str, ...], bundled: tuple[str, ...]) -> None:
        parts = [(term, term) for term in terms + bundled]
        parts += [(word, word) for term in terms for word in term.split() if len(word) > _SHORTEST_KEY]
        sounds = {term: sound_key(part) for part, term in parts if len(sound_key(part)) >= _SHORTEST_KEY}
        self._terms, self._keys = list(sounds), list(sounds.values())
        self._is_bundled = np.isin(self._terms, list(set(bundled) - set(terms)))
        self._spellings = set(map(letters_of, self._terms))
        self._by_letters = {letters_of(term): term for term in self._terms if term not in bundled}

    def spelt_in(self, text: str) -> list[str]:
        """The user's terms that `text` already has."""
        words = _WORD.findall(text.lower())
        phrases = ("".join(words[start:stop]) for start, stop in _phrases(len(words)))
        return list(dict.fromkeys(filter(None, map(self._by_letters.get, phrases))))

    def sounding_like(self, words: Sequence[Word]) -> list[str]:
        """Terms that the doubtful words or the names among `words` may really be, the nearest first."""
        keys, needed, may_be_bundled = [], [], []
        for start, stop in _phrases(len(words)):
            phrase = words[start:stop]
            text = "".join(word.text for word in phrase)
            is_name = phrase[0].text[1:2].isupper() and (start > 0 or phrase[0].probability < _SURE)
            is_doubtful = min(word.probability for word in phrase) < _SURE
            if letters_of(text) in self._spellings:
                continue  # It is a term already.
            if (is_name or is_doubtful) and len(key := sound_key(text)) >= _SHORTEST_KEY:
                keys.append(key)
                needed.append(_LIKE_A_NAME if is_name and is_doubtful else _LIKE_A_WORD)
                is_unlikely = min(word.probability for word in phrase) < _UNLIKELY
                may_be_bundled.append(is_unlikely and len(key) >= _SHORTEST_BUNDLED_KEY)
        if not (keys and self._keys):
            return []
        likeness = process.cdist(keys, self._keys, scorer=Indel.normalized_similarity)
        # Nobody said that a bundled term is in this case, so it takes more doubt to try one.
        likeness[np.ix_(~np.array(may_be_bundled), self._is_bundled)] = 0
        best = np.where(likeness >= np.array(needed)[:, None], likeness, 0).max(axis=0)
        written = letters_of("".join(word.text for word in words))
        nearest = (self._terms[at] for at in np.argsort(-best, kind="stable")[:MOST_PROMPTED] if best[at])
        return [term for term in nearest if letters_of(term) not in written]


def _phrases(count: int) -> list[tuple[int, int]]:
    return [(at, at + size) for size in range(1, _LONGEST_PHRASE + 1) for at in range(count - size + 1)]


@lru_cache(maxsize=64)
def term_index(terms: tuple[str, ...], with_legal_terms: bool) -> TermIndex:
    return TermIndex(terms, legal_terms() if with_legal_terms else ())
