"""Each heard word is a tone of its own, so a clip tells exactly which words it holds."""

import json
import stat

import numpy as np
import pytest
from typer.testing import CliRunner

from dictation.document.entries import Details, Spoken
from dictation.formatting import write
from dictation.formatting.conventions import conventions_for
from dictation.journal.journal import Journal
from dictation.journal.store import Store
from dictation.protocol.operations import Undo
from dictation.recognition.endpointing import Span
from dictation.recognition.policy import Commit
from dictation.training_data.export import CLIPS, exported_pairs
from models.audio import read_audio
from models.recogniser import SAMPLE_RATE, Word, to_samples
from scribe_live import ScribeError
from tests.dictation.journal.operator import Operator
from tui.cli import app

WORD, PAUSE, FRAME = to_samples(0.45), to_samples(1), to_samples(0.05)
LOWEST, STEP = 300, 40
FIRST, SECOND = "The witness came to the shop.", "He saw the accused there at noon."
THIRD = "The door was shut from the inside."


def export_pairs(folders, out):
    with exported_pairs(folders, out):
        return out / "dictations.jsonl"


class Speaker(Operator):
    def __init__(self, out, language="en"):
        super().__init__(language)
        self.out, self.said, self.audio = out, [], np.zeros(0, np.float32)

    def say(self, *utterances, probability=0.95, pause=PAUSE):
        for utterance in utterances:
            start, words = len(self.audio), []
            self.audio = np.pad(self.audio, (0, pause))
            for word in utterance.split():
                words.append(Word(f" {word}", len(self.audio), len(self.audio) + WORD, probability))
                turns = (LOWEST + STEP * len(self.said)) * np.arange(WORD) / SAMPLE_RATE
                self.audio = np.append(self.audio, 0.3 * np.sin(2 * np.pi * turns).astype(np.float32))
                self.said.append(word)
            self._note(
                self.session.commit(Commit(tuple(words), Span(start, len(self.audio)), WORD * len(words)))
            )

    def stored(self, **details):
        details |= {"language": self.language, "switches": self.switches}
        folder = Store().create(Details(created=1.8e9, model="base", **details))
        journal = Journal(folder)
        journal.add_audio(np.pad(self.audio, (0, PAUSE)))
        journal.end_take()
        for entry in (*self.entries, Spoken((), journal.end)):
            journal.add(entry)
        journal.save()
        journal.close()
        return folder

    def pairs(self, **details):
        """Each text, with the words in its clip or the cause for which it has none."""
        lines = export_pairs([self.stored(**details)], self.out).read_text("utf-8").splitlines()
        return [(row["text"], self._fate(row)) for row in map(json.loads, lines)]

    def _fate(self, row):
        if "left_out" in row:
            return row["left_out"].partition(":")[0]
        audio = read_audio(self.out / row["audio_filepath"])
        frames = audio[: len(audio) // FRAME * FRAME].reshape(-1, FRAME)
        pitches = np.abs(np.fft.rfft(frames[frames.std(axis=1) > 0.18])).argmax(axis=1) * SAMPLE_RATE / FRAME
        words, lengths = np.unique(((pitches - LOWEST) / STEP).round().astype(int), return_counts=True)
        assert lengths.min() >= WORD // FRAME - 2, "a word is cut"
        return " ".join(self.said[word] for word in words)


@pytest.fixture
def speaker(tmp_path):
    return Speaker(tmp_path / "out")


def test_only_reviewed_sentences_are_paired_with_their_corrected_text(speaker):
    speaker.say(FIRST, "He saw the accuse there at noon.", THIRD)
    speaker.correct("accuse ", "accused ")
    speaker.review(f"{FIRST} {SECOND} The door")
    assert speaker.pairs() == [
        (FIRST, FIRST),
        (SECOND, "He saw the accuse there at noon."),
        (THIRD, "never reviewed"),
    ]


@pytest.mark.parametrize("typed", [None, "It was dark.", ""])
@pytest.mark.parametrize("script", [None, f"{FIRST} It was dark. {SECOND} {THIRD}"])
def test_a_gap_is_never_training_data(speaker, typed, script):
    speaker.say(FIRST)
    speaker.audio = np.pad(speaker.audio, (0, 2 * PAUSE))
    note = speaker.mumble(2).removeprefix(f"{FIRST} ")
    speaker.say(SECOND, THIRD)
    if typed is not None:
        speaker.correct(note, typed)
    if not script:
        speaker.review()
    kept = [text for text, fate in speaker.pairs(script=script) if fate.endswith(".")]
    assert THIRD in kept and set(kept) <= {SECOND, THIRD}


@pytest.mark.parametrize(
    ("old", "new", "is_kept"),
    [
        ("was shut", "was not shut", False),
        ("door", "doors", True),
        ("shut", "bolted", False),
        ("inside", "inside by somebody who is unknown", False),
        (" from the inside", "", False),
    ],
)
def test_a_correction_is_kept_and_a_rewording_is_not(speaker, old, new, is_kept):
    speaker.say(THIRD)
    speaker.correct(old, new)
    speaker.review()
    ((text, fate),) = speaker.pairs()
    assert text == THIRD.replace(old, new)
    if new:
        assert fate == (THIRD if is_kept else "reworded")
    else:  # What is left could be cut out, but the speech runs on.
        assert fate in ("reworded", "no pause")


@pytest.mark.parametrize(
    ("said", "old", "new"),
    [
        ("He paid Rs. 50,000/- to the seller.", "50,000", "60,000"),
        ("He came there on 12.03.2019 at noon.", "12", "13"),
        ("It is an offence under Section 302 there.", "302", "304"),
    ],
)
def test_an_amended_figure_makes_no_pair(speaker, said, old, new):
    speaker.say(said)
    speaker.correct(old, new)
    speaker.review()
    assert [fate for _, fate in speaker.pairs()] == ["reworded"]


def test_a_typed_sentence_has_no_clip(speaker):
    speaker.say(FIRST, THIRD)
    speaker.correct("shop.", f"shop. {SECOND}")
    speaker.review()
    assert speaker.pairs() == [(FIRST, FIRST), (SECOND, "reworded"), (THIRD, THIRD)]


def test_spoken_marks_are_words_of_the_text_which_the_formatter_obeys_again(speaker):
    said = ["He came comma and then he left full stop", "question: did you see the knife?"]
    speaker.say(*said)
    speaker.review()
    pairs = speaker.pairs()
    texts = ["He came, comma, and then he left. Full stop.", "Question. Did you see the knife?"]
    assert pairs == list(zip(texts, said, strict=True))
    assert write(" ".join(texts), conventions_for("en", "")) == speaker.text.strip()


def test_an_undone_command_is_not_written_twice(speaker):
    speaker.say("He wrote it and said comma very loudly.")
    assert "comma" not in speaker.text
    speaker.apply(Undo())
    speaker.review()
    assert speaker.pairs() == [("He wrote it and said comma very loudly.",) * 2]


def test_scratched_words_and_stock_paragraphs_are_in_no_pair(speaker):
    speaker.say(
        FIRST, "new paragraph", "He was drunk that day.", "scratch that", SECOND, "insert oath", THIRD
    )
    speaker.review()
    assert speaker.pairs() == [
        (FIRST, FIRST),
        (SECOND, SECOND),
        ("The witness is duly sworn.", "voice command"),
        (THIRD, THIRD),
    ]


def test_a_very_short_sentence_joins_its_neighbour(speaker):
    speaker.say(FIRST, "Yes.", THIRD)
    speaker.review()
    assert speaker.pairs() == [(f"{FIRST} Yes.",) * 2, (THIRD, THIRD)]


def test_no_cut_is_made_in_running_speech_or_after_a_title(speaker):
    speaker.say(FIRST)
    speaker.say(SECOND, pause=0)
    speaker.say("He gave the key to Mr.", "Bell at the gate of the house.")
    speaker.review()
    last = "He gave the key to Mr. Bell at the gate of the house."
    assert speaker.pairs() == [(FIRST, "no pause"), (SECOND, "no pause"), (last, last)]


def test_a_sentence_too_long_for_the_decoder_is_cut_at_a_pause(tmp_path):
    speaker = Speaker(tmp_path, "ml")
    halves = [
        "പ്രതി അന്ന് രാവിലെ എന്റെ വീട്ടിൽ വന്ന് അച്ഛനോട് പണം ചോദിച്ചപ്പോൾ",
        "അച്ഛൻ അയാൾക്ക് പണം കൊടുത്തില്ല എന്ന് ഞാൻ അവിടെ കണ്ടു.",
    ]
    speaker.say(*halves)
    speaker.review()
    assert speaker.pairs() == [(half, half) for half in halves]


@pytest.mark.parametrize(
    ("script", "heard", "probability", "is_kept"),
    [
        (
            "Wards-women were allowed the same authority.",
            "Ords women were allowed the same authority.",
            0.4,
            True,
        ),
        ("He lives on the second-floor of it.", "He lives on the 2nd floor of it.", 0.99, True),
        ("The firm then suspended its payment.", "The firm then suspended its payments.", 0.99, False),
        ("The firm then suspended its payment.", "The firm then stopped its payment.", 0.4, False),
        ("He did not sign the deed of sale.", "He did now sign the deed of sale.", 0.4, False),
        ("He paid Rs. 50,000/- to the seller.", "He paid Rs. 15,000/- to the seller.", 0.4, False),
        ("It applies to all the courts there.", "It applies to all courts there.", 0.4, False),
        ("It applies to all courts there.", "It applies to all high courts there.", 0.4, False),
    ],
)
def test_a_mishearing_is_paired_with_the_script_and_a_misreading_is_not(
    speaker, script, heard, probability, is_kept
):
    speaker.say(FIRST, heard, THIRD, probability=probability)
    assert speaker.pairs(script=f"{FIRST} {script} {THIRD}") == [
        (FIRST, FIRST),
        (script, heard if is_kept else "misread"),
        (THIRD, THIRD),
    ]


def test_what_was_skipped_or_said_aside_is_left_out(speaker):
    aside, unread = "Please bring me a glass of water now.", "Nobody else had any key to it."
    speaker.say(FIRST, THIRD, aside)
    assert dict(speaker.pairs(script=f"{FIRST}\n{SECOND}\n{THIRD}\n"))[SECOND] == "skipped"
    speaker.say(SECOND)
    assert dict(speaker.pairs(script=f"{FIRST} {THIRD} {SECOND} {unread}")) == {
        FIRST: FIRST,
        THIRD: THIRD,
        SECOND: SECOND,
        aside: "never reviewed",
        unread: "skipped",
    }


def test_a_sentence_with_a_false_start_is_left_out(speaker):
    speaker.say(FIRST, "The door was shut from", "door was shut from the inside.", SECOND)
    pairs = speaker.pairs(script=f"{FIRST} {THIRD} {SECOND}")
    assert pairs == [(FIRST, FIRST), (THIRD, "misread"), (SECOND, SECOND)]


def test_reviewed_text_beats_the_script(speaker):
    misread = "He saw the driver there at noon."
    speaker.say(FIRST, misread)
    speaker.review(misread)
    assert speaker.pairs(script=f"{FIRST} {SECOND}") == [(FIRST, FIRST), (misread, misread)]


def test_clips_are_private_and_do_not_outlive_their_dictation(speaker):
    speaker.say(FIRST)
    speaker.review()
    folders = [speaker.stored(), speaker.stored(), speaker.stored(mode="translate")]
    export_pairs(folders, speaker.out)
    for path in (speaker.out, *speaker.out.rglob("*")):
        assert not stat.S_IMODE(path.stat().st_mode) & 0o077
    assert len(list((speaker.out / CLIPS).iterdir())) == 2
    Store().drop_audio(folders[0].id)
    assert folders[0].id not in (speaker.out / "dictations.jsonl").read_text()
    assert [path.name[:8] for path in (speaker.out / CLIPS).iterdir()] == [folders[1].id]
    with pytest.raises(ScribeError, match="No stored dictation has both"):
        export_pairs(folders[::2], speaker.out)


def test_a_curation_that_fails_leaves_the_earlier_sets_and_clips(speaker):
    def curate(folder):
        arguments = ["curate", "--dictation", folder.id, "--out", str(speaker.out)]
        CliRunner().invoke(app, arguments, catch_exceptions=False)

    def files():
        return {path: path.read_bytes() for path in speaker.out.rglob("*") if path.is_file()}

    speaker.say(FIRST, SECOND, THIRD)
    unreviewed = speaker.stored()
    speaker.review()
    curate(reviewed := speaker.stored())
    before = files()
    with pytest.raises(ScribeError, match=r"3 never reviewed.*left as they were"):
        curate(unreviewed)
    with pytest.raises(KeyboardInterrupt), exported_pairs([speaker.stored()], speaker.out):
        raise KeyboardInterrupt
    assert files() == before
    Store().delete(reviewed.id)
    assert [path.name for path, content in files().items() if content] == ["curation.json"]


@pytest.mark.parametrize("is_read", [False, True])
def test_a_clip_holds_one_language_and_says_which(tmp_path, is_read):
    turns = [("en", "The witness then said"), ("hi", "मैं उस दिन दुकान पर नहीं था।"), ("en", SECOND)]
    speaker = Speaker(tmp_path)
    for language, words in turns:
        speaker.switch(language)
        speaker.say(words)
    if not is_read:
        speaker.review()
    folder = speaker.stored(script=speaker.text if is_read else None)
    rows = list(map(json.loads, export_pairs([folder], tmp_path).read_text("utf-8").splitlines()))
    assert sorted((row["language"], row["text"]) for row in rows) == sorted(turns)
    assert all(speaker._fate(row) == row["text"] for row in rows)
