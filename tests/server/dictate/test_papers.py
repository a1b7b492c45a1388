import asyncio
import json

from dictation.protocol import events
from dictation.protocol.fields import Fields
from dictation.protocol.operations import Correct, Describe, Flush, Lock, SetKind
from server.client.client import open_dictation
from server.client.connect import http_request
from server.protocol.messages import Start, Stop
from tests.stand_in import Copy, speak, text_until
from tests.support import TOKEN


def _labels(copy):
    outline = []
    for event in copy.of(events.Outline):
        outline[event.drop_from :] = event.paragraphs
    return [(each.line, each.kind, each.label) for each in outline]


async def _get(url, route):
    return json.loads(await asyncio.to_thread(http_request, url, TOKEN, f"/v1/dictations/{route}"))


async def test_a_flush_is_answered_after_the_last_words_and_a_lock_holds(url):
    fields = Fields(paper="deposition", case="S.C. 1/2024", witness="PW1")
    async with open_dictation(url, Start(fields=fields)) as client:
        await speak(client, 0, 3.6)
        await client.send(Flush())
        await (copy := Copy()).until(client, events.Flushed)
        assert copy.text.split() == text_until(3.6).split()
        await client.send(Lock())
        assert await copy.until(client, events.Described) == events.Described(fields, True)
        await client.send(Describe(fields=Fields(case="S.C. 2/2024")))
        assert "locked" in (await copy.until(client, events.Notice)).message
        await client.send(Correct(revision=copy.revision, start=0, end=0, text="Not "))
        await copy.until(client, events.Edit)
        about, record = await _get(url, client.ready.id), await _get(url, f"{client.ready.id}.json")
    assert about["file_stem"] == "S.C. 1-2024 PW1"
    assert "Not checked yet" in about["unchecked"] and "empty: court, judge" in about["unchecked"]
    assert [each["text"].split()[0] for each in record["corrections"]] == ["Not"]
    async with open_dictation(url, Start(resume=client.ready.id, fields=Fields(case="2"))) as again:
        assert (again.ready.locked, again.ready.fields) == (True, fields)


async def test_every_client_gets_the_numbers_that_will_be_printed(url):
    expected = [(0, "heading", ""), (2, "narrative", "1."), (3, "question", ""), (5, "narrative", "2.")]
    async with open_dictation(url, Start()) as client:
        await client.send(Correct(revision=0, start=0, end=0, text="Facts\n\nOne.\nQ. Why?\n\nTwo."))
        await client.send(SetKind(revision=1, offset=2, kind="heading"))
        await client.send(Flush())
        await (copy := Copy()).until(client, events.Flushed)
        assert _labels(copy) == expected
        async with open_dictation(url, Start(follow=client.ready.id)) as follower:
            await (seen := Copy()).until(follower, events.Outline)
            assert _labels(seen) == expected
        await client.send(Stop())
        await copy.until(client, events.Done)
    for start in (Start(follow=client.ready.id), Start(resume=client.ready.id)):
        async with open_dictation(url, start) as later:
            await (seen := Copy()).until(later, events.Outline)
            assert _labels(seen) == expected
