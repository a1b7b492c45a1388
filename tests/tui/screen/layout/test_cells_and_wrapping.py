import ctypes
import json
import locale
import random
import sys

import pytest

from tests.support import SPEECH, needs_recordings
from tui.screen.layout.cells import (
    count_vowel_signs,
    grapheme_after,
    grapheme_before,
    graphemes,
    shown,
    width_of,
)
from tui.screen.layout.wrapping import line_above, lines_from

count_vowel_signs()
INDIC = pytest.mark.parametrize("folder", ["ml-read", "hi-commonvoice", "kn-read"])


def real_text(folder):
    rows = (SPEECH / folder / "manifest.jsonl").read_text("utf-8").splitlines()
    return " ".join(json.loads(row)["text"] for row in rows)


@needs_recordings
@INDIC
@pytest.mark.skipif(sys.platform != "linux", reason="it compares with the GNU C library")
def test_widths_are_those_of_the_c_library(folder):
    was = locale.setlocale(locale.LC_CTYPE)
    locale.setlocale(locale.LC_CTYPE, "C.UTF-8")
    try:
        words = real_text(folder).split()
        expected = [ctypes.CDLL(None).wcswidth(shown(word), len(shown(word))) for word in words]
    finally:
        locale.setlocale(locale.LC_CTYPE, was)
    assert [width_of(word) for word in words] == expected


@needs_recordings
@INDIC
def test_the_cursor_stops_at_each_grapheme_in_both_directions(folder):
    text = real_text(folder)[:1500]
    stops = [0]
    for grapheme in graphemes(text):
        stops.append(stops[-1] + len(grapheme))
    assert [grapheme_after(text, stop) for stop in stops[:-1]] == stops[1:]
    assert [grapheme_before(text, stop) for stop in stops[1:]] == stops[:-1]


@pytest.mark.parametrize("seed", range(40))
def test_lines_cover_the_text_and_fit(seed):
    chance = random.Random(seed)
    parts = ["a", "word", " ", " ", "  ", "\n", "ക്കെ", "ന്\u200d", "किताब", "x" * 30, "漢", "\x1b", "\t"]
    text, width = "".join(chance.choices(parts, k=chance.randint(0, 120))), chance.randint(8, 60)
    lines = list(lines_from(text, 0, width))
    assert "".join(text[line.start : line.end] for line in lines) == text
    for number, line in enumerate(lines):
        assert width_of(text[line.start : line.end]) + line.last <= width
        assert "\n" not in text[line.start : line.end][:-1]
        assert line_above(text, line.start, width, 2) == lines[max(0, number - 2)].start


def test_control_characters_and_joiners_are_not_shown():
    assert shown("a\x1b[2J\x9b\u202eb\u2028") == "a [2J  b"
    assert shown("അവന്\u200d വന്നു") == "അവൻ വന്നു"
