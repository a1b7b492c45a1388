"""One connection of our own protocol, from its handshake to its last event."""

import asyncio
from contextlib import suppress

from starlette.websockets import WebSocket, WebSocketDisconnect

from dictation.journal.store import Store
from dictation.protocol.events import PROTOCOL_VERSION, Alive, Done, Error, Notice
from dictation.protocol.operations import Operation
from scribe_live.errors import ScribeError
from server.auth.access import owner_of, subprotocol_of
from server.core.limits import Refusal
from server.dictate.room import Room
from server.dictate.rooms import Rooms
from server.dictate.stored import history, is_finished, own_details, ready_for, text_at
from server.dictate.subscriber import Subscriber
from server.protocol.messages import Message, Pause, Start, Stop, parse_message

_HANDSHAKE_SECONDS = 30
_ALIVE_SECONDS = 5
_LAST_EVENTS_SECONDS = 30
_MEANT_CLOSES = (1000, 1001, 1009)  # Normal, going away, and a message that would be too big again.
_TOO_LATE = "The dictation has been stopped, so that was not done."
_INTERRUPTED = "This dictation was interrupted. More text will come here if it is resumed on this server."


class Connection:
    def __init__(self, socket: WebSocket, hub: Rooms) -> None:
        self._socket = socket
        self._hub = hub
        self._owner = owner_of(socket)
        self._listener = Subscriber(socket)
        self._room: Room | None = None
        self._for_good = False
        self._caught_up = asyncio.Event()

    async def serve(self) -> None:
        await self._socket.accept(subprotocol_of(self._socket))
        async with asyncio.TaskGroup() as tasks:
            sending = tasks.create_task(self._listener.send_all())
            jobs = [
                tasks.create_task(job)
                for job in (self._converse(), self._keep_alive(), self._end_with_server())
            ]
            try:
                await self._listener.over.wait()
            finally:
                for job in jobs:
                    job.cancel()
                if self._room:
                    self._room.leave(self._listener, for_good=self._for_good)
            await asyncio.wait([sending], timeout=_LAST_EVENTS_SECONDS)
            sending.cancel()

    async def _converse(self) -> None:
        try:
            start = await self._handshake()
            self._listener.key, self._listener.revision = start.client, start.since
            if start.since is not None:
                self._hub.services.metrics.reconnections.inc()
            await (self._dictate(start) if start.follow is None else self._follow(start.follow))
        except* ScribeError as errors:
            error = errors.exceptions[0]
            if retry := isinstance(error, Refusal) and error.passing:
                self._hub.services.metrics.refusals.labels(503).inc()
            self._listener.tell(Error(str(error), retry))
        except* WebSocketDisconnect:
            self._listener.close()

    async def _keep_alive(self) -> None:
        while True:
            await asyncio.sleep(_ALIVE_SECONDS)
            if self._listener.key and self._listener.greeted:
                self._listener.tell(Alive())

    async def _end_with_server(self) -> None:
        """A client in a room is told by the room, after the last words."""
        await self._hub.services.stopping.wait()
        if not self._room:
            self._listener.tell(Error("The server is stopping. Try again once it is back.", retry=True))

    async def _handshake(self) -> Start:
        start = None
        with suppress(TimeoutError):
            start = await asyncio.wait_for(self._receive(), _HANDSHAKE_SECONDS)
        if not isinstance(start, Start):
            raise ScribeError(
                'The first message must be {"type": "start"}. See the protocol page of the docs.'
            )
        if start.protocol != PROTOCOL_VERSION:
            raise ScribeError(
                f"This server speaks protocol {PROTOCOL_VERSION}, not {start.protocol}. Upgrade one."
            )
        if start.follow is not None and start.resume is not None:
            raise ScribeError("A client either follows a dictation or resumes it. Give one of the two.")
        return start

    async def _dictate(self, start: Start) -> None:
        while not (self._room and await self._room.join(self._listener, writes=True)):
            self._room = await self._hub.room_for(start, self._owner)
        try:
            while not isinstance(message := await self._receive(), Stop):
                if isinstance(message, bytes):
                    await self._room.add_audio(message)
                elif isinstance(message, Pause):
                    await self._room.pause()
                else:
                    await self._order(message)
        except ScribeError as error:
            self._room.stop(Error(str(error)))
        self._room.stop()
        while True:  # To notice a cut, and to leave no order unanswered.
            with suppress(ScribeError):
                if isinstance(late := await self._receive(), Operation):
                    self._listener.tell(Notice(_TOO_LATE, self._listener.signed(late).ref))

    async def _follow(self, wanted: str) -> None:
        await asyncio.to_thread(own_details, wanted, self._owner)
        async with asyncio.TaskGroup() as tasks:
            await self._catch_up(wanted)
            staying = tasks.create_task(self._stay_with(wanted))
            while not isinstance(message := await self._receive(), Stop):
                if isinstance(message, bytes | Pause):
                    raise ScribeError("A follower sends no audio, and cannot pause. Use `resume` to dictate.")
                while not self._caught_up.is_set():  # Until then, the room may not be open.
                    await self._caught_up.wait()
                await self._order(message)
            staying.cancel()
            await self._leave(wanted)

    async def _leave(self, wanted: str) -> None:
        """`done` holds the text as this follower has it."""
        folder, revision = Store().folder(wanted), self._listener.revision or 0
        if self._room:
            self._room.leave(self._listener, for_good=True)
        self._listener.tell(Done(await text_at(folder, revision)))

    async def _stay_with(self, wanted: str) -> None:
        """A follower outlasts the loss of the client that dictates."""
        while True:
            if self._room:
                await asyncio.wait([self._room.life])
            while not (self._room or self._hub.room_of(wanted, self._owner)):
                self._hub.services.check_running()
                await self._hub.next_opening()
            await self._catch_up(wanted)

    async def _catch_up(self, wanted: str) -> None:
        self._caught_up.clear()
        self._room = self._hub.room_of(wanted, self._owner)
        if not (self._room and await self._room.join(self._listener, writes=False)):
            self._room = None
            await self._tell_stored(wanted)
        self._caught_up.set()

    async def _tell_stored(self, wanted: str) -> None:
        listener, folder = self._listener, Store().folder(wanted)
        finished = await asyncio.to_thread(is_finished, folder)
        missed, revision = await history(folder, listener.revision)
        ending = Done(await text_at(folder, revision)) if finished else Notice(_INTERRUPTED)
        listener.tell(await asyncio.to_thread(ready_for, folder, revision), *missed, ending)

    async def _order(self, message: Message) -> None:
        if isinstance(message, Start | Pause | Stop):
            raise ScribeError("This dictation has started already. Open a new connection for another.")
        order = self._listener.signed(message)
        if self._room:
            await self._room.apply(order, self._listener)
        else:
            self._listener.tell(Notice("The dictation is not live, so that was not done.", order.ref))

    async def _receive(self) -> Message | bytes:
        await asyncio.sleep(0)  # A flood of small messages must not hold up the other streams.
        received = await self._socket.receive()
        if received["type"] == "websocket.disconnect":
            self._for_good = received["code"] in _MEANT_CLOSES
            raise WebSocketDisconnect
        return parse_message(received["text"]) if received.get("text") is not None else received["bytes"]
