"""A gap is speech that gave no trustworthy words. A note stands in the text until it is replaced."""

import math

import regex

from dictation.document.entries import Untranscribed
from dictation.document.runs import Run
from dictation.protocol.events import Gap, GapReason
from models.recogniser import to_seconds

_LABELS: dict[GapReason, str] = {"no_words": "not transcribed", "other_language": "another language"}

BLANK = regex.compile(r"_{3,}")
"""A place in a stock order that has not been filled in."""


def note_for(gap: Untranscribed) -> str:
    start, end = math.floor(to_seconds(gap.start)), math.ceil(to_seconds(gap.end))
    return f"[{_LABELS[gap.reason]} {_clock(start)}–{_clock(end)}]"


def run_for(gap: Untranscribed, note: str) -> Run:
    """It has no machine text, so words that are typed in its place count as words that the machine missed."""
    return Run(note, "", gap.start, gap.end, probability=0.0, doubtful=True, gap=gap.reason)


def gaps_in(runs: list[Run]) -> list[Gap]:
    return [Gap(to_seconds(r.start), to_seconds(r.end), r.gap, r.text.strip()) for r in runs if r.gap]


def gap_warning(notes: list[str]) -> str:
    """What to tell the user about a text that still has these notes. It is empty if there are none."""
    if not notes:
        return ""
    count = "1 gap" if len(notes) == 1 else f"{len(notes)} gaps"
    return f"The text has {count}, where speech gave no words: {', '.join(notes)}."


def _clock(seconds: int) -> str:
    hours, minutes = seconds // 3600, seconds // 60 % 60
    return (f"{hours}:{minutes:02}" if hours else str(minutes)) + f":{seconds % 60:02}"
