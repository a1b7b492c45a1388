import random

import pytest

from dictation.document.runs import machine_text_in
from dictation.protocol.events import Edit, Final, Notice, Scored
from dictation.protocol.operations import AddTerm, Correct, Play, Redo, Undo
from tests.dictation.journal.operator import BEAT, Operator


def test_final_is_as_heard_and_edits_follow(operator):
    assert operator.say("He is charged under section four ninety", "eight A full stop") == (
        "He is charged under Section 498A."
    )
    assert operator.of(Final)[1].text == " eight A full stop"
    assert {edit.cause for edit in operator.of(Edit)} == {"format", "command"}
    assert not operator.of(Scored)


def test_a_written_form_keeps_the_time_and_doubt_of_its_words(operator):
    operator.say("under section four ninety")
    operator.say("eight A", probability=0.3)
    word = operator.reopened().of(Final)[0].words[-1]
    assert (word.text, word.start, word.end, word.probability) == ("498A", 0.6, 1.8, 0.3)


def test_a_second_reading_is_doubtful_also_after_reopening(operator):
    operator.say("He paid rupees one lakh fifty", ".", "He ran, scratch that,", "He left", probability=0.99)
    assert operator.text == "He paid rupees one lakh fifty. He left"
    words = operator.reopened().of(Final)[0].words
    assert [word.text for word in words if word.doubtful] == ["rupees", "one", "lakh", "fifty"]


def test_an_edit_is_moved_past_what_crossed_it(operator):
    operator.say("The acused came home and he left the hose at once")
    first, second = operator.on("acused", "accused man"), operator.on("hose", "house")
    operator.say("comma with fifty thousand rupees")
    operator.apply(first)
    operator.apply(second)
    assert operator.text == "The accused man came home and he left the house at once, with Rs. 50,000/-"


def test_typing_at_the_end_keeps_its_order_and_stays_before_later_words(operator):
    operator.say("He saw the gate")
    keys = [Correct(revision=operator.revision, start=15, end=15, text=key) for key in "way"]
    operator.say("and left")
    for key in keys:
        operator.apply(key)
    assert operator.text == "He saw the gateway and left"


@pytest.mark.parametrize(("old", "new"), [("ran", "walked"), ("away.", "")])
def test_an_edit_of_text_that_went_meanwhile_is_refused(operator, old, new):
    operator.say("He came. He ran away.")
    late = operator.on(old, new, ref="mine")
    operator.say("scratch that")
    answer = operator.apply(late)
    assert (type(answer), answer.ref, operator.text) == (Notice, "mine", "He came.")


@pytest.mark.parametrize(("revision", "start", "end"), [(9, 0, 1), (1, 3, 99), (1, 4, 2), (0, 0, 1)])
def test_a_span_that_never_was_is_refused(operator, revision, start, end):
    operator.say("He came.")
    assert isinstance(operator.apply(Correct(revision=revision, start=start, end=end, text="x")), Notice)
    assert operator.text == "He came."


def test_a_correction_further_up_does_not_cut_the_number_being_spoken(operator):
    operator.say("The acused is charged under section four ninety")
    operator.correct("acused", "accused")
    assert operator.say("eight A") == "The accused is charged under Section 498A"


def test_the_formatter_leaves_a_corrected_number_alone(operator):
    operator.say("He paid fifty thousand")
    operator.correct(operator.text.removeprefix("He paid "), "15,000")
    assert operator.say("rupees to her") == "He paid 15,000 rupees to her"


def test_scratch_stops_at_a_correction(operator):
    operator.say("He came. The acused ran far away,")
    operator.correct("acused", "accused")
    assert operator.say("scratch that") == "He came. The accused"
    assert "kept" in operator.of(Notice)[0].message
    assert operator.say("sat down full stop") == "He came. The accused sat down."


@pytest.mark.parametrize(
    ("commits", "undone"),
    [
        (["He stopped full stop"], "He stopped full stop"),
        (["He came.", "He ran away.", "scratch that"], "He came. He ran away. scratch that"),
        (["He came. new paragraph", "She left."], "He came. new paragraph She left."),
        (["He came comma", "and sat"], "He came comma and sat"),
        (["It had stopped full stop", "by the gate"], "It had stopped full stop by the gate"),
        (["He came", ".", "New paragraph", ".", "he sat"], "He came. New paragraph. he sat"),
        (["He came. new line,", "₹ was the sign"], "He came. new line, ₹ was the sign"),
    ],
)
def test_a_voice_command_is_undone_and_redone(operator, commits, undone):
    obeyed = operator.say(*commits)
    assert obeyed != undone
    for _ in range(2):
        assert operator.apply(Undo()).cause == "operator"
        assert operator.text == undone
        assert operator.reopened().text == undone
        operator.apply(Redo())
        assert operator.text == obeyed


