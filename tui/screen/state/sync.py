"""Send the operator's typing and operations to the server one at a time, and apply its events."""

import asyncio
import itertools
import time
from collections.abc import Callable

from dictation.protocol.events import Doubts, Edit, Event, Final, Notice, Outline, Partial, Reviewed
from dictation.protocol.operations import Alternatives, Correct, Operation, Play, SetKind
from server.client.client import Client
from tui.screen.state.buffer import Buffer

# Typing goes in bursts, so that the history does not list each letter.
_BURST_GAP_SECONDS, _LONGEST_BURST_SECONDS = 1.0, 4.0
_AWAY_SECONDS = 10
_MOST_CHARACTERS = 100_000


class EditSync:
    def __init__(self, client: Client, buffer: Buffer) -> None:
        self._client, self.buffer = client, buffer
        self._refs = map(str, itertools.count(1))
        self._lock = asyncio.Lock()
        self._waiting: tuple[Operation, asyncio.Future[Event]] | None = None
        self._typed = asyncio.Event()
        self._began = self._last_key = self._last_typed = 0.0
        self.refusal = ""
        """Why the typing is not saved. It stays in the buffer, and is sent again later."""

    @property
    def is_typing(self) -> bool:
        return time.monotonic() - self._last_typed < 2 * _BURST_GAP_SECONDS

    def handle(self, event: Event) -> None:
        buffer, operation = self.buffer, None
        if self._waiting and getattr(event, "ref", None) == self._waiting[0].ref:
            operation, answer = self._waiting
            self._waiting = None
            if not answer.done():
                answer.set_result(event)
        match event:
            case Partial(text):
                buffer.partial = text
            case Final():
                buffer.add_final(event, time.monotonic())
            case Edit() if isinstance(operation, Correct):
                buffer.confirm(event)
            case Edit():
                buffer.rewrite(event, time.monotonic())
                if operation and not isinstance(
                    operation, SetKind
                ):  # Move the cursor to what the undo or redo changed.
                    buffer.move_to(buffer.replica.shown_at(event.start + len(event.text)))
            case Outline(drop_from, paragraphs):
                buffer.outline[drop_from:] = paragraphs
            case Doubts(words):
                buffer.add_doubts(words)
            case Reviewed(start, end, checked=False):
                buffer.reviewed.remove(buffer.replica.shown_at(start), buffer.replica.shown_at(end))
            case Reviewed(start, end):
                buffer.mark_reviewed(start, end)

    def type(self, start: int, end: int, text: str, *, pasted: bool = False) -> None:
        self.buffer.type(start, end, text, time.monotonic(), pasted=pasted)
        self.note_key(typed=True)

    def note_key(self, typed: bool) -> None:
        """Time a correction, from its first key (even a cursor key) to the last one that types."""
        now = time.monotonic()
        if now - self._last_key > _AWAY_SECONDS or not self._began:
            self._began = now
        self._last_key = now
        if typed:
            self._last_typed = now
            self._typed.set()

    async def run(self, changed: Callable[[], None]) -> None:
        while await self._typed.wait():
            latest = time.monotonic() + _LONGEST_BURST_SECONDS
            while (wait := min(latest, self._last_typed + _BURST_GAP_SECONDS) - time.monotonic()) > 0:
                await asyncio.sleep(wait)
            self._typed.clear()
            async with self._lock:
                await self._save(until=self._typed.is_set)
            changed()

    async def save(self) -> None:
        async with self._lock:
            await self._save()

    async def ask(self, make: Callable[[str], Operation]) -> Event:
        """Save the typing, so that both sides have the same offsets. Then send `make(ref)` for an answer."""
        async with self._lock:
            await self._save()
            if self.refusal:
                return Notice(self.refusal)
            operation = make(next(self._refs))
            # The operator types on during these two, and half a sum must not become a step of undo.
            if not isinstance(operation, Alternatives | Play):
                self.buffer.replica.end_correction()
            return await self._exchange(operation)

    async def _save(self, until: Callable[[], bool] = lambda: False) -> None:
        replica = self.buffer.replica
        self.refusal = ""
        while not (self.refusal or until()) and (pending := replica.pending()):
            revision, seconds = replica.revision, self._last_typed - self._began
            timed, self._began = self._began and seconds > 0, 0
            answer = await self._exchange(
                Correct(
                    ref=next(self._refs),
                    revision=revision,
                    start=pending.start,
                    end=pending.end,
                    text=pending.text[:_MOST_CHARACTERS],
                    seconds=seconds if timed else None,
                    continues=replica.continues,
                )
            )
            # If the revision has changed, the server rewrote that text meanwhile, so the loop tries again.
            if isinstance(answer, Notice) and replica.revision == revision:
                self.refusal = answer.message

    async def _exchange(self, operation: Operation) -> Event:
        answer = asyncio.get_running_loop().create_future()
        self._waiting = operation, answer
        await self._client.send(operation)
        event: Event = await answer
        return event
