from dictation.protocol.events import Edit, Final, TimedWord
from tui.screen.state.buffer import Buffer


def test_new_words_do_not_split_a_word_being_typed_and_the_cursor_then_follows_again():
    buffer = Buffer()
    buffer.add_final(Final("Mr."), now=0)
    buffer.type(3, 3, " Ra", now=10)
    buffer.add_final(Final(" said"), now=11)
    buffer.type(*buffer.selection, "man", now=12)
    assert buffer.text == "Mr. Raman said"
    buffer.add_final(Final(" so"), now=30)
    assert buffer.cursor == len(buffer.text)


def test_a_doubt_moves_with_its_word_until_the_word_is_corrected():
    buffer = Buffer()
    buffer.add_final(
        Final(
            "a goal chain.", (TimedWord("goal", 0, 1, 0.2, 2, True), TimedWord("chain.", 1, 2, 0.1, 7, True))
        ),
        0,
    )
    buffer.rewrite(Edit(0, 1, "The", "format"), 0)
    assert [buffer.text[a:b] for a, b in buffer.doubts.within(0, 99)] == ["goal", "chain"]
    buffer.type(6, 8, "ld", 0)
    assert [buffer.text[a:b] for a, b in buffer.doubts.within(0, 99)] == ["chain"]


def test_pasted_line_ends_and_control_characters_are_made_plain():
    buffer = Buffer()
    buffer.type(0, 0, "a\r\nb\rc\x1b[2J\x00", 0)
    assert buffer.text == "a\nb\nc [2J "
