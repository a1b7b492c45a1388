"""The live dictations of one server, and which of them a client belongs in."""

import asyncio
from contextlib import suppress

from dictation.journal.journal import BusyError
from dictation.journal.takeover import check_not_displaced
from server.core.services import Services
from server.dictate.room import Room
from server.dictate.stored import own_details
from server.dictate.subscriber import Subscriber
from server.protocol.messages import Start


class Rooms:
    def __init__(self, services: Services) -> None:
        self.services = services
        self._rooms: set[Room] = set()
        self._opening = asyncio.Event()

    def room_of(self, dictation: str, owner: str) -> Room | None:
        return next((room for room in self._owned_by(owner) if room.id == dictation.lower()), None)

    def open(self, start: Start, owner: str) -> Room:
        self._rooms.add(room := Room(self.services, start, owner))
        room.task.add_done_callback(lambda _: self._rooms.discard(room))
        self._opening.set()
        self._opening.clear()
        return room

    async def next_opening(self) -> None:
        """Return as soon as any room opens, since it may last only a moment; or else after a while."""
        with suppress(TimeoutError):
            async with asyncio.timeout(0.25):
                await self._opening.wait()

    async def room_for(self, start: Start, owner: str) -> Room:
        """The room for a speaker: its earlier one if it is reconnecting, or else a new one."""
        if start.continues and start.resume:  # Now, so that the client that took over is not disturbed.
            check_not_displaced(await asyncio.to_thread(own_details, start.resume, owner), start.client)
        while room := self._earlier(start, owner):
            is_back = start.client and (start.client, start.sample_rate) == (
                room.start.client,
                room.start.sample_rate,
            )
            if is_back and not (room.suspending or room.closed_by_speaker):
                return room
            if _is_present(room.speaker) and not (is_back or room.stopping):
                raise BusyError(
                    f"Dictation {room.id} is open elsewhere. Stop it there and try again, or follow it."
                )
            room.suspend()
            await asyncio.wait([room.task])
        return self.open(start, owner)

    def _earlier(self, start: Start, owner: str) -> Room | None:
        if start.resume:
            return self.room_of(start.resume, owner)
        # The connection may have been lost before the client learnt the id.
        return next(
            (r for r in self._owned_by(owner) if start.client and r.start.client == start.client), None
        )

    def _owned_by(self, owner: str) -> list[Room]:
        return [room for room in self._rooms if room.owner == owner and not room.task.done()]


def _is_present(subscriber: Subscriber | None) -> bool:
    return subscriber is not None and not subscriber.closed.is_set()
