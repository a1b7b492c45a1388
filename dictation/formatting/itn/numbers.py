"""The numbers that the tokens at an index may say."""

from collections.abc import Iterator

from dictation.formatting.itn.grammar import Match, Piece
from dictation.formatting.itn.lexicon import Lexicon
from dictation.formatting.sounds import SHORTEST_KEY
from dictation.formatting.tokens import TokenStream
from scribe_live.numbers import is_number_word, parse_digits, parse_number

_LONGEST_NUMBER = 24
_POSSESSIVE = "'s"


class Numbers:
    def __init__(self, stream: TokenStream, lexicon: Lexicon) -> None:
        self._stream, self._lexicon = stream, lexicon
        self._known: dict[tuple[int, bool], tuple[list[str], list[int]]] = {}

    def whole(self, index: int, *, ordinal: bool = False, commas: bool = False) -> Iterator[Match]:
        """The longest number here. `commas` allows "a lakh, ten thousand"."""
        return self._number(index, _LONGEST_NUMBER, ordinal, commas)

    def beginnings(self, index: int) -> Iterator[Match]:
        """The numbers that are only the start of the longest: "twenty" in "twenty two thousand ten"."""
        words, ends = self._words(index, True)
        for longest in self.whole(index, commas=True):
            for size in range(1, ends.index(longest.end) + 1):
                if words[size] not in self._lexicon.scales:
                    yield from self._number(index, size, False, True)

    def groups(self, index: int) -> Iterator[Match]:
        """Digits said whole or in groups, as in "four ninety eight", up to the end of each group."""
        words, ends = self._words(index, False)
        if not words or any(mark in words[0] for mark in ",."):
            return
        for language in self._lexicon.languages:
            if not (longest := parse_digits(words, language)):
                continue
            length = longest.length - bool(longest.letter)
            for size in range(1, length + 1):
                found = parse_digits(words[:size], language)
                if not found or found.letter or found.length < size:
                    continue
                is_cut = size < length and words[size] in self._lexicon.scales
                if longest.digits.startswith(found.digits) and not is_cut:
                    yield self._match(index, ends[size - 1], found.digits, found.ending)

    def is_number(self, index: int) -> bool:
        return self._is_number_word(self._meant(index))

    def is_cardinal(self, index: int) -> bool:
        """Whether this word, taken alone, is a number that could go on."""
        readings = (parse_number([self._meant(index)], code) for code in self._lexicon.languages)
        is_closed = self.is_number(index) and any(it and (it.ordinal or it.ending) for it in readings)
        return self._is_unfinished(index) or (self.is_number(index) and not is_closed)

    def runs_on(self, end: int) -> bool:
        """Whether a number ends here and more of one follows, so that its value is in doubt."""
        stream = self._stream
        if self._is_unfinished(end - 1):
            return True
        if not self.is_number(end - 1) or self._is_label(end - 1):
            return False
        if self._is_digits(end - 1) and len(stream[end - 1].key) > 2:
            return stream[end].key in self._lexicon.scales
        end += stream.is_hyphen(end) and not self._is_digits(end - 1)
        if stream[end].key in ("double", "triple"):
            end += 1
        return self.is_number(end) and any(self.whole(end))

    def ends_in_guess(self, end: int) -> bool:
        """Whether a short respelt word comes last, with no unit after it: "दो सो" may be "two slept"."""
        is_guess = len(self._stream[end - 1].key) < SHORTEST_KEY and self._is_respelt(end - 1)
        return is_guess and not self._is_listed("clock_word", end)

    def _number(self, index: int, size: int, ordinal: bool, commas: bool) -> Iterator[Match]:
        words, ends = self._words(index, commas)
        readings = [parse_number(words[:size], code) for code in self._lexicon.languages if words]
        found = max(filter(None, readings), key=lambda reading: reading.length, default=None)
        if found and found.ordinal == ordinal:
            digits = words[0] if found.length == 1 and words[0].isdigit() else f"{found.value:f}"
            yield self._match(index, ends[found.length - 1], digits, found.ending)

    def _match(self, index: int, end: int, digits: str, ending: str) -> Match:
        ending = _POSSESSIVE if self._stream[end - 1].key.endswith(_POSSESSIVE) else ending
        respelt = any(map(self._is_respelt, range(index, end)))
        return Match(end, (Piece(self._stream[index].gap, digits, end),), ending=ending, respelt=respelt)

    def _is_respelt(self, index: int) -> bool:
        key = self._stream[index].key
        return self._lexicon.may_be_number(key) and self._meant(index) != key

    def _meant(self, index: int) -> str:
        """The word here, or the number word that was misheard as it: "five lack rupees"."""
        stream = self._stream
        if not (misheard := self._lexicon.misheard.get(stream[index].key)):
            return self._respelt(index)
        sides = (stream[index - 1].key, misheard.after), (stream[index + 1].key, misheard.before)
        fits = (
            not words
            or word in words.split()
            or ("#" in words and self._is_number_word(self._lexicon.respell(word)))
            for word, words in sides
        )
        return misheard.means if all(fits) else stream[index].key

    def _respelt(self, index: int) -> str:
        """A short word needs a neighbour as well: a scale follows a number, and a number comes before one."""
        stream, lexicon = self._stream, self._lexicon
        word = stream[index].key.removesuffix(_POSSESSIVE)
        if (alike := lexicon.respell(word)) == word or len(word) >= SHORTEST_KEY:
            return alike
        before = stream[index - 1].key
        follows_number = before in lexicon.misheard or self._is_number_word(lexicon.respell(before))
        if alike in lexicon.scales:
            return alike if follows_number else word
        is_counted = (
            lexicon.respell(stream[index + 1].key) in lexicon.scales
            or self._is_listed("clock_word", index + 1)
            or (follows_number and self._is_listed("rupees", index + 1))
        )
        return alike if is_counted else word

    def _is_listed(self, name: str, index: int) -> bool:
        words = self._lexicon.lists[name]
        return bool(words.spelt(self._stream, index) or words.misspelt(self._stream, index))

    def _is_digits(self, index: int) -> bool:
        return self._stream[index].key[:1].isdigit()

    def _is_label(self, index: int) -> bool:
        """The digits of "PW1" are complete, whatever follows."""
        stream = self._stream
        is_joined = self._is_digits(index) and stream.attached(index) and stream[index - 1].is_word
        return is_joined and stream[index - 1].key not in self._lexicon.rupees

    def _is_unfinished(self, index: int) -> bool:
        return self._stream[index].key.endswith(self._lexicon.unfinished)

    def _is_number_word(self, word: str) -> bool:
        return bool(word) and any(is_number_word(word, language) for language in self._lexicon.languages)

    def _words(self, index: int, commas: bool) -> tuple[list[str], list[int]]:
        if (index, commas) not in self._known:
            self._known[index, commas] = self._read_words(index, commas)
        return self._known[index, commas]

    def _read_words(self, index: int, commas: bool) -> tuple[list[str], list[int]]:
        """The words that a number here could take in, and the index after each."""
        stream, scales = self._stream, self._lexicon.scales
        words: list[str] = []
        ends: list[int] = []
        if not self.is_number(index) and stream[index].key not in self._lexicon.starters:
            return words, ends
        others = 0
        while stream[index].is_word and others < 3 and len(words) < _LONGEST_NUMBER:
            word, end = self._with_ending(index)
            words.append(word)
            ends.append(end)
            others = 0 if self._is_number_word(word) else others + 1
            # "500 and 20" and "302 one" are two numbers each.
            is_long = word[0].isdigit() and len(word) > 2 and self._meant(end) not in scales
            if is_long or self._is_label(index) or stream[index].key.endswith(_POSSESSIVE):
                break
            is_hyphen = stream.is_hyphen(end) and not (word[0].isdigit() or self._is_digits(end + 1))
            index = end + (is_hyphen or (commas and word in scales and stream[end].key == ","))
        return words, ends

    def _with_ending(self, index: int) -> tuple[str, int]:
        """Digits together with an ending that is attached to them: "19th"."""
        stream = self._stream
        if self._is_digits(index):
            last = index + 1 + stream.is_hyphen(index + 1)
            word = stream[index].key + stream[last].key
            is_ending = stream.attached(last) and stream[last].is_word and not self._is_digits(last)
            if is_ending and stream[last].key not in self._lexicon.letters and self._is_number_word(word):
                return word, last + 1
        return self._meant(index) or stream[index].key, index + 1
