import asyncio
import http.client
import json
import subprocess
import sys
import wave
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
import regex
import soxr
from websockets import InvalidStatus
from websockets.asyncio.client import connect

from dictation.formatting import Term
from dictation.journal.journal import BusyError
from dictation.journal.store import Store
from dictation.protocol import events
from dictation.protocol.operations import AddTerm, Correct, Play, Review, Undo
from models.audio import from_pcm, to_pcm
from models.recogniser import SAMPLE_RATE, to_samples
from scribe_live import ScribeError
from server.client.client import open_dictation
from server.core.limits import MOST_MESSAGE_BYTES
from server.protocol.messages import PATH, Pause, Start, Stop
from server.runner import bind
from tests.stand_in import Copy, recording, speak, text_until
from tests.support import TOKEN, failure, run

FIRST, SECOND = 5.2, 8.8  # Seconds at which the recording's first two sentences are over.


def _connect(url, token=TOKEN, **options):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return connect(url + PATH, additional_headers=headers, proxy=None, **options)


async def _dictate(url, start, end, **fields):
    async with open_dictation(url, Start(**fields)) as client:
        await speak(client, start, end)
        await client.send(Stop())
        await (copy := Copy()).until(client, events.Done)
    return client.ready, copy


async def _stored_text(dictation):
    """Once the server has let go of it."""
    folder = Store().folder(dictation)
    async with asyncio.timeout(60):
        while True:
            with suppress(BusyError), folder.locked():
                return (folder.path / "text.txt").read_text("utf-8").strip()
            await asyncio.sleep(0.05)


def test_only_health_needs_no_token(url):
    statuses = []
    for path in ("/health", PATH, "/"):
        connection = http.client.HTTPConnection(url.removeprefix("ws://"))
        connection.request("GET", path)
        statuses.append(connection.getresponse().status)
        connection.close()
    assert statuses == [200, 401, 401]


@pytest.mark.parametrize(
    ("token", "origin", "status"),
    [(None, None, 401), ("wrong", None, 401), (TOKEN, "https://other.example", 403), (TOKEN, "null", 403)],
)
async def test_a_stranger_is_refused(url, token, origin, status):
    with pytest.raises(InvalidStatus) as refusal:
        await _connect(url, token, origin=origin)
    assert refusal.value.response.status_code == status


async def test_a_named_origin_is_served(url):
    async with _connect(url, origin="https://drafts.example") as socket:
        await socket.send('{"type": "start"}')
        assert json.loads(await socket.recv())["type"] == "ready"
        await socket.send('{"type": "stop"}')
        assert [json.loads(event)["type"] async for event in socket] == ["done"]


@pytest.mark.parametrize(
    ("first", "cause"),
    [
        ('{"type": "start", "protocol": 2}', "protocol 1, not 2"),
        ('{"type": "start", "sample_rate": 5}', "sample_rate"),
        ('{"type": "start", "resume": "../../token"}', "no dictation"),
        ('{"type": "start", "domains": ["notes.txt"]}', "no domain"),
        ('{"type": "start", "style": "date = 3"}', "The style has a mistake"),
        (json.dumps({"type": "start", "style": "a = " + "[" * 5000}), "The style has a mistake"),
        ('{"type": "start", "script": " "}', "empty"),
        ('{"type": "start", "costs": {"listen": -1}}', "listen"),
        ('{"type": "stop"}', "first message"),
        (b"\0\0", "first message"),
        ("[" * 5000, "not understood"),
    ],
    ids=lambda value: str(value)[:40],
)
async def test_a_bad_start_is_explained_and_stores_nothing(url, first, cause):
    async with _connect(url) as socket:
        await socket.send(first)
        answer = json.loads(await socket.recv())
    assert answer["type"] == "error"
    assert cause in answer["message"]
    assert Store().summaries() == []


@pytest.mark.parametrize("bad", ["{", '{"type": "dance"}', '{"type": "start"}', '{"type": "edit"}', b"odd"])
async def test_after_a_malformed_message_the_words_come_and_then_the_error(url, bad):
    async with open_dictation(url, Start()) as client:
        await speak(client, 0, FIRST)
        await client.send(Undo())  # Its answer shows that the audio has arrived.
        await (copy := Copy()).until(client, events.Notice)
        await client._socket.send(bad)
        with pytest.raises(ScribeError, match=r"not understood|already|16-bit"):
            await copy.until(client, events.Done)
    assert copy.text == await _stored_text(client.ready.id) == text_until(FIRST)


