from itertools import product

import pytest

from models.recogniser import Request, Word, text_of
from models.whisper.terms import term_index
from tests.dictation.speaking import between, demo_audio, whisper

FILLERS = tuple(
    map(
        "".join,
        product(
            ["Ka", "Ma", "Ra", "Su", "Vi"],
            "bdgklmnrst",
            "aiou",
            ["ppa", "nna", "thi", "sh", "vel", "ndra", "mma", "kar", "raj", "pur"],
        ),
    )
)
LISTED = ("Sreelatha", "Thankamani Amma", "Belagavi", "श्रीनिवास", *FILLERS[4:])


@pytest.mark.parametrize(
    ("heard", "term"),
    [
        ("Shri Lata", "Sreelatha"),
        ("Tanka Money", "Thankamani"),
        ("Bella Gavi", "Belagavi"),
        ("Srinivas", "श्रीनिवास"),
        ("wakaalath", "vakalat"),
        ("mahazah", "mahazar"),
    ],
)
def test_a_doubtful_word_finds_its_term_wherever_that_is_listed(heard, term):
    words = [Word(" to"), *(Word(f" {word}", probability=0.4) for word in heard.split()), Word(" then")]
    assert term in term_index(LISTED, True).sounding_like(words)


def test_sure_ordinary_words_find_nothing():
    assert (
        term_index(LISTED, True).sounding_like([Word(f" {w}") for w in ["the", "madam", "said", "so"]]) == []
    )


def test_a_listed_name_is_not_written_for_words_that_only_sound_like_it():
    terms = ("Witless", "Akyuse", "Manny Yeers", "Nown", *FILLERS)
    request = Request(audio=between(demo_audio(), 5.2, 8.8), language="en", terms=terms[:2000])
    assert text_of(whisper().transcribe(request)) == " The witness has known the accused for many years."
