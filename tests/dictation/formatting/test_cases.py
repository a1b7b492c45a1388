import pytest

from dictation.formatting import write
from tests.dictation.formatting.support import CASES, Dictated, words_of


@pytest.mark.parametrize(("language", "raw", "written"), CASES, ids=[case[1] for case in CASES])
def test_written_whole_and_word_by_word(bundled, language, raw, written):
    assert write(raw, bundled(language)) == written
    dictated = Dictated(bundled(language))
    for word in words_of(raw):
        dictated.commit([word])
    assert dictated.text == written


def test_written_text_is_left_as_it_is(bundled):
    for language, raw, written in CASES:
        if "undo that" not in raw.lower():  # That brings a command's words back.
            assert write(written, bundled(language)) == written


def test_a_language_with_no_data_is_left_as_heard(bundled):
    raw = "Section four full stop 150000 rupees"
    assert write(raw, bundled("fr")) == raw


@pytest.mark.parametrize(
    "raw", ["", "  ", " a  b\t", "9" * 5000 + " rupees", "section " + "9" * 5000, "\u200d ²"]
)
def test_odd_text_is_left_as_it_is(bundled, raw):
    assert write(raw, bundled()) == raw
