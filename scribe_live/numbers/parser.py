"""A sequence of words to the number that it begins with."""

from collections.abc import Sequence
from decimal import Decimal

import msgspec

from scribe_live.languages import load_language
from scribe_live.numbers.lexicon import HALF, Lexicon, Part, lexicon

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


def _decimals(words: Sequence[str], at: int, known: Lexicon) -> tuple[str, int]:
    """The digits after "point", and where they end."""
    digits = ""
    while at < len(words) and (word := known.read(words[at])) and not word.ordinal:
        if any(part.is_scale or part.value % 1 for part in word.parts):
            break
        value = sum(part.value for part in word.parts)
        after_tens = len(digits) == 2 and digits[0] > "1" and digits[1] == "0" and 0 < value < 10
        was_one_word = after_tens and (before := known.read(words[at - 1])) and before.parts[0].value >= 20
        digits = (digits[:-1] if was_one_word else digits) + str(value)
        at += 1
    return digits, at


def parse_number(words: Sequence[str], language: str, start: int = 0) -> Number | None:
    """The longest cardinal or ordinal at `words[start]`, in words, digits or both.

    Words carry no punctuation. "four ninety eight" is 4: see `parse_digits` for that reading.
    """
    known = lexicon(language)
    data = known.data
    total, at, adjustment = _Sum(), start, _ZERO
    best: Number | None = None
    before_group: Number | None = None
    while at < len(words):
        key = known.key(words[at])
        following = known.read(words[at + 1]) if at + 1 < len(words) else None
        scale_follows = following is not None and following.parts[0].is_scale
        word = known.read(key)
        at += 1
        if word is None:
            half = next((p.split() for p in data.half_more if p.split()[0] == key), [])
            if best and half and [known.key(each) for each in words[at - 1 : at - 1 + len(half)]] == half:
                if total.group is None or total.group % 1:
                    break
                total, at = _Sum(total.terms, total.group + HALF), at - 1 + len(half)
                best = Number(total.value, at - start)
            elif key in known.adjusters and following and total.group is None and not adjustment:
                adjustment = known.adjusters[key]
                if scale_follows:
                    total, adjustment = _Sum(total.terms, 1 + adjustment), _ZERO
            elif key in data.articles.split() and scale_follows and total.group in (None, HALF):
                total = _Sum(total.terms, total.group or Decimal(1))
            elif key in data.articles.split() and scale_follows and (more := total.add(Part(Decimal(1)))):
                total = more
            elif key in data.point.split() and best and total.group is not None and total.group % 1 == 0:
                digits, at = _decimals(words, at, known)
                if not digits:
                    break
                total = _Sum(total.terms, total.group + Decimal(f"0.{digits}"))
                best = Number(total.value, at - start)
            elif (
                not (key in data.conjunctions.split() and best and following and not scale_follows)
                or total.value < 100
                or total.value % 100
            ):
                break
            continue
        if best and key[0].isdigit() and total.group is not None and total.group % 100:
            break
        if best and not word.parts[0].is_scale and total.value % 100 == 0:
            before_group = best
        grown: _Sum | None = total
        for part in word.parts:
            grown = grown and grown.add(Part(part.value + adjustment, part.is_scale))
            adjustment = _ZERO
        if grown is None:
            # In "two thousand three thousand", the three belongs to the second number.
            return before_group if word.parts[0].is_scale and total.group and before_group else best
        total = grown
        best = Number(_tidy(total.value), at - start, word.ordinal, word.ending)
        if word.ordinal or word.ending:
            break
    return best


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
