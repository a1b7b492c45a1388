import pytest

from models.languages import code_of
from models.recogniser import Request, Word
from models.store.cache import prepare
from models.whisper import hallucination
from models.whisper.tokens import Tokens
from scribe_live import ScribeError


@pytest.fixture(scope="module")
def tokens():
    return Tokens(prepare("tiny").folder)


@pytest.mark.parametrize(
    ("text", "suspect"),
    [
        ("He left the house. He left the house.", True),
        ("the the the", True),
        ("It was stated that he came late, it was stated", True),
        ("नहींनहींनहींनहींनहींनहीं", True),
        ("He said that that was so.", False),
        ("He paid 10000000 rupees.", False),
        ("", False),
    ],
)
def test_repeats(text, suspect):
    assert hallucination.repeats(text) == suspect


@pytest.mark.parametrize(
    ("text", "language", "wrong"),
    [
        ("Main abhiyukt ko jaanta hoon", "hi", True),
        ("मैंने High Court में anticipatory bail माँगी", "hi", False),
        ("Indian Penal Code", "ml", False),
        ("I know the accused well", "en", False),
    ],
)
def test_romanised_speech_is_told_from_english_terms(text, language, wrong):
    assert hallucination.is_romanised(text, language) == wrong


@pytest.mark.parametrize(
    ("language", "text", "possible"),
    [
        ("en", ' Section 13(1)(d), u/s 302; "Rs. 500/-": café, ₹5, £8', True),
        ("en", " मैं जानता हूँ", False),
        ("en", " [Music]", False),
        ("hi", " मैं High Court गया। ज़मानत", True),
        ("hi", " میں جانتا ہوں", False),
        ("ml", " എനിക്ക് പ്രതിയെ അറിയാം, അയാൾ PW1 ആണ്.", True),
        ("ml", " मैं जानता हूँ", False),
        ("kn", " ನನಗೆ ಆರೋಪಿ ಗೊತ್ತು.", True),
        ("kn", " నాకు తెలుసు", False),
    ],
)
def test_only_the_languages_own_script_and_latin_can_be_written(tokens, language, text, possible):
    assert set(tokens.encode(text)).isdisjoint(tokens.banned(language)) == possible


def test_a_letter_split_across_tokens_is_never_a_replacement_character(tokens):
    text = " എനിക്ക് പ്രതിയെ അറിയാം"
    ids = tokens.encode(text)
    assert all(text.startswith(tokens.decode(ids[:count])) for count in range(len(ids)))
    assert [tokens.decode(ids[span.start : span.stop]) for span in tokens.word_spans(ids)] == [
        f" {word}" for word in text.split()
    ]


def test_the_prompt_cannot_overflow_or_carry_a_control_token(tokens):
    request = Request(audio=None, language="ml", context=" അറിയാം" * 900, terms=("<|endoftext|>",) * 900)
    preface = tokens.preface(request)
    assert len(preface) < 150
    assert max(preface[1:]) < tokens.end


def test_a_language_is_taken_as_users_write_it():
    assert {code_of(typed) for typed in ("hi", "HI", "hi-IN", "hi_IN", " Hindi")} == {"hi"}
    with pytest.raises(ScribeError, match="en, hi, kn, ml"):
        code_of("klingon")


@pytest.mark.parametrize(
    ("known", "timed", "kept"),
    [
        ("", "zero:0.3 zero:0 zero:0.3 four:0.3", "zero zero four"),
        ("", "zero:0.3 zero:0.2 zero:0.3", "zero zero zero"),
        ("", "I:0.2 saw:0 it:0 I:0.02 saw:0.3 it:0.2", "I saw it"),
        (" he paid", "paid:0 it:0.2", "it"),
        ("", "in:0.2 a:0 house:0.3", "in a house"),
    ],
)
def test_a_repeat_that_takes_no_time_was_not_said(known, timed, kept):
    words, at = [], 0
    for text, seconds in (each.split(":") for each in timed.split()):
        words.append(Word(f" {text}", at, at := at + round(float(seconds) * 16000)))
    assert [word.text.strip() for word in hallucination.without_unsaid_repeats(words, known)] == kept.split()
