"""A word in Latin letters by its sound, as people type it: "kal", where a scholar writes "kala"."""

import unicodedata
from functools import cache, lru_cache

import msgspec
import regex

from scribe_live.language.normalise import normalise
from scribe_live.language.registry import read_data
from scribe_live.scripts.tables import Rules, language_of_word, latin_table

_DEVANAGARI = 0x900
_CLASSES = {"{C}": "(?:[kgṅcjñṭḍṇtdnpbmyrṟlḷḻvwśshqzf]ʰ?)", "{V}": "[əaāiīuūeēoō]"}
_UNSAID_VOWEL = regex.compile("ə?<")
_ACCENT = regex.compile(r"[\u0300-\u036f]")


class _Shared(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    consonants: str
    others: str
    silent: str
    rules: Rules


class _Romaniser:
    def __init__(self, language: str) -> None:
        own, shared = latin_table(language), read_data(_Shared, "latin.toml")
        sounds = {letter: sound + "ə" for letter, sound in _pairs(shared.consonants).items()}
        sounds |= _pairs(shared.others) | dict.fromkeys(shared.silent.split(), "")
        shift = {_DEVANAGARI + at: own.first + at for at in range(0x80)}
        self._sounds = {letter.translate(shift): sound for letter, sound in sounds.items()} | own.letters
        self._letter = regex.compile(r"\L<letters>", letters=self._sounds)
        self._rules = [(_compiled(pattern), written) for pattern, written in own.rules + shared.rules]
        self._words = {normalise(word): written for word, written in own.words.items()}
        self._final_virama = own.final_virama

    def spell(self, word: str) -> str:
        if word in self._words:
            return self._words[word]
        text = self._letter.sub(lambda letter: self._sounds[letter[0]], word)
        text = _UNSAID_VOWEL.sub("", text + self._final_virama * text.endswith("<"))
        for pattern, written in self._rules:
            text = pattern.sub(written, text)
        return _ACCENT.sub("", unicodedata.normalize("NFKD", text)).lower()


_romaniser = cache(_Romaniser)


def _pairs(listed: str) -> dict[str, str]:
    items = unicodedata.normalize("NFC", listed).split()
    return dict(zip(items[::2], items[1::2], strict=True))


def _compiled(pattern: str) -> regex.Pattern[str]:
    for name, letters in _CLASSES.items():
        pattern = pattern.replace(name, letters)
    return regex.compile(pattern)


@lru_cache(maxsize=2**14)
def sound_out(word: str) -> str:
    """It knows no loanwords: डॉक्टर is "doktar". A word of another script comes back as it is."""
    language = language_of_word(word)
    return _romaniser(language).spell(normalise(word)) if language else word
