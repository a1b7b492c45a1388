import random
from io import BytesIO
from zipfile import ZipFile

import msgspec
import pytest

from dictation.document.entries import Changed, Entry
from dictation.document.gaps import gaps_in
from dictation.document.revisions import Revisions
from dictation.export import FORMATS, Transcript
from dictation.formatting import Formatter
from dictation.protocol.events import Corrections, Done, Edit, Final, Gap, Notice
from dictation.protocol.operations import Correct, Play, Undo
from dictation.session.replay import replay
from models.recogniser import to_samples
from tests.support import run

NOTE = "[not transcribed 0:00–0:03]"
GAP = Gap(0.6, 2.6, "no_words", NOTE)


@pytest.fixture
def gapped(operator):
    operator.say("He paid")
    operator.mumble()
    operator.say("and left")
    return operator


def open_gaps(operator):
    return operator.reopened().of(Gap)


def test_a_gap_is_an_event_and_a_note_but_never_a_final(gapped):
    gapped.take(*gapped.session.finish())
    assert gapped.of(Done) == [Done(f"He paid {NOTE} and left")]
    assert "".join(final.text for final in gapped.of(Final)) == "He paid and left"
    assert gapped.of(Gap) == open_gaps(gapped) == [GAP]
    assert [GAP in replay(gapped.entries, since, None)[0] for since in (1, 2)] == [True, False]


def test_a_note_names_its_reason_and_time(operator):
    assert operator.mumble(3725, "other_language") == "[another language 0:00–1:02:05]"


def test_a_gap_plays_its_speech(gapped):
    at = gapped.text.index(NOTE)
    ((_, run),) = gapped.session.spoken_in(Play(revision=gapped.revision, start=at, end=at + len(NOTE)))
    span = run.start, run.end
    assert span == (to_samples(0.6), to_samples(2.6))


@pytest.mark.parametrize("reopens", [False, True])
@pytest.mark.parametrize("after", ["thousand rupees", "scratch that", "delete last word", "undo that"])
def test_no_number_or_command_reaches_across_a_gap(operator, after, reopens):
    operator.say("paid fifty")
    before = operator.mumble()
    operator = operator.reopened() if reopens else operator
    assert operator.say(after).startswith(before)
    assert open_gaps(operator) == [GAP]


@pytest.mark.parametrize("typed", ["nothing at all", "[inaudible]", ""])
def test_replacing_the_note_closes_the_gap_and_undo_opens_it(gapped, typed):
    gapped.correct(NOTE, typed)
    assert not open_gaps(gapped)
    gapped.apply(Undo())
    assert open_gaps(gapped) == [GAP]


def test_typing_around_the_note_leaves_the_gap_open(gapped):
    chance = random.Random(13)
    for _ in range(200):
        start = gapped.text.index(NOTE)
        at = chance.choice([start, start + len(NOTE)])
        erased = chance.randrange(2) if at == start > 0 else 0
        typed = chance.choice(["x", " ", ".", "\n", " so ", ""])
        gapped.apply(Correct(revision=gapped.revision, start=at - erased, end=at, text=typed))
        assert gaps_in([each for _, each in gapped.session.document.runs()]) == [GAP]
    assert open_gaps(gapped) == [GAP]


def test_checking_the_text_neither_closes_a_gap_nor_scores_its_note(gapped):
    gapped.review()
    assert open_gaps(gapped) == [GAP]
    assert (gapped.of(Corrections)[-1].tokens, gapped.of(Corrections)[-1].wer_s) == (4, 0)


def test_every_export_shows_an_open_gap_and_the_command_lists_it(gapped, tmp_path):
    transcript = Transcript.of(folder := gapped.store())
    for ending in FORMATS.keys() - {".pdf"}:  # A PDF is printed from the ODT.
        content = FORMATS[ending](transcript)
        if part := {".docx": "word/document.xml", ".odt": "content.xml"}.get(ending):
            content = ZipFile(BytesIO(content)).read(part)
        assert NOTE in content.decode(), ending
    record = msgspec.json.decode(FORMATS[".json"](transcript))
    assert (
        [word["text"] for word in record["words"]]
        == transcript.spoken_text.split()
        == ["He", "paid", "and", "left"]
    )
    assert [(gap["start"], gap["end"], gap["reason"]) for gap in record["gaps"]] == [(0.6, 2.6, "no_words")]
    assert NOTE in run("export", folder.id, tmp_path / "paper.txt").stderr


@pytest.mark.parametrize(
    ("said", "marked"), [("He ran. scratch that", "came."), ("new paragraph", "came."), ("P W one", "PW1")]
)
def test_a_change_that_the_formatter_doubts_is_marked_for_review(operator, monkeypatch, said, marked):
    operator.say("He came.")
    add = Formatter.add
    monkeypatch.setattr(
        Formatter, "add", lambda *how: [msgspec.structs.replace(each, doubtful=True) for each in add(*how)]
    )
    operator.say(said)
    assert "".join(word.text for word in operator.of(Edit)[-1].words if word.doubtful) == marked
    assert "".join(word.text for word in operator.reopened().of(Final)[0].words if word.doubtful) == marked
    assert [said in notice.message for notice in operator.of(Notice)] == [True] * (marked != "PW1")


def test_the_stored_form_of_a_gap_and_a_review_mark():
    """Both are optional fields of format 1. A reader that ignores them still gets the same text."""
    rows = [
        '{"kind":"spoken","words":[["He",0,10,0.9],[" ran",10,20,0.9]],"until":90}',
        '{"kind":"changed","start":2,"end":6,"text":"","cause":"command","doubtful":true}',
        '{"kind":"changed","start":2,"end":2,"text":" [a b]","cause":"format",'
        '"gap":{"start":30,"end":90,"reason":"other_language"}}',
    ]
    entries = [msgspec.json.decode(row, type=Entry) for row in rows]
    (text, gap), _ = replay(entries, None, None)
    assert [(word.text, word.doubtful) for word in text.words] == [("He", True), ("[a b]", True)]
    assert gap.reason == "other_language"
    bare = [Changed(each.start, each.end, each.text, each.cause) for each in entries[1:]]
    assert Revisions([entries[0], *bare]).document.text == text.text == "He [a b]"
