"""What a reader can ask about the tokens at an index: above all, which number they say."""

from dataclasses import dataclass
from decimal import Decimal

from dictation.formatting.commands.match import Commands
from dictation.formatting.itn.lexicon import Lexicon
from dictation.formatting.output import Output
from dictation.formatting.style import Style
from dictation.formatting.tokens import GUESSED_MARKS, TokenStream
from scribe_live.numbers import is_number_word, parse_digits, parse_number

Parts = list[tuple[str, int]]
"""A written form, as texts in order, each with the index of the token after its spoken words."""

_LONGEST_NUMBER = 24
_YEARS = range(1800, 2100)


@dataclass(frozen=True, slots=True)
class SpokenNumber:
    """A number as it was said, up to the token `end`."""

    value: Decimal
    digits: str
    end: int
    ordinal: bool = False
    ending: str = ""
    in_groups: bool = False


@dataclass(frozen=True, slots=True)
class Cursor:
    stream: TokenStream
    output: Output
    lexicon: Lexicon
    style: Style
    commands: Commands

    def meant(self, index: int) -> str:
        """The word here, or the number word that was misheard as it: "five lack rupees"."""
        key = self.stream[index].key
        if not (misheard := self.lexicon.misheard.get(key)):
            return key
        sides = (self.stream[index - 1].key, misheard.after), (self.stream[index + 1].key, misheard.before)
        fits = (
            word in words.split() or ("#" in words and self._is_number_word(word)) for word, words in sides
        )
        return misheard.means if all(fits) else key

    def is_number(self, index: int) -> bool:
        return self._is_number_word(self.meant(index))

    def is_digits(self, index: int) -> bool:
        return self.stream[index].key[:1].isdigit()

    def number(self, index: int, *, before: int | None = None, commas: bool = False) -> SpokenNumber | None:
        """The longest cardinal or ordinal here. `commas` allows "a lakh, ten thousand"."""
        words, ends = self._words(index, before, commas)
        readings = [parse_number(words, language) for language in self.lexicon.languages if words]
        found = max(filter(None, readings), key=lambda reading: reading.length, default=None)
        if not found:
            return None
        digits = words[0] if found.length == 1 and words[0].isdigit() else str(found.value)
        return SpokenNumber(found.value, digits, ends[found.length - 1], found.ordinal, found.ending)

    def whole_number(self, index: int) -> SpokenNumber | None:
        """A cardinal with no fraction, which nothing more of a number follows."""
        found = self.number(index)
        is_whole = found and not found.ordinal and found.digits.isdigit() and not self.runs_on(found.end)
        return found if is_whole else None

    def label(self, index: int, *, before: int | None = None) -> SpokenNumber | None:
        """A number that names something, said whole or in groups: "four ninety eight"."""
        words, ends = self._words(index, before, commas=False)
        readings = [parse_digits(words, language) for language in self.lexicon.languages if words]
        found = max(filter(None, readings), key=lambda read: read.length - bool(read.letter), default=None)
        if not found or not words[0][0].isalnum() or any(mark in words[0] for mark in ",."):
            return None
        end = ends[found.length - bool(found.letter) - 1]
        if end != before and self.runs_on(end):
            return None
        first = self.number(index, before=before)
        in_groups = not first or first.end < end
        return SpokenNumber(Decimal(found.digits), found.digits, end, False, found.ending, in_groups)

    def year(self, index: int, *, before: int | None = None) -> SpokenNumber | None:
        found = self.label(index, before=before)
        return found if found and len(found.digits) == 4 and int(found.digits) in _YEARS else None

    def runs_on(self, end: int) -> bool:
        """Whether more of a number follows the one that ends here, so that its value is in doubt."""
        stream = self.stream
        if self.is_digits(end - 1) and len(stream[end - 1].key) > 2:
            return stream[end].key in self.lexicon.scales
        if stream[end - 1].key.endswith(self.lexicon.unfinished):
            return True
        end += stream.is_hyphen(end) and not self.is_digits(end - 1)
        following = self.number(end) if self.is_number(end) else None
        return bool(following and not following.ordinal)

    def continues_a_number(self, index: int) -> bool:
        """Whether a number here may be the rest of one before it, or end a range: "two or three lakh"."""
        stream, lexicon, written = self.stream, self.lexicon, self.output.latest(2)
        before = stream[index - 1].key
        if written[-1].kind in ("form", "command"):
            return False
        if before in lexicon.vague or before.endswith(lexicon.unfinished):
            return True
        if self.is_number(index - 1):
            said = self.number(index - 1, before=index)
            return not _is_year(before) and not (said and (said.ordinal or said.ending))
        if written[0].kind in ("form", "command"):
            return False
        if before in GUESSED_MARKS and stream[index - 2].key in lexicon.scales:
            return True
        follows_number = self.is_number(index - 2) and not _is_year(stream[index - 2].key)
        return follows_number and (before in lexicon.ranges or (before == "/" and stream.attached(index)))

    def counts_something(self, number: SpokenNumber) -> bool:
        following = self.stream[number.end + self.stream.is_hyphen(number.end)].key
        return following in self.lexicon.counted or number.ending in self.lexicon.counted

    def ends_phrase(self, index: int) -> bool:
        """Whether what is here cannot be the noun of a number before it."""
        token = self.stream[index]
        return (
            not token.is_word
            or token.key in self.lexicon.small_words
            or self.commands.starts_at(self.stream, index)
        )

    def letter(self, index: int) -> str:
        """The capital letter that is here, alone or by its name."""
        key = self.stream[index].key
        if len(key) == 1 and key.isascii() and key.isalpha():
            return key.upper()
        return self.lexicon.letters.get(key, "")

    def after_filler(self, index: int) -> int:
        """Past what may stand between a label and its number: the marks of "P.W.-1", or "number"."""
        index = self.stream.skip(self.stream.skip(index, "."), "-")
        if (after := self.lexicon.number.skip(self.stream, index)) > index:
            return self.stream.skip(after, ".")
        return index

    def ending(self, number: SpokenNumber) -> str:
        """The number's case ending, as it is written after digits."""
        rules = self.lexicon.own.numbers
        if number.ordinal:
            return rules.ordinal_ending
        if not number.ending:
            return ""
        return rules.ending_joint + number.ending.removeprefix(rules.ending_drops)

    def _is_number_word(self, word: str) -> bool:
        return bool(word) and any(is_number_word(word, language) for language in self.lexicon.languages)

    def _words(self, index: int, before: int | None, commas: bool) -> tuple[list[str], list[int]]:
        """The words that a number here could take in, and the index after each."""
        stream, scales = self.stream, self.lexicon.scales
        words: list[str] = []
        ends: list[int] = []
        if not self.is_number(index) and stream[index].key not in self.lexicon.starters:
            return words, ends
        others = 0
        while stream[index].is_word and index != before and others < 3 and len(words) < _LONGEST_NUMBER:
            word, end = self._with_ending(index)
            words.append(word)
            ends.append(end)
            others = 0 if self._is_number_word(word) else others + 1
            # "500 and 20" and "302 one" are two numbers each.
            if word[0].isdigit() and len(word) > 2 and self.meant(end) not in scales:
                break
            is_hyphen = stream.is_hyphen(end) and not (word[0].isdigit() or self.is_digits(end + 1))
            index = end + (is_hyphen or (commas and word in scales and stream[end].key == ","))
        return words, ends

    def _with_ending(self, index: int) -> tuple[str, int]:
        """Digits together with an ending that is attached to them: "19th"."""
        stream = self.stream
        if self.is_digits(index):
            last = index + 1 + stream.is_hyphen(index + 1)
            word = stream[index].key + stream[last].key
            is_ending = stream.attached(last) and stream[last].is_word and not self.is_digits(last)
            if is_ending and not self.letter(last) and self._is_number_word(word):
                return word, last + 1
        return self.meant(index), index + 1


def _is_year(word: str) -> bool:
    return len(word) == 4 and word.isdecimal() and int(word) in _YEARS
