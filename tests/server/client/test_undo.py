"""The Python client, with the screen's buffer, against a real server."""

import asyncio
from contextlib import AsyncExitStack

from dictation.protocol.operations import Correct, Redo, Undo
from server.client.client import open_dictation
from server.protocol.messages import Start
from tests.server.client.undo_script import TEXT, undo_script
from tests.server.page.driving import eventually
from tui.screen.state.buffer import Buffer
from tui.screen.state.sync import EditSync


async def _listen(client, sync):
    async for event in client.events():
        sync.handle(event)


async def test_one_correction_is_one_step_of_its_authors_undo(url):
    async with AsyncExitStack() as stack:
        speaker = await stack.enter_async_context(open_dictation(url, Start()))
        follower = await stack.enter_async_context(open_dictation(url, Start(follow=speaker.ready.id)))
        people = [EditSync(client, Buffer()) for client in (speaker, follower)]
        for client, sync in zip((speaker, follower), people, strict=True):
            stack.callback(asyncio.create_task(_listen(client, sync)).cancel)
        await speaker.send(Correct(revision=0, start=0, end=0, text=TEXT, author="another"))
        await eventually(lambda: all(each.buffer.text == TEXT for each in people))
        for person, action, *arguments in undo_script(seed=1, rounds=15):
            sync = people[person]
            if action == "type":
                sync.buffer.type(*arguments, 0)
                continue
            if action == "save":
                await sync.save()
            else:
                await sync.ask(lambda ref, kind={"undo": Undo, "redo": Redo}[action]: kind(ref=ref))
                assert sync.buffer.text == arguments[0]
            await eventually(lambda: people[0].buffer.text == people[1].buffer.text)
        assert "nothing to undo" in (await people[0].ask(lambda ref: Undo(ref=ref))).message
