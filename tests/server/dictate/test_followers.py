import asyncio
import json
import socket
from pathlib import Path

import jsonschema
import msgspec
import pytest
from websockets.asyncio.client import connect

from dictation.protocol import events
from dictation.protocol.operations import AddTerm, Correct, Play, Review, Undo
from scribe_live import ScribeError
from server.client.client import open_dictation
from server.dictate import subscriber
from server.protocol.messages import PATH, Pause, Start, Stop
from server.protocol.schema import schema
from tests.stand_in import Copy, speak, text_until
from tests.support import TOKEN

FIRST, SECOND = 5.2, 8.8


async def _say(client, copy, start, end):
    await speak(client, start, end)
    await client.send(Pause())
    while not copy.text.endswith(text_until(end)[-10:]):
        await copy.until(client, events.Final)


def _marks(copy):
    marks = []
    for score in copy.of(events.Scored):
        marks[score.drop_from :] = score.marks
    return marks


async def test_a_late_joiner_sees_the_same_text_edits_and_score(url):
    script = text_until(99).replace("Zubak", "not")
    async with open_dictation(url, Start(script=script)) as speaker:
        await _say(speaker, spoken := Copy(), 0, FIRST)
        await speaker.send(Review(revision=spoken.revision, start=0, end=11))
        await speaker.send(AddTerm(written="Kochi"))
        await spoken.until(speaker, events.Terms)
        async with open_dictation(url, Start(follow=speaker.ready.id)) as editor:
            assert [term.written for term in editor.ready.terms] == ["Kochi"]
            await (seen := Copy()).until(editor, events.Scored)
            assert (seen.text, seen.of(events.Reviewed)) == (spoken.text, [events.Reviewed(0, 11)])
            await editor.send(Undo(ref="refused"))
            await editor.send(Correct(revision=seen.revision, start=6, end=11, text="Madam", ref="e"))
            assert (await seen.until(editor, events.Edit)).ref == "e"
            assert (await spoken.until(speaker, events.Edit)).ref is None
            await _say(speaker, spoken, FIRST, SECOND)
            await speaker.send(Play(revision=spoken.revision, start=0, end=5))
            await speaker.send(Stop())
            await asyncio.gather(spoken.until(speaker, events.Done), seen.until(editor, events.Done))
    assert "Madam" in seen.text == spoken.text
    assert _marks(seen) == _marks(spoken) != []
    assert [len(copy.of(kind)) for copy in (spoken, seen) for kind in (events.Notice, events.Clip)] == [
        0,
        1,
        1,
        0,
    ]
    published = json.loads((Path(__file__).parents[3] / "docs" / "protocol.schema.json").read_text())
    assert published == json.loads(json.dumps(schema())), (
        "run: python -m server.protocol.schema > docs/protocol.schema.json"
    )
    validator = jsonschema.Draft202012Validator(published)
    for event in {type(event): event for event in [editor.ready, *spoken.events, *seen.events]}.values():
        validator.validate(json.loads(msgspec.json.encode(event)))
    assert not validator.is_valid({"type": "edit", "start": 0, "end": 1, "text": "", "cause": "recogniser"})


async def test_following_what_has_ended_gives_its_text(url):
    async with open_dictation(url, Start()) as speaker:
        await speak(speaker, 0, FIRST)
        await speaker.send(Stop())
        await Copy().until(speaker, events.Done)
    async with open_dictation(url, Start(follow=speaker.ready.id)) as editor:
        assert (await Copy().until(editor, events.Done)).text == text_until(FIRST)


async def test_a_follower_can_neither_speak_nor_end_the_dictation(url):
    async with open_dictation(url, Start()) as speaker:
        async with open_dictation(url, Start(follow=speaker.ready.id)) as editor:
            await speak(editor, FIRST, SECOND)
            with pytest.raises(ScribeError, match="sends no audio"):
                await Copy().until(editor, events.Done)
        async with open_dictation(url, Start(follow=speaker.ready.id)) as editor:
            await editor.send(Stop())
            assert (await Copy().until(editor, events.Done)).text == ""
        await _say(speaker, copy := Copy(), 0, FIRST)
    assert copy.text == text_until(FIRST)


async def test_a_stalled_reader_is_cut_off_and_delays_no_one(url, monkeypatch):
    monkeypatch.setattr(subscriber, "MOST_UNSENT_BYTES", 2**20)
    narrow = socket.socket()
    narrow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    narrow.connect(("127.0.0.1", int(url.rpartition(":")[2])))
    headers = {"Authorization": f"Bearer {TOKEN}"}
    async with (
        open_dictation(url, Start()) as speaker,
        connect(url + PATH, sock=narrow, additional_headers=headers, proxy=None) as stalled,
    ):
        await stalled.send(json.dumps({"type": "start", "follow": speaker.ready.id}))
        await stalled.recv()
        stalled.transport.pause_reading()
        copy = Copy()
        for letter in "ab" * 20:  # Far more than the system's buffers hold.
            await speaker.send(
                Correct(revision=copy.revision, start=0, end=len(copy.text), text=letter * 99_999)
            )
            await copy.until(speaker, events.Edit)
        await _say(speaker, copy, 0, FIRST)
        stalled.transport.resume_reading()
        while (event := json.loads(await stalled.recv()))["type"] != "error":
            pass
    assert "did not read" in event["message"]
