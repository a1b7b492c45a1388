import pytest

from dictation.formatting import write
from tests.dictation.formatting.desk import CASES, Desk, words_of


@pytest.mark.parametrize(("language", "heard", "written"), CASES, ids=[case[1] for case in CASES])
def test_written_whole_and_word_by_word(bundled, language, heard, written):
    assert write(heard, bundled(language)) == written
    desk = Desk(bundled(language))
    for word in words_of(heard):
        desk.commit([word])
    assert desk.text == written


def test_written_text_is_left_as_it_is(bundled):
    for language, heard, written in CASES:
        if "undo that" not in heard.lower():  # That brings a command's words back.
            assert write(written, bundled(language)) == written


def test_a_language_with_no_data_is_left_as_heard(bundled):
    heard = "Section four full stop 150000 rupees"
    assert write(heard, bundled("fr")) == heard


@pytest.mark.parametrize(
    "heard", ["", "  ", " a  b\t", "9" * 5000 + " rupees", "section " + "9" * 5000, "\u200d ²"]
)
def test_odd_text_is_left_as_it_is(bundled, heard):
    assert write(heard, bundled()) == heard
