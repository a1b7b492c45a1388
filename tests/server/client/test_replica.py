import random

import pytest

from server.client.replica import Change, Replica


def holding(text):
    replica = Replica()
    replica.receive(Change(0, 0, text))
    return replica


def test_typing_at_the_end_stays_before_words_that_cross_it():
    replica = holding("Mr.")
    replica.type(Change(3, 3, " Raman"))
    replica.receive(Change(3, 3, " said"))
    assert replica.text == "Mr. Raman said"
    assert replica.pending() == Change(3, 3, " Raman")


def test_a_rewrite_before_the_typing_moves_it():
    replica = holding("section four was red")
    replica.type(Change(17, 20, "cited"))
    replica.receive(Change(0, 12, "Section 4"))
    assert replica.text == replica.pending().apply(replica.confirmed) == "Section 4 was cited"


def test_a_rewrite_across_the_typing_loses_neither_it_nor_a_word():
    replica = holding("four")
    replica.type(Change(0, 4, "five"))
    replica.receive(Change(4, 4, " ninety"))
    replica.receive(Change(0, 11, "490"))
    assert replica.text == replica.pending().apply(replica.confirmed) == "five ninety"


def test_what_is_owed_is_whole_graphemes():
    replica = holding("उसका घर")
    replica.type(Change(0, 4, "उसकी"))
    assert replica.pending() == Change(2, 4, "की")


@pytest.mark.parametrize("seed", range(200))
def test_whatever_crosses_nothing_is_lost_and_both_sides_agree(seed):
    chance, replica = random.Random(seed), Replica()
    letters = map(chr, range(0x4E00, 0x9000))
    typed, heard, erased, rewritten = set(), set(), set(), set()
    for _ in range(60):
        step, new = chance.choice(["type", "hear", "rewrite", "answer"]), next(letters) + next(letters)
        text = replica.text if step == "type" else replica.confirmed
        start = chance.randint(0, len(text))
        end = min(len(text), start + chance.randint(0, 3))
        if step == "type":
            typed |= set(new)
            erased |= set(text[start:end])
            replica.type(Change(start, end, new))
        elif step == "hear":
            heard |= set(new)
            replica.receive(Change(len(text), len(text), new))
        elif step == "rewrite" and not typed & set(text[start:end]):
            rewritten |= set(text[start:end])
            replica.receive(Change(start, end, new))
        elif pending := replica.pending():
            replica.confirm(pending)
    while pending := replica.pending():
        replica.confirm(pending)
    assert replica.confirmed == replica.text
    assert set(replica.text) >= (typed | heard) - erased - rewritten
    assert not set(replica.text) & erased
    assert len(set(replica.text)) == len(replica.text)
