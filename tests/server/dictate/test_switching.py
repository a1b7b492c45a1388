"""Two languages in one dictation, through a real socket."""

import asyncio
import random
import sys

import pytest
import regex

from dictation.document.entries import Details, LanguageSwitch
from dictation.export import Transcript
from dictation.journal.journal import Journal
from dictation.journal.store import Store
from dictation.protocol import events
from dictation.protocol.operations import Flush, Switch
from dictation.session.recovery import transcribe_rest
from models.recogniser import to_samples
from scribe_live import ScribeError
from server.client.client import open_dictation
from server.protocol.messages import Pause, Start, Stop
from tests.server.proxy import proxied
from tests.stand_in import Copy, recording, speak, spoken
from tests.two_languages import TwoEngines, before_word, mixed_text, speak_in_turns


@pytest.fixture(scope="module")
def engines():
    return TwoEngines()


async def _finish(client):
    """The words alone, since the stand-in writes no marks."""
    await client.send(Stop())
    return _words((await Copy().until(client, events.Done)).text)


def _words(text):
    return regex.sub(r"[.।]", "", text)


async def test_speech_keeps_its_language_however_far_behind_the_recogniser_is(url, engines):
    engines.recogniser.may_answer.clear()
    engines.recogniser.asked.clear()
    async with open_dictation(url, Start()) as client:
        await speak_in_turns(client, 3, 9, 14, 20)
        copy = Copy()
        answers = [await copy.until(client, events.Switched) for _ in range(3)]
        assert not copy.text
        engines.recogniser.may_answer.set()
        assert await _finish(client) == mixed_text(3, 9, 14, 20)
    assert [(each.language, each.at) for each in answers] == [
        (language, pytest.approx(before_word(edge), abs=0.001))
        for language, edge in (("hi", 3), ("en", 9), ("hi", 14))
    ]
    for request in engines.recogniser.asked:
        other_script = r"\p{Latin}" if request.language == "hi" else r"\p{Devanagari}"
        assert not regex.search(other_script, request.context + request.known)


async def test_the_other_model_loads_unasked_and_an_early_switch_keeps_its_place(url, engines):
    engines.hindi_wanted.clear()
    engines.hindi_loaded.clear()
    async with open_dictation(url, Start(other_language="hi")) as client:
        assert await asyncio.to_thread(engines.hindi_wanted.wait, 60)
        await speak(client, 0, before_word(4))
        await client.send(Flush())
        await (copy := Copy()).until(client, events.Flushed)
        assert _words(copy.text) == mixed_text(4)
        await client.send(Pause())  # As with push-to-talk.
        await client.switch_language()
        assert (client.speaking, client.next_language) == ("hi", "en")
        await speak(client, before_word(4), before_word(9))
        engines.hindi_loaded.set()
        await client.send(Stop())
        assert _words((await copy.until(client, events.Done)).text) == mixed_text(4, 9)


@pytest.mark.parametrize("seed", range(2))
async def test_a_bad_network_neither_moves_nor_repeats_a_switch(url, seed):
    edges = 2, 5, 6, 11, 15, 18
    async with proxied(url, 12, seed, (60_000, 2_000)) as proxy, open_dictation(proxy.url, Start()) as client:
        await speak_in_turns(client, *edges, pace=20)
        assert await _finish(client) == mixed_text(*edges)
    starts = [switch.start for switch in Store().folder(client.ready.id).details().switches]
    assert starts == pytest.approx([spoken()[edge].start for edge in edges[:-1]], abs=1)


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork and signals")
async def test_a_server_that_is_killed_again_and_again_keeps_each_word_in_its_language(killable_server):
    edges, chance = (2, 5, 6, 11, 15, 18, 24), random.Random(1)

    async def dictate(url):
        async with open_dictation(url, Start(), retry_seconds=120) as client:
            opened.set()
            await speak_in_turns(client, *edges, pace=5)
            return await _finish(client)

    opened = asyncio.Event()
    async with proxied("") as proxy:
        with killable_server() as (proxy.target, _):
            dictating = asyncio.create_task(dictate(proxy.url))
            await opened.wait()
        for _ in range(3):
            with killable_server() as (proxy.target, _):
                await asyncio.sleep(chance.uniform(0.2, 1))
        with killable_server() as (proxy.target, _):
            assert await dictating == mixed_text(*edges)


def _crashed(until, *switches):
    """Its audio is stored up to that word, and none is transcribed."""
    stored = tuple(LanguageSwitch(language, spoken()[edge].start) for language, edge in switches)
    journal = Journal(Store().create(Details(created=0, language="en", model="base", switches=stored)))
    journal.add_audio(recording()[: to_samples(before_word(until))])
    journal.end_take()
    journal.save()
    journal.close()
    return journal.folder


async def test_stored_audio_is_recovered_in_the_language_it_was_spoken_in(engines):
    folder = _crashed(14, ("hi", 3), ("en", 9))
    await transcribe_rest(engines.get("en"), folder, engines.get)
    assert _words(Transcript.of(folder).text) == mixed_text(3, 9, 14)


async def test_a_resumed_dictation_goes_on_in_the_last_language_that_has_its_audio(url, engines):
    folder = _crashed(6, ("hi", 3), ("en", 9))  # The audio before the second switch was lost with the server.
    for start, end in ((6, 11), (11, 13)):
        engines.recogniser.asked.clear()
        async with open_dictation(url, Start(resume=folder.id)) as client:
            assert (client.ready.language, client.speaking, client.ready.other_language) == ("en", "hi", "hi")
            await speak(client, before_word(start), before_word(end))
            assert await _finish(client) == mixed_text(3, end)
    assert engines.recogniser.asked[0].context
    assert not any(regex.search(r"\p{Latin}", request.context) for request in engines.recogniser.asked)


async def test_a_follower_learns_the_language(url):
    async with open_dictation(url, Start()) as client:
        await client.send(Switch(language="hi"))
        await Copy().until(client, events.Switched)
        async with open_dictation(url, Start(follow=client.ready.id)) as follower:
            assert follower.speaking == "hi"


@pytest.mark.parametrize(
    ("settings", "start", "other"),
    [
        ("", {"language": "hi"}, "en"),
        ('language = "Hindi"', {"language": "en"}, "hi"),
        ('language = "hi"\nother_language = "ml"', {"language": "en"}, "ml"),
        ('other_language = "ml"', {"language": "hi"}, "en"),
        ('other_language = "ml"', {"other_language": "hi"}, "hi"),
        ("", {"language": "hi", "other_language": "hi"}, None),
    ],
)
async def test_which_is_the_other_language(url, home, settings, start, other):
    home.mkdir(exist_ok=True)
    (home / "settings.toml").write_text(settings)
    async with open_dictation(url, Start(**start)) as client:
        assert client.ready.other_language == other


async def test_with_no_other_language_or_no_model_for_it_the_dictation_goes_on(url):
    async with open_dictation(url, Start()) as client:
        with pytest.raises(ScribeError, match="--other-language"):
            await client.switch_language()
    async with open_dictation(url, Start(other_language="ml")) as client:
        assert "cannot be switched" in (await Copy().until(client, events.Notice)).message
        await client.switch_language()
        assert "no model for 'ml'" in (await Copy().until(client, events.Notice)).message
        assert client.speaking == "en"
        await speak(client, 0, before_word(4))
        assert await _finish(client) == mixed_text(4)
