"""Numbers, dates, times, amounts and references in any form.

The text is written out again with its number words in figures, in each way that they can be meant,
and the scorer's own tokeniser gives every value in those versions its key.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache

import msgspec
import regex

from scribe_live.forms import any_of, clock_words, months, units
from scribe_live.languages import known_languages
from scribe_live.meaning.figures import in_figures
from scribe_live.meaning.lists import every_list, lists
from scribe_live.meaning.spellings import SPELLING
from scribe_live.meaning.words import Reading, Text, Word, is_mark, tokens_of
from scribe_live.numbers.lexicon import lexicon

VALUE = "the same value in another form"
_SHORTEST_PIECE = 20
_DIGIT = regex.compile(r"\d")
_ORDINAL = regex.compile(r"(?<=\d) ?(?:st|nd|rd|th)$")
_CLOCK_SUM = regex.compile(r"(\d+):(-?\d+)")
# A telephone or account number in groups, or any number digit by digit.
_SERIAL = regex.compile(
    r"(?<![\d,.:/-])(?:(?=(?:[ -]?\d){10})\d{2,6}(?:[ -]\d{2,6})+|\d(?:[ -]\d){3,})(?![,.:/]?\d)"
)

Span = tuple[int, int]


class Value(msgspec.Struct, frozen=True, gc=False):
    """Words `start:end` state one value, with its unit. `keys` are the ways of reading it."""

    start: int
    end: int
    keys: tuple[str, ...]
    unit: str = ""


class _Version(msgspec.Struct, frozen=True):
    """For each character, `owners` has the span of the words that it stands for, if any."""

    text: str
    owners: list[Span | None]

    def span(self, start: int, end: int) -> Span | None:
        owners = [owner for owner in self.owners[start:end] if owner]
        return (owners[0][0], owners[-1][1]) if owners else None

    def replaced(self, changes: Iterable[tuple[int, int, str]]) -> "_Version":
        pieces: list[str] = []
        owners: list[Span | None] = []
        at = 0
        for start, end, new in changes:
            pieces += [self.text[at:start], new]
            owners += self.owners[at:start] + [self.span(start, end)] * len(new)
            at = end
        return _Version("".join(pieces) + self.text[at:], owners + self.owners[at:])


def _as_written(text: Text) -> _Version:
    owners: list[Span | None] = [None] * len(text.text)
    for at, word in enumerate(text.words):
        owners[word.start : word.end] = [(at, at + 1)] * (word.end - word.start)
    return _Version(regex.sub(r"\s", " ", text.text), owners)


@cache
def _rules(name: str) -> list[tuple[regex.Pattern[str], str]]:
    endings = [word for code in known_languages() for word in lexicon(code).data.digit_ordinals.split()]
    names = {
        "{month}": any_of(months()),
        "{clock}": any_of(clock_words()),
        "{unit}": any_of(units()),
        "{ordinal}": any_of(word for word in endings if not word.isascii()),
    }
    edge = r"[\p{L}\p{M}\d]"
    return [
        (regex.compile(rf"(?<!{edge}|\d[.,:/-])(?:{filled})(?!{edge}|[.,:/-]\d)", regex.IGNORECASE), after)
        for each in every_list().values()
        for before, after in getattr(each, name)
        for filled in [regex.sub(r"\{[a-z]+\}", lambda found: names[found[0]], before)]
    ]


def _clock(found: regex.Match[str]) -> str:
    """5:-15 is a quarter to five."""
    hour, minute = divmod(int(found[1]) * 60 + int(found[2]), 60)
    return f"{hour or 12}:{minute:02}"


def _rewritten(versions: list[_Version], name: str, words: Sequence[Word]) -> list[_Version]:
    """Each version under each rule alone, and under all of them in turn."""

    def apply(version: _Version, before: regex.Pattern[str], after: str) -> _Version:
        changes = [
            (*found.span(), _CLOCK_SUM.sub(_clock, found.expand(after)))
            for found in before.finditer(version.text)
            if (span := version.span(*found.span()))
            and not (name == "spoken_forms" and any(word.figure for word in words[slice(*span)]))
        ]
        return version.replaced(changes) if changes else version

    made = {version.text: version for version in versions}
    for version in versions:
        all_rules = version
        for rule in _rules(name):
            alone = apply(version, *rule)
            all_rules = alone if all_rules is version else apply(all_rules, *rule)
            made |= {alone.text: alone, all_rules.text: all_rules}
    return list(made.values())


def _without_link(key: str) -> str:
    """The ending of അഞ്ചിൽ is that of 5-ൽ."""
    return (
        key[1:]
        if len(key) > 1 and any(key[0] == each.linking_vowel for each in every_list().values())
        else key
    )


def _readings(version: _Version) -> Iterator[Reading]:
    groups: list[tuple[int, int, list[str], bool]] = []
    for token in tokens_of(version.text):
        span = version.span(token.start, token.end)
        if is_mark(token) or not span:
            continue
        key = _without_link(_ORDINAL.sub("th", token.key))
        if groups and span[0] < groups[-1][1]:
            start, _, keys, cited = groups.pop()
            groups.append((start, span[1], [*keys, key], cited))
        else:
            groups.append((*span, [key], token.role == "reference"))
    for start, end, keys, cited in groups:
        if _DIGIT.search(key := " ".join(keys)):
            yield Reading(start, end, f"#{key}", VALUE)
        elif cited:
            yield Reading(start, end, key, SPELLING)


def _longest_first(
    readings: Iterable[Reading], words: Sequence[Word], every: Iterable[Reading]
) -> list[Value]:
    keys: dict[Span, list[str]] = {}
    for reading in every:
        keys.setdefault((reading.start, reading.end), []).append(reading.key[1:])
    values: list[Value] = []
    for start, end in sorted(
        {(each.start, each.end) for each in readings}, key=lambda span: (span[0], -span[1])
    ):
        if not values or values[-1].end <= start:
            unit = units().get(words[end].key, "") if end < len(words) and not words[end - 1].after else ""
            values.append(Value(start, end + bool(unit), tuple(keys[start, end]), unit))
    return values


def _read_piece(text: Text) -> tuple[list[Value], list[Reading]]:
    words, written = text.words, _as_written(text)
    plain, grouped = (written.replaced(in_figures(text, in_groups)) for in_groups in (False, True))
    if not _DIGIT.search(plain.text):
        return [], []
    serials = grouped.replaced(
        (*found.span(), regex.sub("[ -]", "", found[0])) for found in _SERIAL.finditer(grouped.text)
    )
    likely = _rewritten([plain, grouped, serials], "spoken_forms", words)
    found = {each.text: list(_readings(each)) for each in _rewritten(likely, "other_forms", words)}
    readings = list(dict.fromkeys(reading for each in found.values() for reading in each))
    numbers = [reading for reading in readings if reading.reason == VALUE]
    stated = [reading for version in likely for reading in found[version.text] if reading.reason == VALUE]
    with_endings = [
        Reading(each.start, each.end + 1, f"{each.key} {_without_link(words[each.end].key)}", VALUE)
        for each in numbers
        if each.end < len(words) and lists(words[each.end].language).linking_vowel
    ]
    return _longest_first(stated, words, numbers), readings + with_endings


def _pieces(text: Text) -> Iterator[tuple[int, Text]]:
    """A long text, cut where no value can cross. Each piece then needs only a few versions."""
    words, first = text.words, 0
    for end in range(1, len(words) + 1):
        last = words[end - 1]
        # After a short word, a dot may be an abbreviation's: Rs., Crl., Sept.
        ends_sentence = not {"?", "।"}.isdisjoint(last.after) or (
            "." in last.after and len(last.key) > 4 and last.key not in months()
        )
        if end == len(words) or (ends_sentence and end - first > _SHORTEST_PIECE):
            start, stop = words[first].start, words[end].start if end < len(words) else len(text.text)
            moved = [
                msgspec.structs.replace(word, start=word.start - start, end=word.end - start)
                for word in words[first:end]
            ]
            yield first, Text(text.text[start:stop], moved, text.language)
            first = end


def read_values(text: Text) -> tuple[list[Value], list[Reading]]:
    """The values that the text states, in order, and every reading by which another text may match them."""
    values: list[Value] = []
    readings: list[Reading] = []
    for first, piece in _pieces(text):
        stated, found = _read_piece(piece)
        values += [Value(first + each.start, first + each.end, each.keys, each.unit) for each in stated]
        readings += [Reading(first + each.start, first + each.end, each.key, each.reason) for each in found]
    return values, readings
