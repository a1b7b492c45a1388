"""Number words to figures, for the scorer, the critical errors and the rule judge alike.

`read_figure` reads one number. `written_forms` then makes dates, times and amounts of the figures,
by the rules in `data/numbers.toml`: "half past six" becomes "0.5 past 6", and then "6:30".
"""

from collections.abc import Container, Iterable, Sequence
from functools import cache
from typing import Literal

import msgspec
import regex

from scribe_live.language.forms import any_of, clock_words, months, units
from scribe_live.language.registry import known_languages, read_data, word_language
from scribe_live.numbers.lexicon import NumberData, lexicon, scale_words
from scribe_live.numbers.parser import Number, parse_digits, parse_number

Span = tuple[int, int]

_HOUR_AND_MINUTES = regex.compile(r"(\d+):(-?\d+)")


class Figure(msgspec.Struct, frozen=True, gc=False):
    """`length` words state this `value`, with a case `ending`. "four ninety eight" is read in groups."""

    value: str
    length: int
    kind: Literal["cardinal", "ordinal", "groups"]
    ending: str = ""

    @property
    def text(self) -> str:
        """Every ordinal ends in "th", so that the rules need only one spelling."""
        return f"{self.value}{'th' * (self.kind == 'ordinal')} {self.ending}".strip()


def read_figure(words: Sequence[str], at: int, language: str, in_groups: bool = False) -> Figure | None:
    """The number that begins at `words[at]`. Words are keys, and a punctuation mark is a word of its own.

    `in_groups` allows the readings that only the context can justify: digits in groups, and a sum
    with a comma inside. A figure that stands alone needs no reading, and gets None.
    """
    in_digits = words[at][:1].isdigit()
    following = words[at + 1] if at + 1 < len(words) else ""
    language = word_language(following if in_digits else words[at], language)
    number = parse_number(words, language, at)
    if in_digits and following not in scale_words() and following not in lexicon(language).data.point.split():
        number = None
    digits = parse_digits(words, language, at) if in_groups else None
    if digits and (length := digits.length - bool(digits.letter)) > (number.length if number else 1):
        return Figure(digits.digits, length, "groups", digits.ending)
    if (
        not number
        or (in_digits and number.length == 1)
        or (at and (words[at - 1], words[at]) == ("no", "one"))
    ):
        return None
    if in_groups:
        number = _across_comma(number, words, at, language)
    return Figure(
        f"{number.value:f}", number.length, "ordinal" if number.ordinal else "cardinal", number.ending
    )


def _across_comma(number: Number, words: Sequence[str], at: int, language: str) -> Number:
    """The whole of "one lakh, fifty thousand", if `number` is its first part."""
    end = at + number.length
    if number.value % 1000 or end == len(words) or words[end] != ",":
        return number
    longer = parse_number([*words[at:end], *words[end + 1 :]], language)
    if not longer or longer.length <= number.length:
        return number
    return msgspec.structs.replace(longer, length=longer.length + 1)


class Rewriting(msgspec.Struct, frozen=True):
    """A text with parts replaced. For each character, `sources` has the words that it stands for."""

    text: str
    sources: list[Span | None]

    @classmethod
    def of(cls, text: str, words: Iterable[Span]) -> "Rewriting":
        """The unchanged text, whose words lie at these character offsets."""
        sources: list[Span | None] = [None] * len(text)
        for at, (start, end) in enumerate(words):
            sources[start:end] = [(at, at + 1)] * (end - start)
        return cls(regex.sub(r"\s", " ", text), sources)

    def words_at(self, start: int, end: int) -> Span | None:
        """The span of the original words that characters `start:end` stand for."""
        sources = [source for source in self.sources[start:end] if source]
        return (sources[0][0], sources[-1][1]) if sources else None

    def replaced(self, changes: Iterable[tuple[int, int, str]]) -> "Rewriting":
        pieces: list[str] = []
        sources: list[Span | None] = []
        at = 0
        for start, end, new in changes:
            pieces += [self.text[at:start], new]
            sources += self.sources[at:start] + [self.words_at(start, end)] * len(new)
            at = end
        return Rewriting("".join(pieces) + self.text[at:], sources + self.sources[at:]) if pieces else self


@cache
def _rules(kind: str) -> list[tuple[regex.Pattern[str], str]]:
    tables = [read_data(NumberData, "numbers.toml"), *(lexicon(code).data for code in known_languages())]
    endings = [word for table in tables for word in table.digit_ordinals.split() if not word.isascii()]
    names = {"{month}": months(), "{clock}": clock_words(), "{unit}": units(), "{ordinal}": endings}
    edge = r"[\p{L}\p{M}\d]"
    return [
        (regex.compile(rf"(?<!{edge}|\d[.,:/-])(?:{filled})(?!{edge}|[.,:/-]\d)", regex.IGNORECASE), after)
        for table in tables
        for before, after in getattr(table, kind)
        for filled in [regex.sub(r"\{[a-z]+\}", lambda found: any_of(names[found[0]]), before)]
    ]


def _clock_time(found: regex.Match[str]) -> str:
    """5:-15 is a quarter to five."""
    hour, minute = divmod(int(found[1]) * 60 + int(found[2]), 60)
    return f"{hour or 12}:{minute:02}"


def written_forms(
    texts: Sequence[Rewriting], kind: Literal["spoken_forms", "other_forms"], skip: Container[int] = ()
) -> list[Rewriting]:
    """Each text as it is, under each rule of this kind alone, and under all of them in turn.

    No rule changes the words whose indices are in `skip`.
    """

    def apply(text: Rewriting, before: regex.Pattern[str], after: str) -> Rewriting:
        return text.replaced(
            (*found.span(), _HOUR_AND_MINUTES.sub(_clock_time, found.expand(after)))
            for found in before.finditer(text.text)
            if (span := text.words_at(*found.span())) and not any(at in skip for at in range(*span))
        )

    made = {each.text: each for each in texts}
    for text in list(made.values()):
        under_all = text
        for rule in _rules(kind):
            alone = apply(text, *rule)
            under_all = alone if under_all is text else apply(under_all, *rule)
            made |= {alone.text: alone, under_all.text: under_all}
    return list(made.values())