async def test_an_oversized_message_ends_the_connection_and_keeps_the_words(url):
    async with open_dictation(url, Start()) as client:
        await speak(client, 0, FIRST)
        await client.send(Undo())  # Its answer shows that the audio has arrived.
        await (copy := Copy()).until(client, events.Notice)
        await client.send_audio(np.zeros(MOST_MESSAGE_BYTES // 2 + 1, np.float32))
        with pytest.raises(ScribeError, match="words so far are kept"):
            await copy.until(client, events.Done)
    assert await _stored_text(client.ready.id) == text_until(FIRST)


async def test_a_dropped_connection_keeps_the_text(url):
    async with _connect(url) as socket:
        for message in ('{"type": "start"}', to_pcm(recording()[: to_samples(FIRST)]), '{"type": "undo"}'):
            await socket.send(message)
        ready = json.loads(await socket.recv())
        while json.loads(await socket.recv())["type"] != "notice":
            pass
        socket.transport.abort()
    assert await _stored_text(ready["id"]) == text_until(FIRST)


@pytest.mark.parametrize("rate", [8_000, 44_100, 48_000])
async def test_other_sample_rates(url, rate):
    async with open_dictation(url, Start(sample_rate=rate)) as client:
        await client.send_audio(soxr.resample(recording()[: to_samples(FIRST)], SAMPLE_RATE, rate))
        await client.send(Stop())
        assert (await Copy().until(client, events.Done)).text == text_until(FIRST)
    assert Store().summary(client.ready.id).seconds == FIRST


async def test_two_clients_do_not_disturb_each_other(url):
    (one, first), (other, second) = await asyncio.gather(
        _dictate(url, 0, FIRST), _dictate(url, FIRST, SECOND)
    )
    assert one.id != other.id
    assert (first.text, f"{first.text} {second.text}") == (text_until(FIRST), text_until(SECOND))


async def test_two_clients_cannot_write_one_dictation(url):
    async with open_dictation(url, Start()) as client:
        with pytest.raises(ScribeError, match="open elsewhere"):
            await _dictate(url, 0, 1, resume=client.ready.id)
        assert "open elsewhere" in failure(run("rename", client.ready.id, "Mine"))


def test_a_port_in_use():
    with bind("127.0.0.1", 0) as taken:
        assert "--port" in failure(run("serve", "--port", taken.getsockname()[1]))


async def test_resuming_brings_back_everything_and_goes_on(url, engines, home):
    start = Start(name="Rao", heading="S.C. 12", terms=(Term("Kochi"),), style="numbered_paragraphs = false")
    async with open_dictation(url, start) as client:
        await speak(client, 0, FIRST)
        await client.send(Pause())
        copy = Copy()
        while copy.text != text_until(FIRST):
            await copy.until(client, events.Final)
        await client.send(Correct(revision=copy.revision, start=0, end=5, text="Madam", seconds=9, ref="a"))
        await client.send(Review(revision=copy.revision, start=0, end=11))
        await client.send(AddTerm(written="Sreelatha"))
        await client.send(Stop())
        await copy.until(client, events.Done)
        assert copy.of(events.Edit)[0].ref == "a"
    ready, again = await _dictate(url, FIRST, SECOND, resume=client.ready.id)
    assert (ready.id, ready.name, ready.heading) == (client.ready.id, "Rao", "S.C. 12")
    assert engines.recogniser.requests[-1].terms == ("Kochi", "Sreelatha")
    assert again.of(events.Final)[0].text == copy.text
    assert again.of(events.Reviewed) == [events.Reviewed(0, 11)]
    assert again.of(events.Corrections)[0].pace > 1
    assert again.text == "Madam" + text_until(SECOND)[5:] == Path(ready.text_file).read_text("utf-8").strip()
    assert not Store().folder(ready.id).details().numbered_paragraphs
    with pytest.raises(ScribeError, match="not 'hi'"):
        await _dictate(url, 0, 1, resume=ready.id, language="hi")


async def test_only_its_owner_can_read_a_dictation_even_while_it_is_open(url, home):
    async with open_dictation(url, Start()) as client:
        await speak(client, 0, SECOND)
        await Copy().until(client, events.Final)
        modes = {}
        for path in home.rglob("*"):
            with suppress(FileNotFoundError):
                modes[path.name] = path.stat().st_mode & 0o077
    assert "journal.sqlite-wal" in modes
    assert set(modes.values()) == {0}


async def test_a_span_plays_its_own_audio_until_that_is_dropped(url):
    ready, copy = await _dictate(url, 0, SECOND)
    word = copy.of(events.Final)[-1].words[-1]
    play = Play(revision=copy.revision, start=word.offset, end=len(copy.text), ref="p")

    async def answer():
        async with open_dictation(url, Start(resume=ready.id)) as client:
            await client.send(play)
            await client.send(Stop())
            await (heard := Copy()).until(client, events.Done)
        return next(event for event in heard.events if getattr(event, "ref", None) == "p")

    clip = await answer()
    assert clip.start < word.start < word.end < clip.end < clip.start + 1
    audio = from_pcm(clip.pcm)
    assert np.corrcoef(audio, recording()[to_samples(clip.start) :][: len(audio)])[0, 1] > 0.9
    Store().drop_audio(ready.id)
    assert "no audio" in (await answer()).message


def test_the_client_in_the_docs_works_with_the_real_model(server_url, tmp_path):
    manual = (Path(__file__).parents[3] / "docs/reference/protocol.md").read_text("utf-8")
    (client := tmp_path / "client.py").write_text(regex.search(r"(?s)```python\n(.*?)```", manual)[1])
    with wave.open(str(speech := tmp_path / "speech.wav"), "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        file.writeframes(to_pcm(recording()[: to_samples(FIRST)]))
    printed = subprocess.check_output([sys.executable, client, server_url, speech], text=True)
    assert "teacher at the village school" in printed.lower()
