"""Parses the number with which a sequence of words begins."""

from collections.abc import Sequence
from decimal import Decimal

import msgspec

from scribe_live.language.registry import load_language
from scribe_live.numbers.lexicon import HALF, Lexicon, NumberWord, Part, lexicon

_ZERO = Decimal()


class Number(msgspec.Struct, frozen=True):
    """`length` words were read. `ending` is the case ending of the last one, in its dictionary form."""

    value: Decimal
    length: int
    ordinal: bool = False
    ending: str = ""


class Digits(msgspec.Struct, frozen=True):
    """A number read out in groups. `digits` keeps leading zeros, and `letter` is the A of 498A."""

    digits: str
    length: int
    letter: str = ""
    ending: str = ""


class _Sum(msgspec.Struct, frozen=True):
    """The scaled terms so far, largest first, and the group that the next scale will multiply."""

    terms: tuple[tuple[Decimal, Decimal], ...] = ()
    group: Decimal | None = None

    @property
    def value(self) -> Decimal:
        return sum((amount for amount, _ in self.terms), self.group or _ZERO)

    def add(self, part: Part) -> "_Sum | None":
        """None if `part` cannot continue this number, and so begins another."""
        if part.is_scale and part.value > 100:
            return self._scale(part.value)
        if part.is_scale:
            if self.group is not None and not 0 < self.group < (10 if self.terms else 100):
                return None
            return _Sum(self.terms, (self.group or 1) * part.value)
        if self.group is None:
            fits = not self.terms or 0 < part.value < self.terms[-1][1]
            return _Sum(self.terms, part.value) if fits else None
        if self.group and part.value == HALF and self.group % 1 == 0:
            return _Sum(self.terms, self.group + HALF)
        room = 100 if self.group % 100 == 0 else 10 if self.group % 10 == 0 and self.group % 100 > 10 else 0
        return _Sum(self.terms, self.group + part.value) if self.group and 0 < part.value < room else None

    def _scale(self, scale: Decimal) -> "_Sum | None":
        if self.group == 0 or any(size == scale for _, size in self.terms):
            return None
        larger = tuple(term for term in self.terms if term[1] > scale)
        amount = _Sum(self.terms[len(larger) :], self.group).value or Decimal(1)
        if larger and amount * scale >= larger[-1][1]:
            return None
        return _Sum((*larger, (amount * scale, scale)))


def _tidy(value: Decimal) -> Decimal:
    return Decimal(int(value)) if value % 1 == 0 else value


