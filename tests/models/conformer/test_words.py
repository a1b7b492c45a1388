"""Tokens to words, with tones for speech, so that the true edges are known."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.conformer.words import Token, words_of
from models.recogniser import SAMPLE_RATE, text_of, to_samples, to_seconds


def tones(*spans, seconds=4, noise=0.001):
    audio = np.random.default_rng(0).normal(0, noise, to_samples(seconds))
    for start, end in spans:
        at = np.arange(to_samples(start), to_samples(end))
        audio[at] += 0.3 * np.sin(2 * np.pi * 200 * at / SAMPLE_RATE)
    return audio.astype(np.float32)


def written(pieces):
    tokens = [Token(piece, 640 * at, 0.9) for at, piece in enumerate(pieces.replace("▁", " ").split("|"))]
    return words_of(tokens, tones((0, 4)))


def times(audio, *tokens):
    words = words_of([Token(text, to_samples(at), 1) for text, at in tokens], audio)
    return [to_seconds(edge) for word in words for edge in (word.start, word.end)]


@pytest.mark.parametrize(
    ("pieces", "words"),
    [
        ("▁ക|ണ്|ടു|.|▁|അവ|ൻ", ["കണ്ടു.", "അവൻ"]),
        ("ക|ണ്ടു", ["കണ്ടു"]),
        ("▁ശരി|▁|?|▁ಹೌದು|▁,|▁नहीं|▁।", ["ശരി?", "ಹೌದು,", "नहीं।"]),
        ("▁|1|,|2|5|,|0|0|0|▁₹|5|▁|.|5|▁%", ["1,25,000", "₹5", ".5%"]),
        ("▁(|എ|)|▁-|▁ബി", ["(എ)", "-", "ബി"]),
        ("▁അവ|ന്|\u200d|▁ಸೆಕ್ಷನ್|\u200c|ನ", ["അവന്\u200d", "ಸೆಕ್ಷನ್\u200cನ"]),
        ("▁അവന്|▁\u200d|▁പ്രത|▁|ി|യെ", ["അവന്\u200d", "പ്രതിയെ"]),
        ("▁ക|\u0d47|\u0d3e|ടതി|▁ಕ|\u0cc6|\u0cc2|\u0cd5", ["ക\u0d4bടതി", "ಕ\u0ccb"]),
        (".|▁ശരി|▁", ["ശരി"]),
        ("▁|.", []),
    ],
)
def test_pieces_join_into_words(pieces, words):
    assert [(word.text, word.probability) for word in written(pieces)] == [(f" {w}", 0.9) for w in words]


@pytest.mark.parametrize(
    ("pieces", "text"), [("▁ക|<unk>|ടു", " കടു"), ("▁|<unk>|.", " ⁇."), ("ി|യെ", " യെ"), ("▁ി", " ⁇")]
)
def test_a_word_with_a_part_that_cannot_be_written_is_doubtful(pieces, text):
    assert [(word.text, word.probability) for word in written(pieces)] == [(text, 0)]


def test_a_word_is_as_probable_as_its_least_probable_letters_whatever_its_mark():
    tokens = [Token(" ", 0, 0.1), Token("ക", 640, 0.9), Token("ണ്ടു", 1280, 0.6), Token(".", 1920, 0.2)]
    assert [word.probability for word in words_of(tokens, tones((0, 1)))] == [0.6]


@pytest.mark.parametrize("noise", [0, 0.001, 0.03])
def test_words_beside_a_pause_take_their_edges_from_it_wherever_marks_and_spaces_fall(noise):
    audio = tones((0.5, 1.2), (2.0, 2.6), noise=noise)
    found = times(audio, (" a", 0.68), ("b", 0.8), (".", 1.8), (" ", 1.84), ("c", 2.2))
    assert found == pytest.approx([0.5, 1.2, 2.0, 2.6], abs=0.02)


def test_words_with_no_pause_part_at_the_quietest_place_before_the_second_is_written():
    found = times(tones((0.5, 1.2), (1.24, 2.0)), (" a", 0.6), ("b", 0.9), (" c", 1.4), ("d", 1.7))
    assert found == pytest.approx([0.5, 1.22, 1.22, 2.0], abs=0.02)


def test_the_silence_in_a_doubled_consonant_does_not_end_a_word():
    audio = tones((0.5, 0.8), (0.95, 1.1))
    assert times(audio, (" ka", 0.6), ("ttu", 0.76))[1] == pytest.approx(1.1, abs=0.02)


@pytest.mark.parametrize("following", [[], [(" b", 3.2)]])
def test_a_word_does_not_hide_speech_that_gave_no_tokens(following):
    assert times(tones((0.5, 3.5)), (" a", 0.6), *following)[1] == 1.2


def test_a_numeral_lasts_while_it_is_being_said():
    assert times(tones((0.5, 2)), *((digit, 0.6) for digit in " 100000"))[1] == pytest.approx(2, abs=0.02)


PIECES = st.sampled_from([" ", " ക", "ടു", "ി", " ി", "\u200d", ".", " ,", "7", "<unk>", " ("])


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(st.tuples(PIECES, st.integers(0, 50)), max_size=20))
def test_words_are_in_order_inside_the_audio_and_lose_no_letter(drawn):
    audio = tones((0.2, 0.7), (1.1, 1.9), seconds=2)
    frames = sorted(frame for _, frame in drawn)
    words = words_of([Token(piece, 640 * at, 1) for (piece, _), at in zip(drawn, frames, strict=True)], audio)
    edges = [0, *(edge for word in words for edge in (word.start, word.end)), len(audio)]
    assert edges == sorted(edges)
    assert all(word.spaced and word.text.strip() and " " not in word.text[1:] for word in words)
    for letter in "കട7":
        assert text_of(words).count(letter) == "".join(piece for piece, _ in drawn).count(letter)
