"""Times of day: "ten thirty p m" is 10:30 p.m."""

from dataclasses import dataclass

import regex

from dictation.formatting.itn.cursor import Cursor, Parts
from scribe_live.numbers import is_negation

_IN_DIGITS = regex.compile(r"(\d\d?)[.:]?(\d\d)")


@dataclass(frozen=True, slots=True)
class _Time:
    hour: int
    minute: int | None
    end: int
    ending: str = ""


def read_time(cursor: Cursor, start: int) -> Parts | None:
    stream, lexicon = cursor.stream, cursor.lexicon
    time = _past_the_hour(cursor, start) or _hour_first(cursor, start)
    if not time or not 1 <= time.hour <= 12 or (time.minute or 0) > 59:
        return None
    if stream[start - 1].key not in lexicon.ranges and cursor.continues_a_number(start):
        return None
    text = _written(cursor, time)
    if time.ending:
        return [(f"{text} {time.ending}", time.end)] if lexicon.clock.has(time.ending) else None
    if half := lexicon.halves.find(stream, time.end):
        return _with_half(cursor, time, *half)
    if past := _hours_and_minutes(cursor, time):
        return [(_written(cursor, past), past.end)]
    has_cue = stream[start - 1].key in lexicon.time_cues and time.minute is not None
    if lexicon.clock.find(stream, time.end) or (has_cue and lexicon.parts_of_day.find(stream, time.end)):
        return [(text, time.end)]
    return None


def _written(cursor: Cursor, time: _Time) -> str:
    if time.minute is None:
        return str(time.hour)
    return cursor.style.time.format(h=time.hour, hh=f"{time.hour:02}", mm=f"{time.minute:02}")


def _with_half(cursor: Cursor, time: _Time, half: str, end: int) -> Parts | None:
    stream = cursor.stream
    if stream[end].key == "i" and stream[time.end].text == "am":
        return None  # "Which one am I to believe?"
    if stream[end].key == "." and stream.attached(end):
        goes_on = stream[end + 1].text[:1].islower() or stream[end + 1].key == ","
        end += half.endswith(".") or (goes_on and "." in stream.text(time.end, end))
    return [(f"{_written(cursor, time)} {half}", end)]


def _past_the_hour(cursor: Cursor, start: int) -> _Time | None:
    found = cursor.lexicon.past.find(cursor.stream, start)
    hour = cursor.whole_number(found[1]) if found else None
    if not found or not hour or not 1 <= hour.value <= 12:
        return None
    # A quarter to twelve p.m. could be on either side of noon.
    if found[0] < 0 and hour.value == 12:
        return None
    return _Time((int(hour.value) - (found[0] < 0) - 1) % 12 + 1, found[0] % 60, hour.end)


def _hour_first(cursor: Cursor, start: int) -> _Time | None:
    stream = cursor.stream
    if digits := _IN_DIGITS.fullmatch(stream[start].key):
        return _Time(int(digits[1]), int(digits[2]), start + 1)
    hour = cursor.number(start)
    if not hour or hour.ordinal or hour.value > 13:
        return None
    if fraction := hour.value % 1:
        is_quarters = (
            fraction * 4 % 1 == 0 and not cursor.is_digits(start) and not stream[start].key.isascii()
        )
        return (
            _Time(int(hour.value) or 12, int(fraction * 60), hour.end, hour.ending) if is_quarters else None
        )
    if hour.ending:
        return _Time(int(hour.value), None, hour.end, hour.ending)
    after = hour.end + stream.is_hyphen(hour.end)
    if after > hour.end and cursor.is_digits(start):
        minute = stream[after].key  # "10-11 p.m." is a range, but "10-30 p.m." is not.
        is_minutes = minute.isdigit() and len(minute) == 2 and int(minute) > 12
        return _Time(int(hour.value), int(minute), after + 1) if is_minutes else None
    if is_negation(stream[after].key, "en"):
        return None  # "Five not six p.m." is more often a correction than 5:06.
    both = cursor.label(start) if after == hour.end else None
    if both and both.in_groups and len(both.digits) - len(str(int(hour.value))) == 2:
        return _Time(int(hour.value), int(both.digits[-2:]), both.end, both.ending)
    minutes = cursor.whole_number(after) if after > hour.end else None
    if minutes and minutes.value > 12:
        return _Time(int(hour.value), int(minutes.value), minutes.end)
    return _Time(int(hour.value), None, hour.end)


def _hours_and_minutes(cursor: Cursor, time: _Time) -> _Time | None:
    """As in दस बजकर बीस मिनट."""
    stream, lexicon = cursor.stream, cursor.lexicon
    hours = lexicon.hours.find(stream, time.end) if time.minute is None else None
    minute = cursor.whole_number(hours[1]) if hours else None
    minutes = lexicon.minutes.find(stream, minute.end) if minute else None
    return (
        _Time(time.hour, int(minute.value), minutes[1]) if minute and minutes and minute.value < 60 else None
    )
