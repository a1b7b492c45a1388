"""Find a listed phrase that the recogniser has spelt by ear: पेरागराप for पैराग्राफ.

Spellings that sound the same share a sound key. A long phrase of several words may also differ in a vowel
or two, but never in a consonant. Only a language with a `sounds.toml` is matched so.
"""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

import msgspec
import regex
from rapidfuzz.distance import Levenshtein

from dictation.formatting.tokens import TokenStream, fold

T = TypeVar("T")

SHORTEST_KEY = 4
"""A shorter word too often sounds like another, so its sound alone is no evidence."""
_SHORTEST_INEXACT, _LETTERS_PER_EDIT = 8, 6


class _SoundFile(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """`languages/hi/sounds.toml` explains the fields."""

    script: str
    anywhere: str
    first: str
    later: str
    rules: list[tuple[str, str]]
    unheard: str
    weak: str
    own_words: str


def _table(pairs: str) -> dict[int, str]:
    return {ord(pair[0]): pair[1:] for pair in pairs.split()}


_FILES = [
    msgspec.toml.decode(path.read_bytes(), type=_SoundFile)
    for path in sorted(Path(__file__).parent.glob("languages/*/sounds.toml"))
]
_BY_SCRIPT = {regex.compile(rf"\p{{{file.script}}}+"): file for file in _FILES}
_WEAK = dict.fromkeys(ord(letter) for file in _FILES for letter in file.weak)
_UNHEARD = dict.fromkeys(ord(letter) for file in _FILES for letter in file.unheard)


@lru_cache(maxsize=1 << 14)
def sound_key(word: str) -> str:
    """Of a token's key. It is empty for a word that must not be taken for another."""
    file = next((file for script, file in _BY_SCRIPT.items() if script.fullmatch(word)), None)
    if not file or word in file.own_words.split():
        return ""
    word = word.translate(_table(file.anywhere))
    word = word[:1].translate(_table(file.first)) + word[1:].translate(_table(file.later))
    for pattern, written in file.rules:
        word = regex.sub(pattern, written, word)
    return word


def _consonants(key: str) -> str:
    return key[:1] + key[1:].translate(_WEAK)


def consonants_of(word: str) -> str:
    """How `SoundAlikes.beginnings` would list this token's key."""
    return _consonants(sound_key(word))


class Alike(NamedTuple, Generic[T]):
    value: T
    end: int
    """The index of the token after the phrase."""
    edits: int
    """By how many letters the sound keys differ."""


class SoundAlikes(Generic[T]):
    """Phrases by their sound. Of two that sound the same, the earlier is found."""

    def __init__(self, values: Mapping[str, T]) -> None:
        self._phrases: dict[str, list[tuple[str, int, T]]] = {}
        for phrase, value in values.items():
            for spelling in {fold(phrase), fold(phrase).translate(_UNHEARD)}:
                keys = [sound_key(word) for word in spelling.split()]
                if all(keys) and len(key := "".join(keys)) >= SHORTEST_KEY:
                    is_long = len(keys) > 1 and len(key) >= _SHORTEST_INEXACT
                    edits = len(key) // _LETTERS_PER_EDIT if is_long else 0
                    self._phrases.setdefault(_consonants(key), []).append((key, edits, value))
        self.beginnings = {each[:size] for each in self._phrases for size in range(1, len(each) + 1)}

    def find(self, stream: TokenStream, index: int) -> Alike[T] | None:
        """The closest of the phrases that have the most consonants."""
        found: dict[tuple[int, int, int], T] = {}
        heard = ""
        while self._phrases and (key := sound_key(stream[index].key)):
            heard, index = heard + key, index + 1
            if (consonants := _consonants(heard)) not in self.beginnings:
                break
            for phrase, most, value in self._phrases.get(consonants, ()):
                if (edits := Levenshtein.distance(heard, phrase)) <= most:
                    found.setdefault((-len(consonants), edits, index), value)
        if not found:
            return None
        _, edits, end = best = min(found)
        return Alike(found[best], end, edits)