class _Reader:
    """Reads one number, word by word. `best` is the longest reading so far that is complete."""

    def __init__(self, words: Sequence[str], known: Lexicon, start: int) -> None:
        self._words, self._known, self._start, self._at = words, known, start, start
        self._total, self._adjustment = _Sum(), _ZERO
        self._before_group: Number | None = None
        self.best: Number | None = None

    def advance(self) -> bool:
        """Take the next word, and say whether the number may go on."""
        if self._at >= len(self._words):
            return False
        key, word = self._known.key(self._words[self._at]), self._word(self._at)
        self._at += 1
        return self._take(word, in_digits=key[0].isdigit()) if word else self._take_link(key)

    def _word(self, at: int) -> NumberWord | None:
        return self._known.read(self._words[at]) if at < len(self._words) else None

    def _complete(self, total: _Sum, ordinal: bool = False, ending: str = "") -> None:
        self._total = total
        self.best = Number(_tidy(total.value), self._at - self._start, ordinal, ending)

    def _take(self, word: NumberWord, in_digits: bool) -> bool:
        total, is_scale = self._total, word.parts[0].is_scale
        if self.best and in_digits and total.group is not None and total.group % 100:
            return False
        if self.best and not is_scale and total.value % 100 == 0:
            self._before_group = self.best
        for part in word.parts:
            grown = total.add(Part(part.value + self._adjustment, part.is_scale))
            if grown is None:
                # In "two thousand three thousand", the three belongs to the second number.
                if is_scale and self._total.group and self._before_group:
                    self.best = self._before_group
                return False
            total, self._adjustment = grown, _ZERO
        self._complete(total, word.ordinal, word.ending)
        return not (word.ordinal or word.ending)

    def _take_link(self, key: str) -> bool:
        """A word that is no number itself, but may stand inside one: "and", "a", "point", साढ़े."""
        data, total, following = self._known.data, self._total, self._word(self._at)
        whole = total.group if total.group is not None and total.group % 1 == 0 else None
        if self.best and whole is not None and (fraction := self._fraction(key)) is not None:
            self._complete(_Sum(total.terms, whole + fraction))
            return True
        if following is None:
            return False
        scale_follows = following.parts[0].is_scale
        if key in self._known.adjusters and total.group is None:
            if scale_follows:
                self._total = _Sum(total.terms, 1 + self._known.adjusters[key])
            else:
                self._adjustment = self._known.adjusters[key]
            return True
        if key in data.articles.split() and scale_follows:
            grown = total if total.group == HALF else total.add(Part(Decimal(1)))
            self._total = grown or total
            return grown is not None
        round_sum = total.value >= 100 and total.value % 100 == 0
        return key in data.conjunctions.split() and round_sum and not scale_follows

    def _fraction(self, key: str) -> Decimal | None:
        """Take "and a half" or "point two five", if that is what `key` begins."""
        for first, *rest in map(str.split, self._known.data.half_more):
            if (
                key == first
                and list(map(self._known.key, self._words[self._at : self._at + len(rest)])) == rest
            ):
                self._at += len(rest)
                return HALF
        digits, after_tens = "", False
        while key in self._known.data.point.split() and (word := self._word(self._at)) and not word.ordinal:
            if any(part.is_scale or part.value % 1 for part in word.parts):
                break
            value = sum(part.value for part in word.parts)
            written = self._known.key(self._words[self._at])
            digits = digits[:-1] if after_tens and 0 < value < 10 else digits
            digits += written if written.isdigit() else str(value)
            after_tens = 20 <= value <= 90 and value % 10 == 0
            self._at += 1
        return Decimal(f"0.{digits}") if digits else None


def parse_number(words: Sequence[str], language: str, start: int = 0) -> Number | None:
    """The longest cardinal or ordinal at `words[start]`, in words, digits or both.

    Words carry no punctuation. "four ninety eight" is 4: see `parse_digits` for that reading.
    """
    reader = _Reader(words, lexicon(language), start)
    while reader.advance():
        pass
    return reader.best


def is_number_word(word: str, language: str) -> bool:
    """Whether the word can be part of a number. It says nothing of the sense: दो is also "give"."""
    known = lexicon(language)
    return known.read(word) is not None or known.key(word) in known.adjusters


def parse_digits(words: Sequence[str], language: str, start: int = 0) -> Digits | None:
    """A section, year or serial number at `words[start]`, read whole or in groups.

    "four ninety eight A" is 498A, "three not two" 302, "twenty twenty three" 2023, "double five" 55.
    """
    known = lexicon(language)
    digits, ending, at = "", "", start
    while at < len(words) and not ending:
        key = known.key(words[at])
        prefixed = key in known.repeats or (digits != "" and key in known.data.zeros.split())
        number = parse_number(words, language, at + prefixed)
        if number is None or number.ordinal or number.value % 1 or (prefixed and number.value > 9):
            break
        group = str(int(number.value))
        if key.isdigit() and number.length == 1:
            group = key
        if prefixed:
            group = group * int(known.repeats[key]) if key in known.repeats else "0" + group
        elif digits and len(group) > 2:
            break
        digits, ending, at = digits + group, number.ending, at + prefixed + number.length
        if len(group) > 2:
            break
    if not digits:
        return None
    letter = _letter(words[at], language) if at < len(words) and not ending else ""
    return Digits(digits, at + bool(letter) - start, letter, ending)


def _letter(word: str, language: str) -> str:
    # A lower-case "a" and the pronoun "I" are far more often words.
    if len(word) == 1 and word.isascii() and word.isalpha() and word not in "aIi":
        return word.upper()
    return load_language(language).forms.section_letters.get(word, "").upper()
