"""What the user changes in real Writer reaches the stored dictation."""

import asyncio
import random
from contextlib import asynccontextmanager

import pytest

from dictation.journal.store import Store
from dictation.protocol.events import Final
from server.app import create_app
from server.client.client import open_dictation
from server.libreoffice.launch import connect_to_office
from server.libreoffice.messages import Begin, Echo, line
from server.libreoffice.relay import Relay
from server.protocol.messages import Pause, Start, Stop
from server.runner import in_background
from tests.integrations.libreoffice.driving import Dictation
from tests.stand_in import StandInEngines, speak, text_until
from tests.support import TOKEN
from tui.libreoffice import begin


@pytest.fixture(scope="module")
def url():
    with in_background(create_app(StandInEngines(), TOKEN)) as address:
        yield address


class Desk:
    """A dictation into Writer, through the real relay and server."""

    def __init__(self, client, user, writer):
        self.client, self._user, self._writer = client, user, writer

    async def say(self, start, end):
        await speak(self.client, start, end)
        await self.client.send(Pause())
        await self._until(self._user.text, lambda text: text_until(end).split()[-1] in text)

    async def records(self, wanted):
        file = Store().folder(self.client.ready.id).path / "text.txt"
        await self._until(lambda: file.read_text("utf-8").strip(), lambda text: text == wanted.strip())

    async def _until(self, read, is_met):
        for _ in range(600):
            self._writer.write(line(Echo()))  # Writer then reports without waiting for a rest.
            await asyncio.sleep(0.05)
            if is_met(text := read()):
                return
        pytest.fail(f"It stayed {text!r}, and Writer has {self._user.text()!r}")


@asynccontextmanager
async def dictating(url, user):
    with connect_to_office() as connection:
        begin(connection, Begin())
        async with open_dictation(url, Start()) as client:
            streams = await asyncio.open_unix_connection(sock=connection.dup())
            running = asyncio.create_task(Relay(client, streams, None, lambda _: None).run())
            try:
                yield Desk(client, user, streams[1])
            finally:
                await client.send(Stop())
                await asyncio.wait_for(running, 60)
                streams[1].close()


async def test_corrections_undo_and_redo_reach_the_record_and_the_form_around_them_does_not(url, user):
    user.write("Deposition of the first witness for the prosecution:")
    user.command("InsertPara")
    user.write("Read over")
    user.go_after("prosecution:")
    async with dictating(url, user) as desk:
        await desk.say(0, 2)
        assert user.undo().count("Zub") < 2
        while "Zub" in user.text():
            user.undo()
        await desk.records("")
        while "Zubal" not in user.text():
            user.command("Redo")
        await desk.records("Zubak Zubal")
        user.select("Zubal")
        user.write("did not pay")
        user.select("first")
        user.write("second")
        await desk.records("Zubak did not pay")
        user.go_after("not pay")
        await desk.say(2, 3.6)
        rest = text_until(3.6).removeprefix("Zubak Zubal")
        await desk.records("Zubak did not pay" + rest)
        user.go_after("Zubak")
        await desk.say(3.6, 5.2)  # In the middle of the earlier words.
        user.select("did")
        user.write("does")
        await desk.records("Zubak does not pay" + text_until(5.2).removeprefix("Zubak Zubal"))


async def test_any_changes_leave_the_record_as_writer_has_it(url, user):
    chance = random.Random(4)
    async with dictating(url, user) as desk:
        await desk.say(0, 5.2)
        for turn in range(24):
            if turn == 12:
                user.command("GoToEndOfDoc")
                await desk.say(5.2, 8.8)
            if turn % 4 == 3:
                user.undo()
            else:
                user.go_back(chance.randrange(len(user.text())))
                for _ in range(chance.choice([0, 1, 6])):
                    user.command("SwBackspace")
                user.write(chance.choice(["x", " not", "50,000", " साक्षी", "𝟗"]))
            await desk.records(user.text())
        whole = user.text()
        user.command("SelectAll")
        user.command("Delete")
        await desk.records("")
        user.undo()
        await desk.records(whole)


def test_corrections_far_apart_in_a_long_text_are_each_found_and_nothing_else(user):
    text = "\n\n".join(" ".join(f"p{line}w{word}x" for word in range(50)) + "." for line in range(20))
    with connect_to_office() as connection:
        connection.settimeout(60)
        dictation = Dictation(connection)
        dictation.deliver(Final(text))
        for word in ("p0w0x", "p9w25x", "p19w49x"):
            user.select(word)
            user.write("not")
        dictation.settle()
        for old, new in dictation.reported:
            assert len(old.split()) <= 16
            text = text.replace(old, new)
        assert text.replace("\n\n", "\n") == user.text()
        dictation.end()
