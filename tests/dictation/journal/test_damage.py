"""What is stored stays reachable, and what is deleted is gone."""

import os
import sqlite3
import tempfile
from contextlib import closing

import httpx
import pytest
from typer.testing import CliRunner

from dictation.document.entries import ModelUse
from dictation.feedback.operator_pace import OperatorPace
from dictation.journal.journal import AUDIO, JOURNAL, TEXT, Journal
from dictation.journal.store import Store
from dictation.recognition.endpointing import Span
from dictation.recognition.policy import Commit
from dictation.session.core import CaseOptions
from dictation.session.durable import DurableSession, SessionOptions
from models.recogniser import SAMPLE_RATE, Word
from models.store import cache
from scribe_live import ScribeError
from server.app import create_app
from server.runner import in_background
from tests.stand_in import recording
from tests.support import TOKEN
from tui.cli import app

SECONDS = 10


def dictate(text, model="base", resume=None, is_finished=True):
    session = DurableSession(SessionOptions(language="en", model=model, resume=resume), CaseOptions())
    with closing(session):
        start = session.journal.end
        for second in range(SECONDS):
            session.arrived.append(recording()[second * SAMPLE_RATE : (second + 1) * SAMPLE_RATE])
            session.tick()
        words = tuple(Word(f" {word}", start, start + SAMPLE_RATE) for word in text.split())
        session.handle(Commit(words, Span(start, start + SAMPLE_RATE), SAMPLE_RATE))
        if is_finished:
            session.finish()
    return session.journal.folder


def do(*arguments):
    return CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False).stdout


def exported(folder, tmp_path):
    do("export", folder.id, path := tmp_path / "record.txt", "--force")
    return path.read_text("utf-8").strip()


def cut_short(path):
    os.truncate(path, path.stat().st_size * 2 // 3)


def run_sql(statement):
    def damage(path):
        with closing(sqlite3.connect(path)) as database, database:
            database.execute(statement)

    return damage


DAMAGE = {
    "cut": cut_short,
    "emptied": lambda path: path.write_bytes(b""),
    "overwritten": lambda path: path.write_bytes(b"x" * 9000),
    "removed": os.remove,
}


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        pytest.param(name, each, id=f"{name} {how}")
        for name in (AUDIO, JOURNAL)
        for how, each in DAMAGE.items()
    ]
    + [(JOURNAL, run_sql(sql)) for sql in ("DELETE FROM details", "UPDATE details SET json = '{'")],
)
def test_damage_to_one_file_blocks_no_text(name, damage, tmp_path):
    folder, other = dictate("He did not pay."), dictate("Yes.")
    damage(folder.path / name)
    assert other.id in do("list")
    assert exported(folder, tmp_path) == "He did not pay."
    if name == AUDIO:
        assert folder.id in do("list")
        do("delete", folder.id, "--audio", "--yes")
        assert not list(folder.path.glob("audio*"))
    do("delete", folder.id, "--yes")
    assert not folder.path.exists()


def test_resuming_recovers_the_start_of_audio_that_is_cut_short(tmp_path):
    cut_short((folder := dictate("He came.")).path / AUDIO)
    dictate("He left.", resume=folder.id)
    assert exported(folder, tmp_path) == "He came. He left."
    with closing(Journal(folder)) as journal:
        assert journal.audio(0, 3 * SAMPLE_RATE).std() > 0.01
        assert journal.saved_to == 2 * SECONDS * SAMPLE_RATE


def test_with_no_model_an_export_has_the_text_and_a_note_for_the_rest(tmp_path, monkeypatch):
    class NoEngines:
        def get(self, language):
            raise ScribeError("This server has no model.")

    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path / "empty")
    folder = dictate("He came.", is_finished=False)
    expected = "He came. [not transcribed 0:01–0:10]"
    assert exported(folder, tmp_path) == expected
    assert not (tmp_path / "empty").exists()
    with in_background(create_app(NoEngines(), TOKEN)) as url:
        address = f"{url.replace('ws', 'http')}/v1/dictations/{folder.id}.txt"
        assert httpx.get(address, params={"token": TOKEN}, trust_env=False).text.strip() == expected
    assert Store().summary(folder.id).untranscribed_seconds == 9


def test_each_model_is_recorded_with_its_revision_and_where_it_began(tmp_path, monkeypatch):
    (tmp_path / "revision.txt").write_text("0a1b")
    monkeypatch.setattr("dictation.session.durable.find", lambda name: cache.Prepared(name, tmp_path))
    folder = dictate("He came.")
    for _ in range(2):
        dictate("He left.", "small", folder.id)
    assert folder.details().model == "base"
    assert folder.details().models == (
        ModelUse("base", "0a1b"),
        ModelUse("small", "0a1b", SECONDS * SAMPLE_RATE),
    )


def test_dictations_side_by_side_both_add_to_the_calibration(tmp_path):
    opened = OperatorPace().after(5, 4)
    opened.save_since(OperatorPace(), path := tmp_path / "calibration.json")
    opened.after(9, 3).save_since(opened, path)
    opened.after(2, 6).save_since(opened, path)
    stored, expected = OperatorPace.load(path), opened.after(9, 3).after(2, 6)
    assert (stored.corrections, stored.measured, stored.predicted) == pytest.approx(
        (3, expected.measured, expected.predicted)
    )


def test_deleting_removes_the_copies_that_clients_saved(home, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    gone, kept = dictate("He came."), dictate("He left.")
    for each in (gone.id, kept.id):
        for path in (
            home / f"unsent-{each}-1.wav",
            tmp_path / f"unsent-{each}-2.wav",
            home / f"screen-{each}.txt",
        ):
            path.touch()
    do("delete", gone.id, "--yes")
    assert [len(list(tmp_path.rglob(f"*-{each.id}*"))) for each in (gone, kept)] == [0, 3]
    assert (kept.path / TEXT).exists()


def test_a_name_sends_no_escape_code_to_the_terminal():
    Store().rename(dictate("Yes.").id, "Rao\x1b]0;x\x07\x9b2J")
    assert "Rao" in (shown := do("list"))
    assert not set(shown) & set("\x1b\x07\x9b")
