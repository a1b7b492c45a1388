import random

import pytest

from dictation.protocol.events import Edit, Final, TimedWord
from server.client.replica import Change, Replica
from tui.screen.state.buffer import Buffer


def holding(text):
    replica = Replica()
    replica.receive(Change(0, 0, text))
    return replica


def test_typing_at_the_end_stays_before_words_that_cross_it():
    replica = holding("Mr.")
    replica.type(Change(3, 3, " Raman"))
    replica.receive(Change(3, 3, " said"))
    assert replica.text == "Mr. Raman said"
    assert replica.owed() == Change(3, 3, " Raman")


def test_a_rewrite_before_the_typing_moves_it():
    replica = holding("section four was red")
    replica.type(Change(17, 20, "cited"))
    replica.receive(Change(0, 12, "Section 4"))
    assert replica.text == replica.owed().apply(replica.confirmed) == "Section 4 was cited"


def test_a_rewrite_across_the_typing_loses_neither_it_nor_a_word():
    replica = holding("four")
    replica.type(Change(0, 4, "five"))
    replica.receive(Change(4, 4, " ninety"))
    replica.receive(Change(0, 11, "490"))
    assert replica.text == replica.owed().apply(replica.confirmed) == "five ninety"


def test_what_is_owed_is_whole_graphemes():
    replica = holding("उसका घर")
    replica.type(Change(0, 4, "उसकी"))
    assert replica.owed() == Change(2, 4, "की")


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
        elif owed := replica.owed():
            replica.confirm(owed)
    while owed := replica.owed():
        replica.confirm(owed)
    assert replica.confirmed == replica.text
    assert set(replica.text) >= (typed | heard) - erased - rewritten
    assert not set(replica.text) & erased
    assert len(set(replica.text)) == len(replica.text)


def test_new_words_do_not_split_a_word_being_typed_and_the_cursor_then_follows_again():
    page = Buffer()
    page.add_final(Final("Mr."), now=0)
    page.type(3, 3, " Ra", now=10)
    page.add_final(Final(" said"), now=11)
    page.type(*page.selection, "man", now=12)
    assert page.text == "Mr. Raman said"
    page.add_final(Final(" so"), now=30)
    assert page.cursor == len(page.text)


def test_a_doubt_moves_with_its_word_until_the_word_is_corrected():
    page = Buffer()
    page.add_final(
        Final("a goal chain.", (TimedWord("goal", 0, 1, 0.2, 2), TimedWord("chain.", 1, 2, 0.1, 7))), 0
    )
    page.rewrite(Edit(0, 1, "The", "format"), 0)
    assert [page.text[a:b] for a, b in page.doubts.within(0, 99)] == ["goal", "chain"]
    page.type(6, 8, "ld", 0)
    assert [page.text[a:b] for a, b in page.doubts.within(0, 99)] == ["chain"]


def test_pasted_line_ends_and_control_characters_are_made_plain():
    page = Buffer()
    page.type(0, 0, "a\r\nb\rc\x1b[2J\x00", 0)
    assert page.text == "a\nb\nc [2J "
