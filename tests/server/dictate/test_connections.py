"""Clients that come, go or speak at an awkward moment."""

import asyncio
import json
import tempfile
import threading
import wave
from contextlib import asynccontextmanager
from pathlib import Path

import httpx
import pytest
import regex
from websockets.asyncio.client import connect

from dictation.protocol import events
from dictation.protocol.operations import Correct
from dictation.session.live import LiveDictation
from models.audio import to_pcm
from models.recogniser import to_samples
from scribe_live import ScribeError
from server.client.client import open_dictation
from server.dictate import room
from server.dictate.subscriber import Subscriber
from server.protocol.messages import PATH, Start, Stop
from tests.server.proxy import proxied
from tests.stand_in import Copy, recording, speak, text_until
from tests.support import TOKEN

FIRST, SECOND = 5.2, 8.8
NOWHERE = "ws://127.0.0.1:0"
AUTHORISED = {"Authorization": f"Bearer {TOKEN}"}


@pytest.fixture
def hearing(engines, monkeypatch):
    """The recogniser waits until this is set."""
    release, transcribe = threading.Event(), engines.recogniser.transcribe
    monkeypatch.setattr(
        engines.recogniser, "transcribe", lambda request: release.wait(60) and transcribe(request)
    )
    yield release
    release.set()


@asynccontextmanager
async def _started(url, **fields):
    async with connect(url + PATH, additional_headers=AUTHORISED, proxy=None) as socket:
        await socket.send(json.dumps({"type": "start", **fields}))
        yield socket


async def _next(socket, *kinds):
    async with asyncio.timeout(60):
        while (event := json.loads(await socket.recv()))["type"] not in kinds:
            pass
    return event


def _audio(start, end, numbered=False):
    number = to_samples(start).to_bytes(8, "little") * numbered
    return number + to_pcm(recording()[to_samples(start) : to_samples(end)])


async def _deliver(socket, audio):
    await socket.send(audio)
    await socket.send('{"type": "undo"}')
    await _next(socket, "notice")


async def test_an_export_waits_for_the_words_of_a_client_that_has_gone(url, hearing):
    async with _started(url) as socket:
        dictation = (await _next(socket, "ready"))["id"]
        await _deliver(socket, _audio(0, FIRST))
    asyncio.get_running_loop().call_later(0.5, hearing.set)
    async with httpx.AsyncClient(trust_env=False, timeout=60, headers=AUTHORISED, verify=False) as http:
        answer = await http.get(f"{url.replace('ws', 'http')}/v1/dictations/{dictation}.txt")
    assert answer.text.strip() == text_until(FIRST)


async def test_a_key_that_comes_back_after_a_close_is_heard(url, hearing):
    async with _started(url, client="one-key-for-all") as socket:
        dictation = (await _next(socket, "ready"))["id"]
        await _deliver(socket, _audio(0, FIRST, numbered=True))
    async with _started(url, client="one-key-for-all", resume=dictation, since=0) as socket:
        await socket.send(_audio(FIRST, SECOND, numbered=True))
        await socket.send('{"type": "stop"}')
        asyncio.get_running_loop().call_later(0.3, hearing.set)
        assert (await _next(socket, "done"))["text"] == text_until(SECOND)


async def test_an_order_after_stop_is_answered(url, hearing):
    async with open_dictation(url, Start()) as client:
        await speak(client, 0, 2)
        await client.send(Stop())
        await client.send(Correct(revision=0, start=0, end=0, text="not", ref="late"))
        assert (await asyncio.wait_for(Copy().until(client, events.Notice), 20)).ref == "late"
        hearing.set()
        await Copy().until(client, events.Done)


