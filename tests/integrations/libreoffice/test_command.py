"""`scribe-live writer`, from the sound to the page."""

import asyncio
import subprocess
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil
import pytest
from typer.testing import CliRunner

from benchmarks.conditions import saved
from dictation.journal.store import Store
from dictation.protocol.events import Edit, Final, TimedWord
from dictation.protocol.operations import Correct
from models.recogniser import to_samples
from scribe_live.errors import ScribeError
from server.app import create_app
from server.client.client import open_dictation
from server.libreoffice.undo_steps import UndoSteps
from server.protocol.messages import Pause, Start, Stop
from server.runner import in_background
from tests.dictation.speaking import between, demo_audio
from tests.integrations.libreoffice.driving import until
from tests.stand_in import Copy, StandInEngines, recording, speak
from tests.support import COMMAND, TOKEN
from tests.two_languages import TwoEngines, before_word, mixed_text
from tui.cli import app

SHIFT = 1


@contextmanager
def writer(*arguments):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([COMMAND, "writer", *arguments], **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def test_a_recording_goes_into_the_named_document_at_the_shortcut(user, server_url, tmp_path):
    user.write("Deposition")
    user.save((path := tmp_path / "आदेश #1.odt").as_uri(), "writer8")
    user.close()
    speech = [
        np.concatenate([between(demo_audio(), 2.3, 5.2), np.zeros(8000), between(demo_audio(), 5.2, 8.7)])
    ]
    with writer(path, "--input", saved(tmp_path / "a.wav", speech), "--server", server_url, "--paused") as it:
        assert "F8 starts and pauses" in it.stderr.readline()
        assert it.stderr.readline().startswith("Dictation ")
        assert len(user.adopt()) == 1
        assert not list(Path("/tmp").glob("OSL_PIPE_*_scribe-live-*"))
        offices = [each for each in psutil.Process().children(recursive=True) if each.name() == "soffice.bin"]
        assert [each.net_connections("inet") for each in offices] == [[]]
        user.command("GoToEndOfDoc")
        user.write(":")
        until(user.has_bar)
        user.press("F8")
        printed = it.communicate(timeout=300)[0].strip()
    assert it.returncode == 0
    assert user.text() == f"Deposition: {printed}"
    assert "known the accused" in printed
    assert not user.has_bar()
    assert user.undo().lower().endswith("village school.")
    assert user.undo() == "Deposition:"


async def test_writer_follows_another_clients_dictation_and_its_corrections(user):
    copy = Copy()
    with in_background(create_app(StandInEngines(), TOKEN)) as url:
        async with open_dictation(url, Start()) as client:
            await speak(client, 0, 3.6)
            await client.send(Pause())
            await copy.until(client, Final)
            with writer("--follow", client.ready.id, "--server", url) as process:
                await asyncio.to_thread(until, user.text)
                await client.send(Correct(revision=copy.revision, start=0, end=5, text="साक्षी 😀"))
                await speak(client, 3.6, 9)
                await client.send(Stop())
                copy.take(*[event async for event in client.events()])
                assert process.wait(120) == 0
    assert user.text() == copy.text
    assert copy.text.startswith("साक्षी 😀")
    assert sum(step.startswith("Correction") for step in user.steps()) == 1


def test_a_key_switches_the_language(user, tmp_path):
    speech = saved(tmp_path / "a.wav", [recording()[: to_samples(before_word(3))]])
    with (
        in_background(create_app(TwoEngines(), TOKEN)) as url,
        writer("--input", speech, "--server", url, "--other-language", "hi", "--paused") as it,
    ):
        it.stderr.readline()
        folder = Store().folder(it.stderr.readline().split()[1].rstrip(","))
        until(user.has_bar)
        user.press("F8", SHIFT)
        until(lambda: folder.details().switches)
        user.press("F8")
        assert it.wait(120) == 0
    assert user.text().rstrip("।") == mixed_text(0, 3)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("absent.odt", "no document"),
        ("--key a", "cannot be the shortcut"),
        ("--follow 1234", "needs --server"),
        ("--follow 1234 --server ws://127.0.0.1 --language hi", "whoever dictates"),
        ("--input a.wav --device 1", "not both"),
    ],
)
def test_bad_options_are_refused(arguments, cause):
    with pytest.raises(ScribeError, match=cause):
        CliRunner().invoke(app, ["writer", *arguments.split()], catch_exceptions=False)


def test_one_final_may_hold_the_end_of_an_utterance_and_the_start_of_another():
    steps = UndoSteps()
    (first,) = steps.messages_for(Final("😀 He", (TimedWord("He", 0, 1, 1, 2),)))[-1:]
    words = (TimedWord("left", 1.2, 2, 1, 5), TimedWord(".", 9, 9, 1, 9), TimedWord("She", 9, 10, 1, 11))
    rest, second = steps.messages_for(Final(" left. She", words))
    assert (rest.text, rest.step, second.text) == (" left.", first.step, " She")
    assert steps.messages_for(Edit(0, 1, "", "format"))[0].step == second.step != first.step
    steps.pause(10)
    assert steps.messages_for(Final(" sat", (TimedWord("sat", 10, 11, 1, 14),)))[0].step.take == 1
