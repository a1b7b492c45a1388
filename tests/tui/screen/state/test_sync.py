from types import SimpleNamespace

import msgspec

from dictation.protocol.events import Event, Final
from tests.server.client.cases import shared_cases
from tui.screen.state.buffer import Buffer
from tui.screen.state.sync import EditSync


@shared_cases("sync")
async def test_shared_case(case):
    sent, replies = [], iter(case["replies"])

    async def send(edit):
        sent.append([edit.revision, edit.start, edit.end, edit.text])
        for event in next(replies):
            sync.handle(msgspec.convert(event | {"ref": event.get("ref") and edit.ref}, Event))

    sync = EditSync(SimpleNamespace(send=send), buffer := Buffer())
    sync.handle(Final(case["text"]))
    for change in case["typed"]:
        buffer.type(*change, now=0)
    await sync.save()
    assert (sent, buffer.text, sync.refusal) == (case["sent"], case["shown"], case["refusal"])
