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
from tui.screen.state.buffer import Spans
from tui.screen.state.flags import flags_in, next_flag, sentence_at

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


@pytest.mark.parametrize(
    ("language", "text", "marked"),
    [
        (
            "en",
            "He didn't pay Rs. 5,000/- to PW1 for twenty five days.",
            "didn't|Rs. 5,000/-|PW1|twenty five",
        ),
        ("hi", "उसने पचास रुपये नहीं दिए", "पचास|नहीं"),
        ("ml", "അവൻ രണ്ട് ദിവസം വന്നില്ല", "രണ്ട്|വന്നില്ല"),
    ],
)
def test_numbers_and_negations_are_flagged(language, text, marked):
    assert "|".join(text[flag.start : flag.end] for flag in flags_in(text, language)) == marked


def test_stepping_finds_every_flag_once_in_each_direction():
    text = "".join(f"{'and so on ' * (step * 7)}not the Rs. {step},000/- sum. " for step in range(1, 15))
    doubts = Spans()
    doubts.add([(4, 6)])
    expected = [(4, 6), *(flag[:2] for flag in flags_in(text, "en"))]
    for forwards in (True, False):
        found, offset = [], 0 if forwards else len(text)
        while flag := next_flag(text, doubts, "en", offset, forwards):
            found.append(flag[:2])
            offset = flag[forwards]
        assert found == (expected if forwards else expected[::-1])


@pytest.mark.parametrize(("near", "sentence"), [("000", 1), ("He", 0), ("ran", 2)])
def test_the_sentence_at_a_place(near, sentence):
    sentences = ["He came.", "He took Rs. 5,000/- on 19.02.2010 from her.", "Then he ran."]
    text = " ".join(sentences)
    assert text[slice(*sentence_at(text, text.index(near)))].strip() == sentences[sentence]
    assert text[slice(*sentence_at(text + "\n\n", len(text) + 2))].strip() == sentences[-1]
