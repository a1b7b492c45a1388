"""Two real models under names that we have never seen: stock tiny, and one that `train` made."""

import pytest

from dictation.recognition.batch import cut_into_chunks
from models.hardware import Share
from models.recogniser import Request, Word, text_of, to_samples
from models.store import profile
from models.store.cache import Prepared, prepare
from models.whisper.recogniser import Whisper
from models.whisper.shapes import Shape
from models.whisper.window_trial import WindowTrial, compare_letters
from tests.dictation.speaking import SHARE, demo_audio

FULL = Shape(30, 0)
SENTENCE = "The witness stated that he had known the accused for about ten years"


def words(text, probability=1.0):
    return [Word(f" {word}", probability=probability) for word in text.split()]


def unmeasured(name, folder):
    for path in prepare(name).folder.iterdir():
        if path.name != profile.FILE:
            (folder / path.name).symlink_to(path)
    return Prepared("someone/fine-tune", folder)


def window_earned(model):
    """The window after the demo's sentences, which must meanwhile be written as on the full window."""
    whisper = Whisper(model, SHARE)
    assert whisper.is_on_trial("en") and whisper._model.shapes("en").whole == FULL
    chunks = list(cut_into_chunks([demo_audio()], to_samples(6)))
    for chunk in chunks * 5:
        if whisper.is_on_trial("en"):
            assert text_of(whisper.transcribe(Request(audio=chunk.audio, language="en")))
    again = Whisper(model, Share())
    assert not again.is_on_trial("en")
    assert again._model.shapes("en").second_try == again._model.shapes("hi").whole == FULL
    return again._model.shapes("en").whole


def test_stock_tiny_is_not_trusted_with_a_tight_window(tmp_path):
    assert window_earned(unmeasured("tiny", tmp_path)).least >= 6


def test_a_model_that_was_trained_on_tight_windows_earns_one(tmp_path):
    assert window_earned(unmeasured("court-draft", tmp_path)).seconds_for(3) < 5


@pytest.mark.parametrize("name", ["tiny", "court-draft"])
def test_a_model_that_we_have_measured_or_trained_has_no_trial(name):
    assert not Whisper(prepare(name), Share()).is_on_trial("en")


def earned(path, speech=3):
    trial = WindowTrial(path, 30)
    while shape := trial.on_trial:
        assert trial.shapes.whole == FULL
        trial.compare(shape, speech, words(SENTENCE), SENTENCE.lower() + ".")
    return trial


def test_no_window_is_shorter_than_one_that_was_really_tried(tmp_path):
    assert earned(tmp_path / "window.json", speech=7).shapes.whole.seconds_for(1) == 7.5


def test_a_model_that_fails_on_every_window_keeps_its_own_and_is_tried_no_more(tmp_path):
    trial = WindowTrial(tmp_path / "window.json", 10)
    while shape := trial.on_trial:
        trial.compare(shape, 3, words(SENTENCE), SENTENCE * 2)
    assert WindowTrial(tmp_path / "window.json", 10).on_trial is None
    assert trial.shapes.whole == Shape(10, 0)


def test_a_window_loses_its_trust_if_it_keeps_looping_but_not_for_one_loop_in_many(tmp_path):
    trial = earned(tmp_path / "window.json")
    for _ in range(100):
        trial.note_pass(SENTENCE)
    trial.note_pass(SENTENCE * 2, words(SENTENCE))
    assert trial.shapes.whole != FULL
    for _ in range(3):
        trial.note_pass(SENTENCE * 2, words(SENTENCE))
    assert (trial.shapes.whole, trial.on_trial) == (FULL, Shape(6, 1.5))


@pytest.mark.parametrize(
    "content", [b"", b"{", b'{"candidate": "x"}', b'{"candidate": -1}', b'{"version": 2}']
)
def test_a_damaged_record_starts_the_trial_again(content, tmp_path):
    (tmp_path / "window.json").write_bytes(content)
    assert WindowTrial(tmp_path / "window.json", 30).on_trial == Shape(1, 0.5)


def test_a_cache_that_cannot_be_written_still_lets_a_window_be_earned(tmp_path):
    assert earned(tmp_path / "absent" / "window.json").shapes.whole != FULL


@pytest.mark.parametrize(
    ("probability", "written", "count"),
    [
        (1, "He did, not come.", 0),
        (1, "he did notcome", 0),
        (1, "he did come", 3),
        (1, "he did not come not come", 7),
        (0.2, "we had now gone", 0),
        (0.2, "he did not come not come", 7),
        (0.2, "he did come", 3),
        (0.2, "", 12),
    ],
)
def test_which_differences_count(probability, written, count):
    assert compare_letters(words("he did not come", probability), written)[1] == count
