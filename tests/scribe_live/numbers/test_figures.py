"""The scorer, the critical errors and the judge read number words alike."""

import pytest

from scribe_live import score
from scribe_live.meaning import Pair, RuleJudge

# In words, in figures, and another value in figures.
CASES = [
    ("half past six", "6:30", "6:15"),
    ("quarter to five", "4:45", "5:15"),
    ("twenty minutes past nine", "9:20", "9:40"),
    ("ten thirty", "10:30", "10:13"),
    ("ten oh five", "10:05", "10:50"),
    ("twelve five twenty twenty", "12/5/2020", "12/5/2021"),
    ("five dollars", "$5", "$50"),
    ("five to ten", "5-10", "5-12"),
    ("two thirds", "2/3", "1/3"),
    ("minus five", "-5", "-6"),
    ("one lakh, fifty thousand", "1,50,000", "1,05,000"),
    ("twenty first", "21st", "23rd"),
    ("साढ़े दस बजे", "10:30 बजे", "11:30 बजे"),
    ("दस बजकर बीस मिनट", "10:20", "10:25"),
    ("पंद्रह बटा बीस", "15/20", "15/21"),
]


def intent(reference, hypothesis):
    return next(RuleJudge().judge([Pair(reference, hypothesis)])).intent


@pytest.mark.parametrize(("words", "figures", "other"), CASES)
def test_one_reading_of_number_words(words, figures, other):
    language = "en" if words.isascii() else "hi"
    words, figures, other = (
        f"It was {each} then." if language == "en" else f"तब {each} था।" for each in (words, figures, other)
    )
    assert score(words, figures).wer_s == 0
    retyped = score(figures, words)
    assert retyped.wer_s > 0 and not retyped.critical
    assert intent(words, figures) == intent(figures, words) == 1
    assert score(words, other).critical and score(other, words).critical
    assert intent(words, other) != 1


@pytest.mark.parametrize(
    ("words", "figures"),
    [
        ("two three days", "23 days"),
        ("no one came", "no 1 came"),
        ("twenty, five men", "25 men"),
        ("one by one", "1/1"),
        ("one to one", "1-1"),
    ],
)
def test_what_is_not_that_value_is_not_forgiven(words, figures):
    assert score(words, figures).wer_s > 0
