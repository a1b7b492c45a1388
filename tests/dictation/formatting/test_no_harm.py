"""Formatting loses no word and changes no value."""

import random
from collections import Counter
from decimal import Decimal

import pytest
import regex

from dictation.formatting import write
from scribe_live.language.registry import load_language
from scribe_live.numbers.lexicon import lexicon
from tests.support import SPEECH

JUDGMENTS = SPEECH.parent / "court-text" / "supreme-court"
MONTHS = {name: at for at, names in enumerate(load_language("en").forms.months, 1) for name in names.split()}
SCALES = {"thousand": 1000, "lakh": 10**5, "lac": 10**5, "million": 10**6, "crore": 10**7}
# What the written forms stand for. Single letters are those of abbreviations.
ABBREVIATED = regex.compile(
    "of|the|day|st|nd|rd|th|no|number|sec|section|sub|clause|rs|rupees|ex|exh|ext|exts|exs|exhibits?|per|cent|percent"
    "|[ap]m|[cpd]?ws?|m?os?|crpc|cr|pc|versus|hon|ble|honourable|."
)
NAMES = {
    int(value): names.split()[0] for value, names in lexicon("en").data.values.items() if value.isdigit()
}


def either_spelling(word):
    for british, american in [
        ("our", "or"),
        ("is", "iz"),
        ("ys", "yz"),
        ("ence", "ense"),
        ("ll", "l"),
        ("ae", "e"),
        ("re", "er"),
    ]:
        word = word.replace(british, american)
    return word


def content(text):
    """The values and the other words of a text in figures, found with no help from the formatter."""
    text = regex.sub(r"(?<=\d),(?=(\d\d,)*\d{3}\b)", "", text.lower())
    text = regex.sub(
        rf"(\d+(?:\.\d+)?) ?({'|'.join(SCALES)})s?\b",
        lambda it: str(int(Decimal(it[1]) * SCALES[it[2]])),
        text,
    )
    words = (str(MONTHS.get(word, word)) for word in regex.findall(r"\d+|\p{L}+", text))
    return Counter(
        int(word) if word.isdigit() else either_spelling(word)
        for word in words
        if word.isdigit() or not ABBREVIATED.fullmatch(word)
    )


@pytest.mark.skipif(not JUDGMENTS.is_dir(), reason="the judgments in ../shared are absent")
def test_real_judgments(bundled):
    for path in sorted(JUDGMENTS.glob("*.txt")):
        for line in path.read_text("utf-8").splitlines():
            if (written := write(line, bundled())) != line:
                assert content(written) == content(line), written


def in_words(value):
    for size, name in ((10**7, "crore"), (10**5, "lakh"), (1000, "thousand"), (100, "hundred")):
        if value >= size:
            return (
                f"{in_words(value // size)} {name} {in_words(value % size) if value % size else ''}".strip()
            )
    if value < 20:
        return NAMES[value]
    return NAMES[value - value % 10] + f" {NAMES[value % 10]}" * bool(value % 10)


def in_pairs(value):
    high, low = divmod(value, 100)
    return f"{in_words(high)} {'oh ' * (low < 10)}{in_words(low)}" if high and low else in_words(value)


@pytest.mark.parametrize(
    ("sentence", "ways", "limits"),
    [
        ("He paid rupees {} in cash.", [in_words], [(1, 10**8)]),
        ("He paid {} rupees to PW {}.", [in_words], [(1, 10**6), (1, 40)]),
        ("It is under Section {} read with Section {} IPC.", [in_words, in_pairs], [(1, 600), (1, 600)]),
        ("Sections {}, {} and {} apply.", [in_words, in_pairs], [(11, 600)] * 3),
        ("OS number {} of {} is closed.", [in_words, in_pairs], [(1, 9999), (1950, 2035)]),
        ("Call on {} {} {}.", [in_pairs], [(1, 28), (1, 12), (1990, 2035)]),
        ("See {} {} SCC {}.", [in_pairs], [(1970, 2035), (1, 15), (1, 999)]),
        ("He came at {} {} p.m. with Exhibit P {}.", [in_words], [(1, 12), (10, 59), (1, 99)]),
    ],
)
def test_spoken_values_come_out_whole_or_stay_in_words(bundled, sentence, ways, limits):
    rng, converted = random.Random(1), 0
    for _ in range(60):
        values = [rng.randint(*limit) for limit in limits]
        written = write(sentence.format(*(rng.choice(ways)(value) for value in values)), bundled())
        if figures := regex.findall(r"\d+", regex.sub(r"(?<=\d),(?=\d)", "", written)):
            assert list(map(int, figures)) == values, written
            converted += 1
    assert converted >= 50
