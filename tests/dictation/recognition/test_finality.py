import pytest

from dictation.recognition.finality import before_open_number, final_by_evidence
from models.recogniser import Word, to_samples


def words(text):
    """Each word lasts 0.3 s. One with ~ is fairly probable, and one with ? is doubtful."""
    probabilities = {"~": 0.7, "?": 0.2}
    return [
        Word(
            " " * (word != ",") + word.rstrip("~?"),
            0,
            to_samples(0.3 * at),
            probabilities.get(word[-1], 0.99),
        )
        for at, word in enumerate(text.split(), 1)
    ]


@pytest.mark.parametrize(
    ("text", "earlier", "at_pause", "final"),
    [
        ("he is a mine", "", False, 3),
        ("he is a minor", "", True, 4),
        (", he", "", False, 0),
        (", he is", "", False, 2),
        ("in capable?", "", False, 0),
        ("the counsel~ said that", "", False, 1),
        ("the counsel~ said that", "the council", False, 1),
        ("the counsel~ said that", "the counsel", False, 3),
        ("the counsel? said that", "the counsel", False, 1),
        ("the counsel? said that it was not so then", "", False, 8),
    ],
)
def test_a_word_is_final_on_evidence(text, earlier, at_pause, final):
    assert final_by_evidence(words(text), words(earlier), words(text)[-1].end, at_pause) == final


@pytest.mark.parametrize(
    ("text", "before"),
    [
        ("in nineteen ninety", 1),
        ("Section three not", 1),
        ("paid two hundred and", 1),
        ("paid 2,500", 1),
        (", two lakh", 0),
        ("paid two lakh rupees", 4),
        ("he did not", 3),
    ],
)
def test_a_number_waits_for_something_that_is_no_number(text, before):
    assert before_open_number(words(text), "en") == before