def test_a_command_is_undone_after_the_next_word_was_corrected(operator):
    operator.say("He came full stop")
    command = operator.revision
    operator.say("hee sat")
    operator.correct("Hee", "She")
    operator.apply(Undo(revision=command))
    assert operator.text == "He came full stop She sat"


@pytest.mark.parametrize(
    ("said", "written"),
    [("full stop", "He came."), ("comma", "He came,"), ("new paragraph", "He came\n\n")],
)
def test_a_late_mark_gives_way_to_a_spoken_one_even_across_a_restart(operator, said, written):
    operator.say("He came", said)
    assert operator.reopened().say(".") == operator.say(".") == written


@pytest.mark.parametrize(
    ("typed", "written"),
    [("He came?", "He came?"), ("He came.\n\n", "He came.\n\n"), ("", ""), ("He went", "He went.")],
)
def test_a_late_mark_gives_way_to_a_typed_one(operator, typed, written):
    operator.say("He came")
    operator.correct("He came", typed)
    assert operator.say(".") == written


def test_undo_goes_back_through_overlapping_edits_after_a_restart(operator):
    operator.say("The witness is Sri Lata of Kochi")
    operator.correct("Sri Lata", "Srilata")
    operator.correct("Srilata of", "Sreelatha from")
    operator.say("and she teaches")
    operator = operator.reopened()
    operator.apply(Undo())
    operator.apply(Undo())
    assert operator.text == "The witness is Sri Lata of Kochi and she teaches"
    assert "nothing to undo" in operator.apply(Undo()).message
    operator.apply(Redo())
    operator.correct("Kochi", "Cochin")
    assert "nothing to redo" in operator.apply(Redo()).message


def test_undo_can_name_an_earlier_change(operator):
    operator.say("One wrd and then more")
    edit = operator.correct("wrd", "word")
    operator.say("full stop")
    operator.apply(Undo(revision=edit.revision))
    assert operator.text == "One wrd and then more."


def test_a_number_cut_by_a_restart_is_written_whole(operator):
    operator.say("He is charged under section four ninety")
    assert operator.reopened().say("eight A") == "He is charged under Section 498A"


def test_words_keep_their_audio_when_their_sentence_is_retyped(operator):
    operator.say("The acused came to her hose today")
    operator.correct(operator.text, "The accused came to her house today")
    start = operator.text.index("her house")
    operation = Play(revision=operator.revision, start=start, end=start + 9)
    runs = [run for _, run in operator.session.spoken_in(operation)]
    assert (runs[0].start, runs[-1].end) == (4 * BEAT, 6 * BEAT)


def test_a_term_applies_from_when_it_is_added(operator):
    operator.say("I met shree lata at the school on that day.")
    assert (
        operator.apply(AddTerm(written="Sreelatha", spoken=("shree lata",))).terms[0].written == "Sreelatha"
    )
    assert operator.say("Then shree lata left.").endswith("Then Sreelatha left.")
    assert isinstance(operator.apply(AddTerm(written=" ")), Notice)


PHRASES = [
    *("the witness came", "He left.", "section three not two", "full stop", "comma", "scratch that"),
    *("new paragraph", "fifty thousand", "rupees", "P W one", "साक्षी ने कहा", "സാക്ഷി പറഞ്ഞു"),
]


@pytest.mark.parametrize("seed", range(12))
def test_whatever_happens_corrections_stand_and_the_journal_gives_the_same_document(seed):
    chance, operator, marks = random.Random(seed), Operator(), []
    for step in range(250):
        if chance.random() < 0.8:
            operator.say(chance.choice(PHRASES))
        else:
            free = [
                at
                for at in range(len(operator.text) + 1)
                if operator.text[:at].count("⟦") == operator.text[:at].count("⟧")
            ]
            at = chance.choice(free[-chance.choice((5, 40, 10_000)) :])
            marks.append(f"⟦{step} x⟧")
            operator.apply(Correct(revision=operator.revision, start=at, end=at, text=marks[-1]))
        assert all(mark in operator.text for mark in marks)
    assert operator.reopened().text == operator.text


@pytest.mark.parametrize("seed", range(12))
def test_any_edits_are_undone_and_redone_exactly(seed):
    chance, operator = random.Random(seed), Operator()
    texts = [operator.say(*["the witness came home.", "സാക്ഷി പറഞ്ഞു"] * 40)]
    while len(texts) < 60:
        start = chance.randrange(len(operator.text) + 1)
        end = min(len(operator.text), start + chance.choice((0, 0, 1, 7, 40, 400)))
        text = chance.choice(("", "s", " ", "\n\n", " a new word", "many words " * 50))
        if isinstance(
            operator.apply(Correct(revision=operator.revision, start=start, end=end, text=text)), Edit
        ):
            texts.append(operator.text)
    assert machine_text_in(run for _, run in operator.session.document.runs()) == texts[0]
    for text in reversed(texts[:-1]):
        operator.apply(Undo())
        assert operator.text == text
    operator = operator.reopened()
    for text in texts[1:]:
        operator.apply(Redo())
        assert operator.text == text
