"""A dictation during which the disk fills. Run it with SCRIBE_LIVE_HOME on a small disk of its own."""

import asyncio
import resource
import sys
from contextlib import suppress

from dictation.export import Transcript
from dictation.journal.store import Store
from dictation.protocol import events
from scribe_live.paths import home_folder
from server.app import create_app
from server.client.client import open_dictation
from server.protocol.messages import Start, Stop
from server.runner import in_background
from tests.stand_in import Copy, StandInEngines, speak, text_until
from tests.support import TOKEN


class Disk:
    def fill(self):
        with suppress(OSError), (home_folder() / "ballast").open("ab", buffering=0) as file:
            while True:
                file.write(bytes(4096))

    def free(self):
        (home_folder() / "ballast").unlink()


class Quota:
    """No write succeeds, so the journal's reserve is no help either."""

    def fill(self):
        resource.setrlimit(resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))

    def free(self):
        resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)


async def dictate(url, disk):
    copy = Copy()
    async with open_dictation(url, Start()) as client:
        folder = Store().folder(client.ready.id)
        await speak(client, 0, 5.2)
        await copy.until(client, events.Final)
        disk.fill()
        await speak(client, 5.2, 8.8)
        assert "Free some space" in (await copy.until(client, events.Paused)).message
        with suppress(TimeoutError):
            await asyncio.wait_for(copy.until(client, events.Resumed), 1.2)
        assert not copy.of(events.Resumed)
        assert Transcript.of(folder).text.startswith(copy.text)
        disk.free()
        await copy.until(client, events.Resumed)
        await speak(client, 8.8, 14.8)
        if isinstance(disk, Disk):  # The operator gives up on a full disk, and still loses nothing.
            disk.fill()
        await client.send(Stop())
        await copy.until(client, events.Done)
    if isinstance(disk, Disk):
        disk.fill()
    assert copy.text == Transcript.of(folder).text == text_until(14.8)
    assert Store().summary(folder.id).seconds == 14.8
    Store().drop_audio(folder.id)
    Store().delete(folder.id)


if __name__ == "__main__":
    with in_background(create_app(StandInEngines(), TOKEN)) as address:
        asyncio.run(dictate(address, Disk() if sys.argv[1] == "disk" else Quota()))
