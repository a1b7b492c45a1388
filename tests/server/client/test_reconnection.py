import asyncio
import os
import random
import signal
import sys
import wave
from itertools import pairwise

import pytest
import regex
import soxr

from dictation.export import Transcript
from dictation.journal.store import Store
from dictation.protocol import events
from dictation.protocol.operations import Correct
from models.recogniser import SAMPLE_RATE, to_samples
from scribe_live import ScribeError
from server.client.client import open_dictation
from server.dictate import room
from server.protocol.messages import Start, Stop
from tests.server.proxy import proxied
from tests.stand_in import Copy, recording, speak, text_until

SECONDS = len(recording()) / SAMPLE_RATE
forking = pytest.mark.skipif(sys.platform != "linux", reason="needs fork and signals")


async def _typing_as_words_come(client, copy):
    """An insertion is the edit that would show if it were made twice. Gives how many were made."""
    typed, waiting = 0, False
    async for event in client.events():
        copy.take(event)
        if getattr(event, "ref", None) == "mine":
            assert waiting
            if isinstance(event, events.Edit):
                typed, waiting = typed + 1, False
            else:
                assert "has been stopped" in event.message
        elif isinstance(event, events.Final) and not waiting:
            waiting = True
            await client.send(Correct(revision=copy.revision, start=0, end=0, text=f"[{typed}] ", ref="mine"))
    return typed


def _check(copy, typed, dictation):
    assert copy.text == "".join(f"[{n}] " for n in reversed(range(typed))) + text_until(99)
    assert copy.text == Transcript.of(Store().folder(dictation)).text
    assert [summary.seconds for summary in Store().summaries()] == [pytest.approx(SECONDS, abs=0.002)]


async def _follow(url, dictation):
    async with open_dictation(url, Start(follow=dictation)) as client:
        await (copy := Copy()).until(client, events.Done)
    return copy


async def test_a_hundred_cuts_lose_and_double_nothing(url):
    async with proxied(url, seed=6) as proxy, proxied(url, seed=7) as other:
        async with open_dictation(proxy.url, Start()) as client:
            following = asyncio.create_task(_follow(other.url, client.ready.id))
            typing = asyncio.create_task(_typing_as_words_come(client, copy := Copy()))
            proxy.cuts_left, other.cuts_left = 100, 20
            for at in range(0, len(recording()), 1600):
                await client.send_audio(recording()[at : at + 1600])
                await asyncio.sleep(0.01)
                while not client.connected:  # So that the cuts are spread over the speech.
                    assert not typing.done(), typing.exception()
                    await asyncio.sleep(0.005)
            assert proxy.cuts_left == 0
            await client.send(Stop())
            typed = await typing
        assert (await following).text == copy.text
    assert typed > 3
    _check(copy, typed, client.ready.id)


async def test_a_cut_before_ready_makes_one_dictation(url):
    async with proxied(url, cuts=3, seed=1, most_bytes=(10_000, 400)) as proxy:
        async with open_dictation(proxy.url, Start()) as client:
            assert [summary.id for summary in Store().summaries()] == [client.ready.id]
        assert proxy.cuts_left < 3


@forking
@pytest.mark.parametrize(("rate", "ending"), [(16_000, signal.SIGKILL), (44_100, signal.SIGTERM)])
async def test_a_restarted_server_goes_on_within_a_word(killable_server, rate, ending):
    audio, chance = soxr.resample(recording(), SAMPLE_RATE, rate), random.Random(rate)
    ends = [*sorted(chance.randrange(len(audio)) for _ in range(4)), len(audio)]
    async with proxied("") as proxy:
        with killable_server() as (proxy.target, pid):
            opening = open_dictation(proxy.url, Start(sample_rate=rate))
            client = await opening.__aenter__()
            following = asyncio.create_task(_follow(proxy.url, client.ready.id))
            typing = asyncio.create_task(_typing_as_words_come(client, copy := Copy()))
            await client.send_audio(audio[: ends[0]])
            await asyncio.sleep(0.3)
        for start, end in pairwise(ends):
            with killable_server() as (proxy.target, pid):
                for at in range(start, end, rate // 10):
                    await client.send_audio(audio[at : min(at + rate // 10, end)])
                    await asyncio.sleep(0.01)
                while not client.connected:
                    await asyncio.sleep(0.01)
                if end == len(audio):
                    await client.send(Stop())
                    typed = await typing
                    assert (await following).text == copy.text
                os.kill(pid, ending)
                while client.connected and not typing.done():
                    await asyncio.sleep(0.01)
        await opening.__aexit__(None, None, None)
    _check(copy, typed, client.ready.id)


async def test_a_long_outage_splits_no_word(url, monkeypatch):
    monkeypatch.setattr(room, "LINGER_SECONDS", 0.3)
    async with proxied(url) as proxy, open_dictation(proxy.url, Start()) as client:
        await speak(client, 0, 3.1)
        await (copy := Copy()).until(client, events.Final)
        proxy.target = "ws://127.0.0.1:0"
        proxy.cut_all()
        await speak(client, 3.1, 99)
        assert "Trying again" in (await copy.until(client, events.Notice)).message
        proxy.target = url
        await client.send(Stop())
        await copy.until(client, events.Done)
    _check(copy, 0, client.ready.id)


async def test_a_client_that_gives_up_keeps_the_audio_that_was_not_stored(url, home):
    async with proxied(url) as proxy, open_dictation(proxy.url, Start(), retry_seconds=0) as client:
        proxy.target = "ws://127.0.0.1:0"
        await client.send_audio(recording()[: to_samples(2)])
        proxy.cut_all()
        with pytest.raises(ScribeError, match="was lost") as failure:
            await Copy().until(client, events.Done)
    with wave.open(path := regex.search(r"is in (\S+)\.", str(failure.value))[1]) as file:
        assert file.getnframes() == to_samples(2)
    assert (home / path).stat().st_mode & 0o077 == 0
