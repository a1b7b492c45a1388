"""One connection of our own protocol, from its handshake to its last event."""

import asyncio
from contextlib import suppress

from msgspec.structs import replace
from starlette.websockets import WebSocket, WebSocketDisconnect

from dictation.journal.store import Store
from dictation.journal.takeover import is_awaited
from dictation.protocol.events import PROTOCOL_VERSION, Alive, Done, Error, Notice
from dictation.protocol.operations import Operation
from scribe_live.errors import ScribeError
from server.auth.access import owner_of, subprotocol_of
from server.core.limits import Refusal
from server.dictate.room import Room
from server.dictate.rooms import Rooms
from server.dictate.stored import full_id, history, is_finished, outline_of, own_details, ready_for, text_at
from server.dictate.subscriber import Subscriber
from server.protocol.messages import Message, Pause, Start, Stop, parse_message

_HANDSHAKE_SECONDS = 30
_ALIVE_SECONDS = 5
_LAST_EVENTS_SECONDS = 30
_DELIBERATE_CLOSES = (1000, 1001, 1009)  # Normal, going away, and a message that would be too big again.
_TOO_LATE = "The dictation has been stopped, so that was not done."
_INTERRUPTED = "This dictation was interrupted. More text will come here if it is resumed on this server."


class Connection:
    def __init__(self, socket: WebSocket, rooms: Rooms) -> None:
        self._socket = socket
        self._rooms = rooms
        self._owner = owner_of(socket)
        self._subscriber = Subscriber(socket)
        self._room: Room | None = None
        self._on_purpose = False
        self._caught_up = asyncio.Event()

    async def serve(self) -> None:
        await self._socket.accept(subprotocol_of(self._socket))
        async with asyncio.TaskGroup() as tasks:
            sending = tasks.create_task(self._subscriber.send_all())
            jobs = [
                tasks.create_task(job)
                for job in (self._run_protocol(), self._keep_alive(), self._end_with_server())
            ]
            try:
                await self._subscriber.closed.wait()
            finally:
                for job in jobs:
                    job.cancel()
                if self._room:
                    self._room.leave(self._subscriber, on_purpose=self._on_purpose)
            await asyncio.wait([sending], timeout=_LAST_EVENTS_SECONDS)
            sending.cancel()

    async def _run_protocol(self) -> None:
        try:
            start = await self._handshake()
            self._subscriber.key, self._subscriber.revision = start.client, start.since
            if start.since is not None:
                self._rooms.services.metrics.reconnections.inc()
            await (self._dictate(start) if start.follow is None else self._follow(start.follow))
        except* ScribeError as errors:
            error = errors.exceptions[0]
            if retry := isinstance(error, Refusal) and error.retryable:
                self._rooms.services.metrics.refusals.labels(503).inc()
            self._subscriber.send(Error(str(error), retry))
        except* WebSocketDisconnect:
            self._subscriber.close()

    async def _keep_alive(self) -> None:
        while True:
            await asyncio.sleep(_ALIVE_SECONDS)
            if self._subscriber.key and self._subscriber.got_ready:
                self._subscriber.send(Alive())

    async def _end_with_server(self) -> None:
        """Tell the client that the server is stopping, unless a room will do so after the last words."""
        await self._rooms.services.stopping.wait()
        if not self._room:
            self._subscriber.send(Error("The server is stopping. Try again once it is back.", retry=True))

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
        if start.resume:
            return replace(start, resume=await asyncio.to_thread(full_id, start.resume, self._owner))
        if start.follow:
            return replace(start, follow=await asyncio.to_thread(full_id, start.follow, self._owner))
        return start

    async def _dictate(self, start: Start) -> None:
        while not (self._room and await self._room.join(self._subscriber, speaks=True)):
            self._room = await self._rooms.room_for(start, self._owner)
        try:
            while not isinstance(message := await self._receive(), Stop):
                if isinstance(message, bytes):
                    await self._room.add_audio(message)
                elif isinstance(message, Pause):
                    await self._room.pause()
                else:
                    await self._apply(message)
        except ScribeError as error:
            self._room.stop(Error(str(error)))
        self._room.stop()
        while True:  # Keep reading, to notice a disconnection and to answer late operations.
            with suppress(ScribeError):
                if isinstance(late := await self._receive(), Operation):
                    self._subscriber.send(Notice(_TOO_LATE, self._subscriber.tagged(late).ref))

    async def _follow(self, wanted: str) -> None:
        await asyncio.to_thread(own_details, wanted, self._owner)
        async with asyncio.TaskGroup() as tasks:
            await self._catch_up(wanted)
            staying = tasks.create_task(self._keep_following(wanted))
            while not isinstance(message := await self._receive(), Stop):
                if isinstance(message, bytes | Pause):
                    raise ScribeError("A follower sends no audio, and cannot pause. Use `resume` to dictate.")
                while not self._caught_up.is_set():  # Until then, the room may not be open.
                    await self._caught_up.wait()
                await self._apply(message)
            staying.cancel()
            await self._leave(wanted)

    async def _leave(self, wanted: str) -> None:
        """`done` holds the text as this follower has it."""
        folder, revision = Store().folder(wanted), self._subscriber.revision or 0
        if self._room:
            self._room.leave(self._subscriber, on_purpose=True)
        self._subscriber.send(Done(await text_at(folder, revision)))

    async def _keep_following(self, wanted: str) -> None:
        """When the room ends, wait for the speaker to resume the dictation, and join the new room."""
        while True:
            if self._room:
                await asyncio.wait([self._room.task])
            while not (self._room or self._rooms.room_of(wanted, self._owner)):
                self._rooms.services.check_running()
                await self._rooms.next_opening()
            await self._catch_up(wanted)

    async def _catch_up(self, wanted: str) -> None:
        self._caught_up.clear()
        self._room = self._rooms.room_of(wanted, self._owner)
        if not (self._room and await self._room.join(self._subscriber, speaks=False)):
            self._room = None
            await self._send_stored(wanted)
        self._caught_up.set()

    async def _send_stored(self, wanted: str) -> None:
        subscriber, folder = self._subscriber, Store().folder(wanted)
        finished = await asyncio.to_thread(is_finished, folder)
        if finished and (
            subscriber.got_ready or subscriber.revision is not None
        ):  # It was following already.
            finished = not is_awaited((await asyncio.to_thread(folder.details)).speakers)
        missed, revision = await history(folder, subscriber.revision)
        ending = Done(await text_at(folder, revision)) if finished else Notice(_INTERRUPTED)
        outline = await asyncio.to_thread(outline_of, folder)
        subscriber.send(await asyncio.to_thread(ready_for, folder, revision), *missed, *outline, ending)

    async def _apply(self, message: Message) -> None:
        if isinstance(message, Start | Pause | Stop):
            raise ScribeError("This dictation has started already. Open a new connection for another.")
        operation = self._subscriber.tagged(message)
        if self._room:
            await self._room.apply(operation, self._subscriber)
        else:
            self._subscriber.send(Notice("The dictation is not live, so that was not done.", operation.ref))

    async def _receive(self) -> Message | bytes:
        await asyncio.sleep(0)  # A flood of small messages must not hold up the other streams.
        received = await self._socket.receive()
        if received["type"] == "websocket.disconnect":
            self._on_purpose = received["code"] in _DELIBERATE_CLOSES
            raise WebSocketDisconnect
        return parse_message(received["text"]) if received.get("text") is not None else received["bytes"]