async def test_a_followers_edit_waits_while_the_dictation_is_opened_again(url, monkeypatch):
    monkeypatch.setattr(room, "LINGER_SECONDS", 0.3)
    opening, release, real = threading.Event(), threading.Event(), room.Room._open
    async with proxied(url) as proxy, open_dictation(proxy.url, Start()) as speaker:
        await speak(speaker, 0, FIRST)
        async with _started(url, follow=speaker.ready.id) as editor:
            await _next(editor, "final")
            monkeypatch.setattr(
                room.Room, "_open", lambda self: (opening.set(), release.wait(60), real(self))[2]
            )
            proxy.target = NOWHERE
            proxy.cut_all()
            await _next(editor, "notice")
            proxy.target = url
            await asyncio.to_thread(opening.wait, 60)
            await asyncio.sleep(0.15)
            await editor.send(
                '{"type": "edit", "revision": 0, "start": 0, "end": 0, "text": "A", "ref": "e"}'
            )
            asyncio.get_running_loop().call_later(0.1, release.set)
            assert (await _next(editor, "edit"))["ref"] == "e"


async def test_a_long_message_is_taken_in_pieces(url, monkeypatch):
    sizes, add = [], LiveDictation.add
    monkeypatch.setattr(
        LiveDictation, "add", lambda self, audio: (sizes.append(len(audio)), add(self, audio))
    )
    async with _started(url, client="one-long-message") as socket:
        for message in (_audio(0, 2, numbered=True), _audio(0.5, FIRST, numbered=True), '{"type": "stop"}'):
            await socket.send(message)
        assert (await _next(socket, "done"))["text"] == text_until(FIRST)
    assert sum(sizes) == to_samples(FIRST) and max(sizes) <= to_samples(1)


def _rescued_samples(message):
    with wave.open(regex.search(r"is in (\S+)\.", message)[1]) as file:
        return file.getnframes()


async def test_audio_held_through_an_outage_is_not_taken_for_another_clients(url):
    async with proxied(url) as proxy, open_dictation(proxy.url, Start()) as first:
        proxy.target = NOWHERE
        proxy.cut_all()
        await Copy().until(first, events.Notice)
        await speak(first, 0, FIRST)
        async with open_dictation(url, Start(resume=first.ready.id)) as second:
            await speak(second, FIRST, SECOND)
            await second.send(Stop())
            await Copy().until(second, events.Done)
        proxy.target = url
        await first.send(Stop())
        with pytest.raises(ScribeError, match="Another client") as failure:
            await Copy().until(first, events.Done)
    assert _rescued_samples(str(failure.value)) == to_samples(FIRST)


async def test_leaving_a_server_that_has_gone_quiet_keeps_the_audio(url):
    async with proxied(url) as proxy, open_dictation(proxy.url, Start()) as client:
        proxy.stall()
        await speak(client, 0, 2)
    assert _rescued_samples(client.rescued) == to_samples(2)


@pytest.mark.parametrize("has_spare_disk", [True, False])
async def test_a_client_whose_own_disk_fails_still_says_what_happened(
    url, monkeypatch, tmp_path, has_spare_disk
):
    monkeypatch.setattr("server.client.resend_buffer.home_folder", lambda: Path(tmp_path, "unwritable"))
    async with proxied(url) as proxy, open_dictation(proxy.url, Start(), retry_seconds=0) as client:
        monkeypatch.setattr(
            tempfile, "gettempdir", lambda: tmp_path / ("" if has_spare_disk else "unwritable")
        )
        proxy.target = NOWHERE
        await client.send_audio(recording()[: to_samples(2)])
        proxy.cut_all()
        with pytest.raises(ScribeError, match="is in" if has_spare_disk else "could not be saved"):
            await asyncio.wait_for(Copy().until(client, events.Done), 20)


async def test_our_client_ignores_an_event_from_a_later_release(url, monkeypatch):
    class Novelty(events._Event, frozen=True):
        pass

    send = Subscriber.send
    monkeypatch.setattr(Subscriber, "send", lambda self, *events: send(self, Novelty(), *events))
    async with open_dictation(url, Start()) as client:
        await client.send(Stop())
        assert (await Copy().until(client, events.Done)).text == ""
