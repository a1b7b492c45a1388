"""Dates. Only a whole, possible date with one reading is rewritten."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

import regex

from dictation.formatting.itn.cursor import Cursor, Parts, SpokenNumber

_DOTTED = regex.compile(r"(\d\d?)\.(\d\d?)\.(\d{4})")
_LONGEST_DAY = 3


@dataclass(frozen=True, slots=True)
class _Date:
    day: int
    month: int
    year: int
    end: int
    ending: str = ""


def read_date(cursor: Cursor, start: int) -> Parts | None:
    stream, lexicon = cursor.stream, cursor.lexicon
    has_article = stream[start].key in lexicon.date_article
    first = start + has_article
    is_listed = stream[first].key in lexicon.months or stream[first].key in lexicon.date_zeros
    if not (is_listed or cursor.is_number(first) or cursor.is_digits(first)):
        return None
    if has_article and stream[start - 1].key not in lexicon.date_cues and not _says_of(cursor, first):
        return None
    if stream[first].key not in lexicon.months and _continues_days(cursor, start):
        return None
    readers = (_in_digits, _day_first, _month_first, _year_first, _in_numbers)
    readings = {reading for read in readers for reading in read(cursor, first) if _exists(reading)}
    if len(readings) != 1:
        return None
    found = readings.pop()
    text = cursor.style.date.format(
        d=found.day,
        dd=f"{found.day:02}",
        m=found.month,
        mm=f"{found.month:02}",
        month=lexicon.month_names[found.month - 1],
        yyyy=found.year,
    )
    return [(text + found.ending, found.end)]


def _exists(found: _Date) -> bool:
    try:
        date(found.year, found.month, found.day)
    except ValueError:
        return False
    return 1800 <= found.year < 2100


def _says_of(cursor: Cursor, index: int) -> bool:
    day = cursor.number(index)
    return bool(day and cursor.lexicon.date_links.find(cursor.stream, day.end))


def _continues_days(cursor: Cursor, start: int) -> bool:
    """The last day of "18th and 19th February 2010" cannot be written alone."""
    stream = cursor.stream
    if cursor.output.latest(2)[0].kind == "form":
        return False
    if (
        stream[start - 1].key in cursor.lexicon.ranges
        and stream.attached(start - 2)
        and cursor.is_digits(start - 3)
    ):
        return True
    return cursor.continues_a_number(start - (stream[start - 1].key in cursor.lexicon.date_article))


def _days(cursor: Cursor, index: int) -> Iterator[SpokenNumber]:
    """Each way to read a day here: "twenty two thousand ten" may start with 20 or 22."""
    for before in range(index + 1, index + _LONGEST_DAY + 1):
        day = cursor.number(index, before=before)
        if not day or not day.digits.isdigit() or not 1 <= day.value <= 31:
            return
        yield day


def _year(cursor: Cursor, index: int) -> SpokenNumber | None:
    year = cursor.year(index)
    return year if year and not cursor.counts_something(year) else None


def _month(cursor: Cursor, index: int) -> tuple[int, int] | None:
    """The month, and the index after it and its marks."""
    stream = cursor.stream
    month = cursor.lexicon.months.get(stream[index].key)
    if not month:
        return None
    is_short = stream[index].key.isascii() and len(stream[index].key) == 3 and stream[index].key != "may"
    after = stream.skip(index + 1, ".") if is_short else index + 1
    return month, stream.skip(after, ",", "-")


def _day_first(cursor: Cursor, index: int) -> Iterator[_Date]:
    stream, links = cursor.stream, cursor.lexicon.date_links
    for day in _days(cursor, index):
        month = _month(cursor, links.skip(stream, stream.skip(day.end, "-", ",")))
        if month and not day.ending and (year := _year(cursor, links.skip(stream, month[1]))):
            yield _Date(int(day.value), month[0], int(year.value), year.end, cursor.ending(year))


def _month_first(cursor: Cursor, index: int) -> Iterator[_Date]:
    stream = cursor.stream
    month = _month(cursor, index)
    if not month or cursor.year(month[1]):
        return
    for day in _days(cursor, stream.skip(month[1], *cursor.lexicon.date_article)):
        after = cursor.lexicon.date_links.skip(stream, stream.skip(day.end, ","))
        if not day.ending and (year := _year(cursor, after)):
            yield _Date(int(day.value), month[0], int(year.value), year.end, cursor.ending(year))


def _year_first(cursor: Cursor, index: int) -> Iterator[_Date]:
    """The usual order in Malayalam and Kannada."""
    year = cursor.year(index)
    month = _month(cursor, year.end) if year and not cursor.stream[year.end].key.isascii() else None
    day = cursor.number(month[1]) if month else None
    if not year or not month or not day or not day.digits.isdigit() or cursor.counts_something(day):
        return
    if day.ordinal or day.ending or not cursor.runs_on(day.end):
        yield _Date(int(day.value), month[0], int(year.value), day.end, cursor.ending(day))


def _in_digits(cursor: Cursor, index: int) -> Iterator[_Date]:
    stream = cursor.stream
    is_numbered = any(cursor.lexicon.number.find(stream, index - back) for back in (1, 2))
    if is_numbered or (stream.attached(index) and stream[index - 1].key in ("/", "-")):
        return
    if found := _DOTTED.fullmatch(stream[index].key):
        yield _Date(int(found[1]), int(found[2]), int(found[3]), index + 1)
    elif stream[index + 1].key in ("/", "-") and stream[index + 3].key == stream[index + 1].key:
        day, month, year = (stream[index + step].key for step in (0, 2, 4))
        goes_on = stream[index + 5].key == stream[index + 1].key and cursor.is_digits(index + 6)
        if _DOTTED.fullmatch(f"{day}.{month}.{year}") and not goes_on:
            yield _Date(int(day), int(month), int(year), index + 5)


def _in_numbers(cursor: Cursor, index: int) -> Iterator[_Date]:
    """Said as three numbers: "dated nineteen two twenty ten", "nineteen dot two dot twenty ten"."""
    stream, separators, zeros = cursor.stream, cursor.lexicon.date_separators, cursor.lexicon.date_zeros
    has_cue = stream[index - 1].key in cursor.lexicon.date_cues
    for day in _days(cursor, stream.skip(index, *zeros)):
        after_day = stream.skip(day.end, *separators)
        if not has_cue and not (after_day > day.end and stream[day.end].is_word):
            continue
        at = stream.skip(after_day, *zeros)
        month = cursor.number(at, before=at + 1)
        if not month or not month.digits.isdigit() or day.ending or month.ending or month.ordinal:
            continue
        if year := _year(cursor, stream.skip(month.end, *separators)):
            yield _Date(int(day.value), int(month.value), int(year.value), year.end, cursor.ending(year))
