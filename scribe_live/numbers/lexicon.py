"""Splits one word into the number parts in it, by `data/<code>/numbers.toml`."""

from decimal import Decimal
from functools import cache, lru_cache

import msgspec
import regex

from scribe_live.language.normalise import word_key
from scribe_live.language.registry import DATA, Joins, known_languages, load_language, read_data

HALF = Decimal("0.5")
_IN_DIGITS = regex.compile(r"(\d{1,3}(?:,\d\d\d?)*,\d{3}|\d{1,18})(\.\d{1,18})?-?([\p{L}\p{M}]*)")


class NumberData(msgspec.Struct, frozen=True):
    """The content of a `numbers.toml`. A string lists words with spaces between."""

    values: dict[str, str] = {}
    scales: dict[str, str] = {}
    ordinals: dict[str, str] = {}
    quantities: dict[str, str] = {}
    adjusters: dict[str, str] = {}
    repeats: dict[str, str] = {}
    fold: dict[str, str] = {}
    half_more: list[str] = []
    conjunctions: str = ""
    point: str = ""
    zeros: str = ""
    articles: str = ""
    stem_drops: str = ""
    single_endings: bool = False
    links: str = ""
    endings: str = ""
    half_endings: str = ""
    ordinal_endings: str = ""
    digit_ordinals: str = ""
    other_words: str = ""
    spoken_forms: list[tuple[str, str]] = []
    other_forms: list[tuple[str, str]] = []


class Part(msgspec.Struct, frozen=True):
    value: Decimal
    is_scale: bool = False


class NumberWord(msgspec.Struct, frozen=True):
    parts: tuple[Part, ...]
    ordinal: bool = False
    ending: str = ""


def _by_word(table: dict[str, str]) -> dict[str, Decimal]:
    return {word: Decimal(value) for value, words in table.items() for word in words.split()}


class Lexicon:
    """One language's number words. `read` gives a word's parts, and `key` its normalised form."""

    def __init__(self, data: NumberData, script: Joins) -> None:
        self.data = data
        self.adjusters = _by_word(data.adjusters)
        self.repeats = _by_word(data.repeats)
        self.quantities = _by_word(data.quantities)
        self._script = script
        self._fold = str.maketrans(data.fold)
        self._vowel_of = dict(zip(script.signs, script.vowels, strict=True))
        scales = _by_word(data.scales)
        self._ordinals = {
            word: Part(value, value in scales.values()) for word, value in _by_word(data.ordinals).items()
        }
        self._stems: dict[str, tuple[Part, ...]] = {}
        for word, value in _by_word(data.values).items():
            thousands = (Part(value / 1000), Part(Decimal(1000), True))
            self._stems[self._stem(word)] = thousands if value >= 1000 else (Part(value),)
        for word, value in scales.items():
            self._stems[self._stem(word)] = (Part(value, True),)
        self._links = [self._sounds(link) for link in data.links.split()]
        self._endings = {self._sounds(end): NumberWord((), ending=end) for end in data.endings.split()}
        self._endings |= {self._sounds(end): NumberWord((), True) for end in data.ordinal_endings.split()}
        self._endings |= {self._sounds(end): NumberWord((Part(HALF),)) for end in data.half_endings.split()}
        self._endings[""] = NumberWord(())
        self._other_words = set(data.other_words.split())
        self.key = lru_cache(maxsize=1 << 14)(self._key)
        self.read = lru_cache(maxsize=1 << 14)(self._read)

    def _key(self, word: str) -> str:
        return word_key(word).translate(self._fold)

    def _sounds(self, word: str) -> str:
        """Consonants and vowels one by one, so that a stem is a prefix whichever vowel follows it."""
        if not self._script.virama:
            return word
        spelt = regex.sub(r"(\p{InSC=Consonant})(?![\p{InSC=Vowel_Dependent}\p{InSC=Virama}])", r"\1 ", word)
        return "".join(self._vowel_of.get(char, char) for char in spelt if char != self._script.virama)

    def _stem(self, word: str) -> str:
        return self._sounds(word).removesuffix(self.data.stem_drops)

    def _read(self, word: str) -> NumberWord | None:
        key = self.key(word)
        if key in self._other_words or len(key) > 80:
            return None
        if key in self._ordinals:
            return NumberWord((self._ordinals[key],), ordinal=True)
        if digits := _IN_DIGITS.fullmatch(key):
            part = Part(Decimal(digits[1].replace(",", "") + (digits[2] or "")))
            if digits[3] in self.data.digit_ordinals.split():
                return NumberWord((part,), ordinal=True)
            return None if digits[3] and digits[3].isascii() else NumberWord((part,), ending=digits[3])
        head, hyphen, tail = key.partition("-")
        if hyphen:
            first, rest = self.read(head), self.read(tail)
            if not first or not rest or first.ordinal or head[0].isdigit():
                return None
            return NumberWord(first.parts + rest.parts, rest.ordinal, rest.ending)
        return self._segment(self._sounds(key))

    def _segment(self, sounds: str) -> NumberWord | None:
        for length in range(len(sounds), 0, -1):
            parts = self._stems.get(sounds[:length])
            if not parts and self.data.single_endings and length < len(sounds) - 3:
                parts = self._stems.get(sounds[:length] + sounds[length - 1])
                if parts and (rest := self._segment(sounds[length:])):
                    return NumberWord(parts + rest.parts, rest.ordinal, rest.ending)
            elif parts and (rest := self._after_stem(sounds[length:])):
                return NumberWord(parts + rest.parts, rest.ordinal, rest.ending)
        return None

    def _after_stem(self, sounds: str) -> NumberWord | None:
        for link in ("", *self._links):
            if not sounds.startswith(link):
                continue
            rest = sounds[len(link) :]
            if rest in self._endings:
                return self._endings[rest]
            # The first consonant of the next stem may be doubled.
            if self._links and (more := self._segment(rest[1:] if rest[:1] == rest[1:2] else rest)):
                return more
        return None


@cache
def lexicon(language: str) -> Lexicon:
    known = language in known_languages() and (DATA / language / "numbers.toml").is_file()
    data = read_data(NumberData, language, "numbers.toml") if known else NumberData()
    return Lexicon(data, load_language(language).joins or Joins([]))


@cache
def scale_words() -> dict[str, int]:
    """Thousand, lakh and the like in every language, with or without a nukta."""
    words = {}
    for language in known_languages():
        for word, value in _by_word(lexicon(language).data.scales).items():
            words[word] = words[regex.sub("[जड]", "\\g<0>\u093c", word)] = int(value)
    return words
