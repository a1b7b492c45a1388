"""One client's link fails while it speaks, and another resumes the dictation."""

import asyncio
import wave
from contextlib import asynccontextmanager

import httpx
import pytest
import regex

from dictation.journal.store import Store
from dictation.protocol import events
from dictation.protocol.operations import Correct
from models.audio import to_pcm
from models.recogniser import to_samples
from scribe_live import ScribeError
from server.client.client import open_dictation
from server.protocol.messages import Pause, Start, Stop
from tests.server.proxy import proxied
from tests.stand_in import Copy, recording, speak, text_until
from tests.support import TOKEN

FIRST, SECOND, STALLED = 5.2, 8.8, 19


@asynccontextmanager
async def _cut_off(url):
    """A client that has written much more to its dead link than a second one will say, and a follower."""
    async with (
        proxied(url) as proxy,
        open_dictation(proxy.url, Start()) as first,
        open_dictation(url, Start(follow=first.ready.id)) as follower,
    ):
        await speak(first, 0, FIRST)
        await first.send(Pause())
        seen = Copy()
        while seen.text != text_until(FIRST):
            await seen.until(follower, events.Final)
        await first.send(Correct(revision=0, start=0, end=0, text=""))
        await Copy().until(first, events.Notice)
        proxy.stall()
        await speak(first, FIRST, STALLED)
        proxy.target = "ws://127.0.0.1:0"
        proxy.cut_all()
        await Copy().until(first, events.Notice)
        yield first, proxy, follower, seen


@pytest.mark.parametrize("second_has_stopped", [True, False])
async def test_the_first_client_is_told_and_keeps_its_audio(url, second_has_stopped):
    async with (
        _cut_off(url) as (first, proxy, follower, seen),
        open_dictation(url, Start(resume=first.ready.id)) as second,
    ):
        await speak(second, FIRST, SECOND)
        await second.send(Stop() if second_has_stopped else Pause())
        copy = Copy()
        assert "new paragraph" in (await copy.until(second, events.Notice)).message
        if second_has_stopped:
            await copy.until(second, events.Done)
        proxy.target = url
        with pytest.raises(ScribeError, match="took this dictation over") as failure:
            await Copy().until(first, events.Done)
        await second.send(Stop())
        text = (await seen.until(follower, events.Done)).text
    assert text == text_until(FIRST) + "\n\n" + text_until(SECOND).removeprefix(text_until(FIRST) + " ")
    assert Store().summary(first.ready.id).seconds == pytest.approx(SECOND, abs=0.002)
    with wave.open(regex.search(r"is in (\S+)\.", str(failure.value))[1]) as file:
        kept = file.readframes(file.getnframes())
    assert kept.endswith(to_pcm(recording()[to_samples(FIRST) : to_samples(STALLED)]))


@pytest.mark.parametrize("meanwhile", ["a look", "an export"])
async def test_with_no_other_audio_the_first_client_goes_on_and_so_does_its_follower(
    url, meanwhile, monkeypatch
):
    monkeypatch.setattr("server.dictate.room.LINGER_SECONDS", 1 if meanwhile == "an export" else 15)
    async with _cut_off(url) as (first, proxy, follower, seen):
        following = asyncio.create_task(seen.until(follower, events.Done))
        if meanwhile == "a look":
            async with open_dictation(url, Start(resume=first.ready.id)) as second:
                await second.send(Stop())
                await Copy().until(second, events.Done)
        else:
            headers = {"Authorization": f"Bearer {TOKEN}"}
            async with httpx.AsyncClient(trust_env=False, timeout=60, headers=headers) as http:
                answer = await http.get(f"{url.replace('ws', 'http')}/v1/dictations/{first.ready.id}.txt")
            assert answer.text.strip() == text_until(FIRST)
        proxy.target = url
        await speak(first, STALLED, 99)
        await first.send(Stop())
        assert (await following).text == text_until(99)
