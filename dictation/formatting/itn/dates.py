"""Dates. Only a whole, possible date with one reading is rewritten."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

import regex

from dictation.formatting.itn.cursor import Parts, Place, Spoken

_DOTTED = regex.compile(r"(\d\d?)\.(\d\d?)\.(\d{4})")
_LONGEST_DAY = 3


@dataclass(frozen=True, slots=True)
class _Date:
    day: int
    month: int
    year: int
    end: int
    ending: str = ""


def read_date(place: Place, start: int) -> Parts | None:
    heard, lexicon = place.heard, place.lexicon
    has_article = heard[start].key in lexicon.date_article
    first = start + has_article
    is_listed = heard[first].key in lexicon.months or heard[first].key in lexicon.date_zeros
    if not (is_listed or place.is_number(first) or place.is_digits(first)):
        return None
    if has_article and heard[start - 1].key not in lexicon.date_cues and not _says_of(place, first):
        return None
    if heard[first].key not in lexicon.months and _continues_days(place, start):
        return None
    readers = (_in_digits, _day_first, _month_first, _year_first, _in_numbers)
    readings = {reading for read in readers for reading in read(place, first) if _exists(reading)}
    if len(readings) != 1:
        return None
    found = readings.pop()
    text = place.style.date.format(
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


def _says_of(place: Place, index: int) -> bool:
    day = place.number(index)
    return bool(day and place.lexicon.date_links.find(place.heard, day.end))


def _continues_days(place: Place, start: int) -> bool:
    """The last day of "18th and 19th February 2010" cannot be written alone."""
    heard = place.heard
    if place.page.latest(2)[0].kind == "form":
        return False
    if (
        heard[start - 1].key in place.lexicon.ranges
        and heard.attached(start - 2)
        and place.is_digits(start - 3)
    ):
        return True
    return place.continues_a_number(start - (heard[start - 1].key in place.lexicon.date_article))


def _days(place: Place, index: int) -> Iterator[Spoken]:
    """Each way to read a day here: "twenty two thousand ten" may start with 20 or 22."""
    for before in range(index + 1, index + _LONGEST_DAY + 1):
        day = place.number(index, before=before)
        if not day or not day.digits.isdigit() or not 1 <= day.value <= 31:
            return
        yield day


def _year(place: Place, index: int) -> Spoken | None:
    year = place.year(index)
    return year if year and not place.counts_something(year) else None


def _month(place: Place, index: int) -> tuple[int, int] | None:
    """The month, and the index after it and its marks."""
    heard = place.heard
    month = place.lexicon.months.get(heard[index].key)
    if not month:
        return None
    is_short = heard[index].key.isascii() and len(heard[index].key) == 3 and heard[index].key != "may"
    after = heard.skip(index + 1, ".") if is_short else index + 1
    return month, heard.skip(after, ",", "-")


def _day_first(place: Place, index: int) -> Iterator[_Date]:
    heard, links = place.heard, place.lexicon.date_links
    for day in _days(place, index):
        month = _month(place, links.skip(heard, heard.skip(day.end, "-", ",")))
        if month and not day.ending and (year := _year(place, links.skip(heard, month[1]))):
            yield _Date(int(day.value), month[0], int(year.value), year.end, place.ending(year))


def _month_first(place: Place, index: int) -> Iterator[_Date]:
    heard = place.heard
    month = _month(place, index)
    if not month or place.year(month[1]):
        return
    for day in _days(place, heard.skip(month[1], *place.lexicon.date_article)):
        after = place.lexicon.date_links.skip(heard, heard.skip(day.end, ","))
        if not day.ending and (year := _year(place, after)):
            yield _Date(int(day.value), month[0], int(year.value), year.end, place.ending(year))


def _year_first(place: Place, index: int) -> Iterator[_Date]:
    """The usual order in Malayalam and Kannada."""
    year = place.year(index)
    month = _month(place, year.end) if year and not place.heard[year.end].key.isascii() else None
    day = place.number(month[1]) if month else None
    if not year or not month or not day or not day.digits.isdigit() or place.counts_something(day):
        return
    if day.ordinal or day.ending or not place.runs_on(day.end):
        yield _Date(int(day.value), month[0], int(year.value), day.end, place.ending(day))


def _in_digits(place: Place, index: int) -> Iterator[_Date]:
    heard = place.heard
    is_numbered = any(place.lexicon.number.find(heard, index - back) for back in (1, 2))
    if is_numbered or (heard.attached(index) and heard[index - 1].key in ("/", "-")):
        return
    if found := _DOTTED.fullmatch(heard[index].key):
        yield _Date(int(found[1]), int(found[2]), int(found[3]), index + 1)
    elif heard[index + 1].key in ("/", "-") and heard[index + 3].key == heard[index + 1].key:
        day, month, year = (heard[index + step].key for step in (0, 2, 4))
        goes_on = heard[index + 5].key == heard[index + 1].key and place.is_digits(index + 6)
        if _DOTTED.fullmatch(f"{day}.{month}.{year}") and not goes_on:
            yield _Date(int(day), int(month), int(year), index + 5)


def _in_numbers(place: Place, index: int) -> Iterator[_Date]:
    """Said as three numbers: "dated nineteen two twenty ten", "nineteen dot two dot twenty ten"."""
    heard, separators, zeros = place.heard, place.lexicon.date_separators, place.lexicon.date_zeros
    has_cue = heard[index - 1].key in place.lexicon.date_cues
    for day in _days(place, heard.skip(index, *zeros)):
        after_day = heard.skip(day.end, *separators)
        if not has_cue and not (after_day > day.end and heard[day.end].is_word):
            continue
        at = heard.skip(after_day, *zeros)
        month = place.number(at, before=at + 1)
        if not month or not month.digits.isdigit() or day.ending or month.ending or month.ordinal:
            continue
        if year := _year(place, heard.skip(month.end, *separators)):
            yield _Date(int(day.value), int(month.value), int(year.value), year.end, place.ending(year))
