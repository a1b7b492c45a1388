import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from dictation.export import Transcript
from dictation.journal.history import history_of
from dictation.journal.journal import AUDIO, JOURNAL, BusyError, Journal
from dictation.journal.store import Store
from models.recogniser import SAMPLE_RATE
from scribe_live import ScribeError
from tests.stand_in import recording

FIXTURES = Path(__file__).with_name("stored")


def _record(folder, audio, step=SAMPLE_RATE // 2, ends=()):
    with closing(Journal(folder)) as journal:
        for count, at in enumerate(range(0, len(audio), step)):
            journal.add_audio(audio[at : at + step])
            if count in ends:
                journal.end_take()
            journal.save()
        journal.end_take()
        journal.save()


def test_audio_comes_back_on_the_same_sample_across_pauses_and_restarts(operator):
    folder, audio = operator.store(), recording()[: 20 * SAMPLE_RATE + 7]
    _record(folder, audio[:100_001], step=7001, ends=(3, 4))
    _record(folder, audio[100_001:], step=333, ends=(100,))
    assert folder.audio_length() == len(audio)
    with closing(Journal(folder)) as journal:
        for start in (0, 30_011, 95_000, 171_717, len(audio) - 50_000):
            back, said = journal.audio(start, start + 50_000), audio[start : start + 50_000]
            lags = [np.dot(back[20 + lag : lag - 21], said[20:-21]) for lag in range(-20, 21)]
            assert np.argmax(lags) == 20
            assert np.corrcoef(back, said)[0, 1] > 0.95


@pytest.mark.parametrize("sound", ["speech", "noise"])
def test_an_hour_of_audio_takes_under_60_megabytes(operator, sound):
    audio = recording()
    if sound == "noise":
        audio = np.random.default_rng(1).normal(0, 0.2, len(audio)).astype(np.float32)
    _record(folder := operator.store(), audio)
    assert (folder.path / AUDIO).stat().st_size / len(audio) * SAMPLE_RATE * 3600 < 60e6


def test_one_writer_at_a_time(operator):
    folder, store = operator.store(), Store()
    with closing(Journal(folder)):
        for attempt in (
            store.delete,
            store.drop_audio,
            lambda it: store.rename(it, "x"),
            lambda _: Journal(folder),
        ):
            with pytest.raises(BusyError):
                attempt(folder.id)
        assert store.summary(folder.id).name == ""
    Journal(folder).close()


@pytest.mark.parametrize("wanted", ["..", "../outside", "", ".", "/", "abcdef12/..", "abcdef12\n", "a\0b"])
def test_an_id_is_never_a_path(operator, home, wanted):
    shutil.copytree(operator.store().path, home / "outside")
    with pytest.raises(ScribeError, match="no dictation"):
        Store().folder(wanted)


def test_a_replaced_name_is_gone_from_the_file(operator):
    folder = operator.store(name="Secret " * 25, heading="Secret " * 700)
    Store().rename(folder.id, "Plain", "")
    assert not any(b"Secret" in path.read_bytes() for path in folder.path.iterdir())


def test_a_later_format_or_a_damaged_file_is_explained_and_hides_no_other(operator, caplog):
    later, damaged, sound = (operator.store() for _ in range(3))
    with closing(sqlite3.connect(later.path / JOURNAL)) as database:
        database.execute("PRAGMA user_version = 99")
    (damaged.path / JOURNAL).write_bytes(b"not a database" * 99)
    assert [summary.id for summary in Store().summaries()] == [sound.id]
    assert "Upgrade" in caplog.text
    assert "damaged" in caplog.text


@pytest.mark.parametrize("fixture", sorted(FIXTURES.glob("format-*")), ids=lambda path: path.name)
def test_every_stored_format_still_opens(fixture, home):
    """Never rewrite a fixture. A new format adds its own."""
    shutil.copytree(fixture, home / "dictations" / "0123abcd")
    folder = Store().folder("0123abcd")
    assert Transcript.of(folder).text + "\n" == (fixture / "text.txt").read_text("utf-8")
    assert folder.details().terms == {"Sreelatha": ("shree lata",)}
    kinds = {item.kind for item in history_of(folder)}
    assert kinds == {"heard", "format", "command", "operator", "undo", "redo", "reviewed"}
    with closing(Journal(folder)) as journal:
        assert journal.saved_to == 40_000
        assert journal.audio(0, 40_000).std() > 0.01
