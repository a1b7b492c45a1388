"""A paper's date, and the next date of a daily order."""

from contextlib import suppress
from datetime import date
from functools import cache

import regex

from dictation.export.papers.wording import cues, month_names, sentences_in


@cache
def _pattern() -> regex.Pattern[str]:
    day, year = r"(?P<day>\d{1,2})", r"(?P<year>\d{4})"
    forms = (
        rf"{day}[./-](?P<month>\d{{1,2}})[./-]{year}",
        rf"{year}-(?P<month>\d\d)-{day}",
        rf"{day}(?:st|nd|rd|th)?(?: day)?(?: of)?[ -](?P<month>\L<months>),?[ -]{year}",
        rf"(?P<month>\L<months>) {day}(?:st|nd|rd|th)?,? {year}",
        rf"{year} (?P<month>\L<months>) {day}",
    )
    return regex.compile(rf"(?<!\d)(?:{'|'.join(forms)})(?!\d)", regex.IGNORECASE, months=list(month_names()))


def read_date(text: str) -> date | None:
    """The day comes before the month, as in India."""
    found = _pattern().fullmatch(text.strip())
    return _date_of(found) if found else None


def next_date_in(text: str, today: date) -> date | None:
    """None unless the sentences that post the case have just one date to come: a guess would be signed."""
    cue = regex.compile("|".join(cues("next_date")), regex.IGNORECASE)
    posting = filter(cue.search, sentences_in(text))
    days = (_date_of(found) for sentence in posting for found in _pattern().finditer(sentence))
    coming = {day for day in days if day and day > today}
    return coming.pop() if len(coming) == 1 else None


def _date_of(found: regex.Match[str]) -> date | None:
    month = found["month"].lower()
    with suppress(ValueError):
        return date(int(found["year"]), int(month_names().get(month, month)), int(found["day"]))
    return None
