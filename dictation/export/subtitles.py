"""SRT and WebVTT, timed against the stored audio."""

import html
import textwrap
from collections.abc import Iterator
from functools import partial

import regex

from dictation.document.runs import by_language, segment, text_in
from dictation.export.transcript import Transcript, printable
from models.recogniser import SAMPLE_RATE, to_samples

_LINE = 42
_LONGEST, _SHORTEST, _PAUSE = to_samples(7), to_samples(0.5), to_samples(1.5)
# SRT has no escapes. A word joiner, which shows as nothing, stops a player from taking text for markup.
_SRT_MARKUP = regex.compile(r"<(?=[/a-zA-Z])|\{(?=\\)|--(?=>)")


def to_srt(transcript: Transcript) -> bytes:
    blocks = [
        "{}\n{} --> {}\n{}\n".format(
            number, _stamp(start, ","), _stamp(end, ","), _SRT_MARKUP.sub("\\g<0>\u2060", text)
        )
        for number, (start, end, text) in enumerate(_cues(transcript), 1)
    ]
    return "\n".join(blocks).encode()


def to_vtt(transcript: Transcript) -> bytes:
    blocks = [
        f"{_stamp(start, '.')} --> {_stamp(end, '.')}\n{html.escape(text, quote=False)}\n"
        for start, end, text in _cues(transcript)
    ]
    return "\n".join(["WEBVTT\n", *blocks]).encode()


def _cues(transcript: Transcript) -> Iterator[tuple[int, int, str]]:
    """They never overlap. Typed text has no time of its own, and gets a moment where it stands."""
    end = 0
    cut = partial(segment, pause=_PAUSE, longest=_LONGEST, characters=2 * _LINE - 8)
    stretches = by_language(transcript.words(), transcript.details)
    for group in (group for _, words in stretches for group in cut(words)):
        if text := " ".join(printable(text_in(group)).split()):
            start = max(end, group[0].start)
            end = max(start + _SHORTEST, group[-1].end)
            yield start, end, textwrap.fill(text, _LINE, break_long_words=False, break_on_hyphens=False)


def _stamp(samples: int, point: str) -> str:
    seconds, thousandths = divmod(samples * 1000 // SAMPLE_RATE, 1000)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{point}{thousandths:03}"
