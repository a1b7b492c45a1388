"""The compiled, banded search against a plain one that tries everything."""

import random
from functools import partial
from itertools import pairwise

import jiwer
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from scribe_live import ScribeError, score, tokenize
from scribe_live.alignment import band
from scribe_live.alignment.sandhi import find_joins
from scribe_live.alignment.search import align

WORDS = "the a court courts held , . 12 13 PW1 PW2 hawk eagle hawk-eagle "
WORDS += "അത് എനിക്ക് അറിയാം അതെനിക്ക് അതെനിക്കറിയാം"
JOINS = partial(find_joins, language="ml")


def step_scores(reference, hypothesis):
    """A function from a cell and a step that ends there to the step's score, by the published table."""
    merges, splits = (
        {(join.end, join.length, join.key): join.reward for join in JOINS(*sides)}
        for sides in ((reference, hypothesis), (hypothesis, reference))
    )

    def step_score(i, j, taken, heard):
        if not taken or not heard:
            token = reference[i - 1] if taken else hypothesis[j - 1]
            return -1.2 if token.category == "punctuation" else -2.5
        said, other = reference[i - 1], hypothesis[j - 1]
        if taken > 1:
            return merges.get((i, taken, other.key), -1e9)
        if heard > 1:
            return splits.get((j, heard, said.key), -1e9)
        if said.key == other.key:
            return 4
        return (
            -3 if said.category != other.category else -1.5 - 0.2 * Levenshtein.distance(said.key, other.key)
        )

    return step_score


def plain_best(reference, hypothesis):
    step_score = step_scores(reference, hypothesis)
    steps = [(0, 1), (1, 0), (1, 1), (1, 2), (2, 1), (1, 3), (3, 1), (1, 4), (4, 1)]
    best = {}
    for i in range(len(reference) + 1):
        for j in range(len(hypothesis) + 1):
            best[i, j] = max(
                (best[i - a, j - b] + step_score(i, j, a, b) for a, b in steps if a <= i and b <= j),
                default=0,
            )
    return best[i, j]


def fast_best(reference, hypothesis):
    step_score = step_scores(reference, hypothesis)
    i = j = total = 0
    for piece in align(reference, hypothesis, JOINS):
        for taken, heard in piece.steps:
            i, j = i + taken, j + heard
            total += step_score(i, j, taken, heard)
    assert (i, j) == (len(reference), len(hypothesis))
    return total


texts = st.lists(st.sampled_from(WORDS.split()), max_size=14).map(" ".join).map(tokenize)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(texts, texts)
def test_the_kernel_finds_the_best_path(reference, hypothesis):
    assert fast_best(reference, hypothesis) == pytest.approx(plain_best(reference, hypothesis))


def noisy_pair(rng, length, rate):
    lexicon = WORDS.split() + ["".join(rng.choices("abcdefg", k=5)) for _ in range(60)]
    said = rng.choices(lexicon, k=length)
    heard = [
        each
        for word in said
        for each in ([word] if rng.random() > rate else rng.choices(lexicon, k=rng.randrange(3)))
    ]
    return said, heard


@pytest.mark.parametrize(("seed", "rate", "gap"), [(0, 0.15, 0), (1, 0.5, 0), (2, 0.2, 40), (3, 1, 0)])
def test_the_band_loses_nothing(seed, rate, gap):
    said, heard = noisy_pair(random.Random(seed), 240, rate)
    del heard[100 : 100 + gap]
    reference, hypothesis = tokenize(" ".join(said)), tokenize(" ".join(heard))
    assert fast_best(reference, hypothesis) == pytest.approx(plain_best(reference, hypothesis))


@pytest.mark.parametrize("shape", ["plain", "periodic", "lost passage", "added passage"])
def test_cutting_a_long_pair_into_pieces_loses_nothing(shape, monkeypatch):
    said, heard = noisy_pair(random.Random(5), 300 if shape == "periodic" else 5000, 0.15)
    if shape == "periodic":
        said, heard = said * 16, heard * 16
    elif shape != "plain":
        (heard if shape == "lost passage" else said)[900:2600] = []
    reference, hypothesis = tokenize(" ".join(said)), tokenize(" ".join(heard))
    in_pieces = fast_best(reference, hypothesis)
    monkeypatch.setattr("scribe_live.alignment.search._SMALL", 10**9)
    assert in_pieces == pytest.approx(fast_best(reference, hypothesis), rel=0.002)


def test_long_unrelated_texts_are_refused(monkeypatch):
    monkeypatch.setattr(band, "_WIDEST_WINDOW", 4000)
    with pytest.raises(ScribeError, match="little in common"):
        score("one two three " * 2000, "four five " * 3000)


@pytest.mark.parametrize("length", [30, 9000])
def test_the_plain_rates_are_jiwers(length):
    reference, hypothesis = map(" ".join, noisy_pair(random.Random(1), length, 0.15))
    result = score(reference, hypothesis)
    expected = jiwer.wer(reference, hypothesis), jiwer.cer(reference, hypothesis)
    assert (result.wer, result.cer) == pytest.approx(expected, rel=0 if length < 100 else 0.002)


PIECES = [
    *WORDS.split(),
    "Rs.",
    "/-",
    "u/s",
    "Section",
    "No.",
    "Ex.",
    "P",
    "p.m.",
    "May",
    "5",
    "०७",
    "1,000",
    "lakh",
]
PIECES += [
    " ",
    " ",
    " ",
    "\n",
    "-",
    "(",
    ")",
    "A",
    "\u200d",
    "്",
    "न",
    "’",
    "%",
    "½",
    "not",
    "point",
    "\x00",
    "😀",
    "İ",
]
# A jumble of Latin-1 signs would rightly be refused as a legacy font.
letters = st.characters(exclude_characters=[chr(code) for code in range(0xA1, 0x100)])
jumbles = st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text(letters, max_size=20)


@settings(max_examples=500, derandomize=True, deadline=None)
@given(jumbles, jumbles)
def test_any_text_is_tokenised_in_order_and_scored(text, other):
    tokens = tokenize(text)
    assert all(token.text == text[token.start : token.end] and token.key for token in tokens)
    assert all(one.end <= following.start for one, following in pairwise(tokens))
    assert [char for token in tokens for char in token.text if char.isalnum()] == list(
        filter(str.isalnum, text)
    )
    if tokens:
        assert score(text, text).wer_s == 0
        assert score(text, other).wer_s >= 0
