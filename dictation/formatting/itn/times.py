"""Times of day: "ten thirty p m" is 10:30 p.m."""

from dataclasses import dataclass

import regex

from dictation.formatting.itn.cursor import Parts, Place
from scribe_live.numbers import is_negation

_IN_DIGITS = regex.compile(r"(\d\d?)[.:]?(\d\d)")


@dataclass(frozen=True, slots=True)
class _Time:
    hour: int
    minute: int | None
    end: int
    ending: str = ""


def read_time(place: Place, start: int) -> Parts | None:
    heard, lexicon = place.heard, place.lexicon
    time = _past_the_hour(place, start) or _hour_first(place, start)
    if not time or not 1 <= time.hour <= 12 or (time.minute or 0) > 59:
        return None
    if heard[start - 1].key not in lexicon.ranges and place.continues_a_number(start):
        return None
    text = _written(place, time)
    if time.ending:
        return [(f"{text} {time.ending}", time.end)] if lexicon.clock.has(time.ending) else None
    if half := lexicon.halves.find(heard, time.end):
        return _with_half(place, time, *half)
    if past := _hours_and_minutes(place, time):
        return [(_written(place, past), past.end)]
    has_cue = heard[start - 1].key in lexicon.time_cues and time.minute is not None
    if lexicon.clock.find(heard, time.end) or (has_cue and lexicon.parts_of_day.find(heard, time.end)):
        return [(text, time.end)]
    return None


def _written(place: Place, time: _Time) -> str:
    if time.minute is None:
        return str(time.hour)
    return place.style.time.format(h=time.hour, hh=f"{time.hour:02}", mm=f"{time.minute:02}")


def _with_half(place: Place, time: _Time, half: str, end: int) -> Parts | None:
    heard = place.heard
    if heard[end].key == "i" and heard[time.end].text == "am":
        return None  # "Which one am I to believe?"
    if heard[end].key == "." and heard.attached(end):
        goes_on = heard[end + 1].text[:1].islower() or heard[end + 1].key == ","
        end += half.endswith(".") or (goes_on and "." in heard.text(time.end, end))
    return [(f"{_written(place, time)} {half}", end)]


def _past_the_hour(place: Place, start: int) -> _Time | None:
    found = place.lexicon.past.find(place.heard, start)
    hour = place.whole_number(found[1]) if found else None
    if not found or not hour or not 1 <= hour.value <= 12:
        return None
    # A quarter to twelve p.m. could be on either side of noon.
    if found[0] < 0 and hour.value == 12:
        return None
    return _Time((int(hour.value) - (found[0] < 0) - 1) % 12 + 1, found[0] % 60, hour.end)


def _hour_first(place: Place, start: int) -> _Time | None:
    heard = place.heard
    if digits := _IN_DIGITS.fullmatch(heard[start].key):
        return _Time(int(digits[1]), int(digits[2]), start + 1)
    hour = place.number(start)
    if not hour or hour.ordinal or hour.value > 13:
        return None
    if fraction := hour.value % 1:
        is_quarters = fraction * 4 % 1 == 0 and not place.is_digits(start) and not heard[start].key.isascii()
        return (
            _Time(int(hour.value) or 12, int(fraction * 60), hour.end, hour.ending) if is_quarters else None
        )
    if hour.ending:
        return _Time(int(hour.value), None, hour.end, hour.ending)
    after = hour.end + heard.is_hyphen(hour.end)
    if after > hour.end and place.is_digits(start):
        minute = heard[after].key  # "10-11 p.m." is a range, but "10-30 p.m." is not.
        is_minutes = minute.isdigit() and len(minute) == 2 and int(minute) > 12
        return _Time(int(hour.value), int(minute), after + 1) if is_minutes else None
    if is_negation(heard[after].key, "en"):
        return None  # "Five not six p.m." is more often a correction than 5:06.
    both = place.label(start) if after == hour.end else None
    if both and both.in_groups and len(both.digits) - len(str(int(hour.value))) == 2:
        return _Time(int(hour.value), int(both.digits[-2:]), both.end, both.ending)
    minutes = place.whole_number(after) if after > hour.end else None
    if minutes and minutes.value > 12:
        return _Time(int(hour.value), int(minutes.value), minutes.end)
    return _Time(int(hour.value), None, hour.end)


def _hours_and_minutes(place: Place, time: _Time) -> _Time | None:
    """As in दस बजकर बीस मिनट."""
    heard, lexicon = place.heard, place.lexicon
    hours = lexicon.hours.find(heard, time.end) if time.minute is None else None
    minute = place.whole_number(hours[1]) if hours else None
    minutes = lexicon.minutes.find(heard, minute.end) if minute else None
    return (
        _Time(time.hour, int(minute.value), minutes[1]) if minute and minutes and minute.value < 60 else None
    )
