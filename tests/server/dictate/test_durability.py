import asyncio
import random
import shutil
import subprocess
import sys
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest
import regex

from dictation.document.revisions import Revisions
from dictation.journal.store import Store
from dictation.protocol import events
from dictation.protocol.operations import Correct
from models.recogniser import SAMPLE_RATE
from scribe_live import ScribeError
from server.client.client import open_dictation
from server.protocol.messages import Start, Stop
from tests.stand_in import Copy, recording, speak, text_until
from tests.support import COMMAND, run

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs fork, signals and Linux's limits")

ROOT = Path(__file__).parents[3]
KILLS = 50


async def _work(url, dictation, copy, chance):
    """Go on from where the stored audio ends, with corrections, until the server dies."""
    async with open_dictation(url, Start(resume=dictation), retry_seconds=0) as client:
        start = Store().folder(dictation).audio_length() / SAMPLE_RATE
        speaking = asyncio.create_task(speak(client, start, 99, pace=chance.choice((4, 12))))
        try:
            for mark in count():
                await copy.until(client, events.Final)
                await client.send(Correct(revision=copy.revision, start=0, end=0, text=f"[{mark}] "))
        finally:
            speaking.cancel()


async def _finish(url, dictation, until=99):
    async with open_dictation(url, Start(resume=dictation)) as client:
        await speak(client, Store().folder(client.ready.id).audio_length() / SAMPLE_RATE, until)
        await client.send(Stop())
        return client.ready.id, (await Copy().until(client, events.Done)).text


def _text_at(revision, folder):
    revisions = Revisions()
    for _, entry in folder.entries():
        if revisions.latest < revision:
            revisions.apply(entry)
    return revisions.document.text


async def test_fifty_kills_lose_and_double_nothing(killable_server):
    chance, dictations, edits, untranscribed = random.Random(5), [], 0, 0
    for _ in range(KILLS):
        copy = Copy()
        with killable_server() as (url, _):
            if not dictations or Store().folder(dictations[-1]).audio_length() > 0.9 * len(recording()):
                dictations.append((await _finish(url, None, until=0))[0])
            working = asyncio.create_task(_work(url, dictations[-1], copy, chance))
            if chance.random() < 0.8:  # The others fall while it opens.
                await asyncio.wait([working], timeout=0.05)
                while not (copy.events or working.done()):
                    await asyncio.sleep(0.01)
            await asyncio.sleep(chance.uniform(0, 0.6) if copy.events else chance.uniform(0, 0.1))
            assert not working.done(), working.exception()
        with pytest.raises(ScribeError, match=r"was lost|No server"):
            await working
        folder = Store().folder(dictations[-1])
        assert _text_at(copy.revision, folder) == copy.text
        edits += len(copy.of(events.Edit))
        untranscribed += folder.audio_length() > folder.transcribed_to()
    with killable_server() as (url, _):
        for dictation in dictations:
            assert regex.sub(r"\[\d+\] ", "", (await _finish(url, dictation))[1]) == text_until(99)
    assert edits > KILLS / 2
    assert untranscribed > KILLS / 2


async def test_audio_is_on_disk_within_a_second_with_no_word_to_prompt_it(killable_server):
    with killable_server() as (url, _):
        async with open_dictation(url, Start()) as client:
            await client.send_audio(recording()[:SAMPLE_RATE] * 0)
            await asyncio.sleep(0.9)
            for _ in range(100):  # Only a busy machine needs these.
                if stored := Store().folder(client.ready.id).audio_length():
                    break
                await asyncio.sleep(0.1)
    assert stored > 0.97 * SAMPLE_RATE


async def test_after_a_kill_export_has_the_real_model_transcribe_the_rest(tmp_path):
    command = [COMMAND, "serve", "--port", "0", "--model", "base"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = next(line.split()[-1] for line in server.stderr if "Listening" in line)
            async with open_dictation(url, Start(), retry_seconds=0) as client:
                folder = Store().folder(client.ready.id)
                await client.send_audio(recording()[: int(8.8 * SAMPLE_RATE)])
                while folder.audio_length() < 8.7 * SAMPLE_RATE:
                    await asyncio.sleep(0.01)
                server.kill()
                with suppress(ScribeError):
                    await (copy := Copy()).until(client, events.Done)
        finally:
            server.kill()
    assert Store().summary(folder.id).untranscribed_seconds > 0
    with pytest.raises(ScribeError, match="not transcribed"):
        Store().drop_audio(folder.id)
    assert run("export", folder.id, path := tmp_path / "record.txt").returncode == 0
    assert path.read_text().startswith(copy.text)
    assert "teacher at the village school" in path.read_text().lower()
    assert path.read_text().endswith("for many years.\n")


def test_a_full_disk_pauses_and_loses_nothing(home):
    home.mkdir()
    # The small disk is mounted where only this child can see it.
    mount = 'mount -t tmpfs -o size=8m tmpfs "$SCRIBE_LIVE_HOME" && exec "$@"'
    inside = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, "sh"]
    if not shutil.which("unshare") or subprocess.run([*inside, "true"], check=False).returncode:
        pytest.skip("a tmpfs cannot be mounted here")
    _check([*inside, sys.executable, "-m", "tests.server.full_disk", "disk"])


def test_words_wait_while_nothing_at_all_can_be_written():
    _check([sys.executable, "-m", "tests.server.full_disk", "quota"])


def _check(command):
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
