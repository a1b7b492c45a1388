import pytest

from dictation.feedback.flags import flags_in
from tui.screen.state.buffer import Spans
from tui.screen.state.flags import next_stop, sentence_at, with_context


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
        while flag := next_stop(text, doubts, Spans(), "en", offset, forwards):
            found.append(flag[:2])
            offset = flag[forwards]
        assert found == (expected if forwards else expected[::-1])


@pytest.mark.parametrize("forwards", [True, False])
def test_neighbouring_doubtful_words_are_one_stop_but_a_sure_number_is_its_own(forwards):
    text = "He gave Rs. 500 Sri Lata took fifteen bags, bolts and nuts. Then left."
    doubts = Spans()
    words = ("Sri", "Lata", "fifteen", "bags", "bolts", "nuts", "Then")
    doubts.add([(text.index(word), text.index(word) + len(word)) for word in words])
    found, offset = [], 0 if forwards else len(text)
    while stop := next_stop(text, doubts, Spans(), "en", offset, forwards):
        found.append(text[stop.start : stop.end])
        offset = stop[forwards]
    assert found[:: 1 if forwards else -1] == ["Rs. 500", "Sri Lata", "fifteen bags", "bolts", "nuts", "Then"]


@pytest.mark.parametrize(
    ("word", "played"), [("gold", "me the gold chain that"), ("He", "He gave me"), ("day", "chain that day.")]
)
def test_a_word_is_played_with_its_neighbours_in_the_sentence(word, played):
    text = "I was there. He gave me the gold chain that day. Then he ran."
    start = text.index(word)
    assert text[slice(*with_context(text, start, start + len(word)))].strip() == played


@pytest.mark.parametrize(("near", "sentence"), [("000", 1), ("He", 0), ("ran", 2)])
def test_the_sentence_at_a_place(near, sentence):
    sentences = ["He came.", "He took Rs. 5,000/- on 19.02.2010 from her.", "Then he ran."]
    text = " ".join(sentences)
    assert text[slice(*sentence_at(text, text.index(near)))].strip() == sentences[sentence]
    assert text[slice(*sentence_at(text + "\n\n", len(text) + 2))].strip() == sentences[-1]


def test_opposites_are_marked_and_so_are_the_courts_own():
    text = "The firm is solvent, and the appeal is dismissed."
    marked = [text[flag.start : flag.end] for flag in flags_in(text, "en", ("solvent | bankrupt",))]
    assert marked == ["solvent", "dismissed"]
