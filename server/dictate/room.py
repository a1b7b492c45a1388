"""A room is one live dictation with its clients: the speaker, who sends the audio, and any followers.

It outlives any one connection, so that a speaker can reconnect.
"""

import asyncio
import threading
from collections.abc import Coroutine
from contextlib import closing
from typing import Any

from msgspec.structs import replace

from dictation.document.entries import Details
from dictation.journal.store import Store
from dictation.protocol.events import Ack, Done, Error, Event, Notice, Status
from dictation.protocol.operations import Operation, Switch
from dictation.session.durable import SessionOptions
from dictation.session.live import LiveDictation, LoadedLanguage
from dictation.settings import load_settings
from models.languages import code_of
from models.recogniser import SAMPLE_RATE
from scribe_live.errors import ScribeError
from server.core.limits import Refusal, Throttle
from server.core.services import DRAIN_SECONDS, FAULT, Services
from server.dictate.audio import AudioInput
from server.dictate.snapshot import Snapshot
from server.dictate.stored import history, own_details
from server.dictate.subscriber import Subscriber
from server.protocol.messages import Start

LINGER_SECONDS = 15
"""How long a room waits for a disconnected speaker. After that, the dictation is reopened from the disk."""

# When many clients come at once, as after a restart, each would otherwise load its own word lists.
_OPENING = threading.Lock()

_STOPPING = "The server is stopping. The words so far are kept: resume the dictation once it is back."


class Room:
    def __init__(self, services: Services, start: Start, owner: str) -> None:
        self.start, self.owner = start, owner
        self.id = (start.resume or "").lower()
        self.speaker: Subscriber | None = None
        self.stopping = self.suspending = False
        self.closed_by_speaker = False
        """If that client connects again, it is resuming the dictation and gets a new room."""
        self._services = services
        self._subscribers: dict[Subscriber, list[Event] | None] = {}
        """For each client, the events that are held back while it catches up on the history."""
        self._opened = asyncio.Event()
        self._failure: Error | None = None
        self._closing_error: Error | None = None
        self._tasks: set[asyncio.Task[None]] = set()
        self._lingering: asyncio.TimerHandle | None = None
        self._throttle = Throttle(services.limits)
        self._seconds = services.metrics.audio.labels("dictate")
        self.task = services.spawn(self._run())

    async def join(self, subscriber: Subscriber, *, speaks: bool) -> bool:
        """Add a client and send it what it missed. Return False if the room has ended meanwhile."""
        await self._opened.wait()
        if self._failure and speaks:
            raise Refusal(503 if self._failure.retry else 400, self._failure.message)
        if self.task.done() or self._failure:
            return False
        if speaks:
            self._set_speaker(subscriber)
        snapshot, until = self._snapshot.events(), self._snapshot.revision
        ready = replace(self._snapshot.ready, revision=until, position=self._audio.position)
        waiting = self._subscribers[subscriber] = []
        missed, _ = await history(Store().folder(self.id), subscriber.revision, until)
        subscriber.send(ready, *missed, *snapshot, *waiting)
        self._subscribers[subscriber] = None
        return True

    def leave(self, subscriber: Subscriber, *, on_purpose: bool) -> None:
        self._subscribers.pop(subscriber, None)
        if subscriber is self.speaker:
            self.speaker = None
            if on_purpose or not self.start.client:
                self.closed_by_speaker = True
                self.stop()  # The audio that did arrive is still transcribed and stored.
            else:
                self._linger()

    async def add_audio(self, message: bytes) -> None:
        for count, piece in enumerate(self._audio.split(message)):
            if count:
                await asyncio.sleep(0)  # One large message must not hold up the other streams.
            await self._dictation.wait_for_capacity()
            if not self._ending:
                self._dictation.add(audio := self._audio.take(piece))
                self._seconds.inc(seconds := len(audio) / SAMPLE_RATE)
                await self._throttle.take(seconds)

    async def pause(self) -> None:
        await self._dictation.wait_for_capacity()
        if not self._ending:
            self._dictation.add(self._audio.rest())
            self._dictation.pause()

    async def apply(self, operation: Operation, sender: Subscriber) -> None:
        try:
            language = await self._prepare(operation.language) if isinstance(operation, Switch) else None
            if self._ending:
                if sender is not self.speaker:  # The speaker resends it when it reconnects.
                    raise ScribeError("The dictation is ending, so that was not done.")
            elif language:
                self._dictation.add(self._audio.rest())
                self._dictation.switch(language, operation.ref)
            else:
                await self._dictation.apply(operation)
        except ScribeError as refusal:
            self._emit(Notice(str(refusal), operation.ref), sender)

    def stop(self, closing_error: Error | None = None) -> None:
        """The speaker gets `closing_error` in place of `done`, since a client stops reading at an error."""
        if not self._ending:
            self.stopping, self._closing_error = True, closing_error
            self._spawn(self._finish())

    async def finish_alone(self) -> None:
        """Transcribe what an interruption left, with no client."""
        self.stop()
        await asyncio.wait([self.task])
        if self._failure:
            raise Refusal(503 if self._failure.retry else 409, self._failure.message)

    async def settled(self) -> None:
        """Wait until a client dictates into it, or it has ended."""
        while not self.task.done() and (self._ending or not self.speaker):
            await asyncio.wait([self.task], timeout=0.1)

    def suspend(self, grace_seconds: float = 0) -> None:
        if not self._ending:
            self.suspending = True
            self._spawn(self._suspend(grace_seconds))

    @property
    def _ending(self) -> bool:
        return self.stopping or self.suspending or self.task.done()

    async def _prepare(self, language: str) -> LoadedLanguage:
        """The sender's later audio is not read meanwhile, so a switch keeps its place while a model loads."""
        loaded = await self._dictation.load(language)
        await self._dictation.wait_for_capacity()
        return loaded

    def _set_speaker(self, subscriber: Subscriber) -> None:
        if self._lingering:
            self._lingering.cancel()
        if self.speaker:  # Its connection is dead, though the server has not noticed yet.
            self.speaker.send(Error("This client has connected again."))
        self.speaker = subscriber

    def _linger(self) -> None:
        self._lingering = asyncio.get_running_loop().call_later(LINGER_SECONDS, self.suspend, LINGER_SECONDS)

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        self._tasks.add(asyncio.create_task(work))

    async def _finish(self) -> None:
        await self._opened.wait()
        if len(rest := self._audio.rest()):
            self._dictation.add(rest)
        await self._dictation.stop()

    async def _suspend(self, grace_seconds: float) -> None:
        await self._opened.wait()
        await self._dictation.suspend(grace_seconds, client_is_lost=not self._services.stopping.is_set())

    async def _end_with_server(self) -> None:
        await self._services.stopping.wait()
        if self.start.client:
            self.suspend(DRAIN_SECONDS * 2 / 3)
        else:
            self.stop(Error(_STOPPING, retry=True))

    async def _run(self) -> None:
        try:
            with self._services.stream(), closing(await asyncio.to_thread(self._open)) as dictation:
                self._dictation, self._snapshot = dictation, Snapshot(dictation.initial_events)
                ready = self._snapshot.ready
                self.id = ready.id
                self._audio = AudioInput(self.start.sample_rate, bool(self.start.client), ready.position)
                self._spawn(self._end_with_server())
                self._linger()
                self._opened.set()
                await dictation.run()
            if self.suspending:
                self._emit(Error(_STOPPING, retry=True), self.speaker)
        except ScribeError as error:
            self._fail(Error(str(error), isinstance(error, Refusal) and error.retryable))
        except Exception as fault:
            self._services.report(fault)
            self._fail(Error(FAULT))
        finally:
            self._opened.set()
            for task in self._tasks:
                task.cancel()

    def _fail(self, error: Error) -> None:
        self._failure = error
        self._emit(error, self.speaker)

    def _open(self) -> LiveDictation:
        start = self.start
        stored = own_details(start.resume, self.owner) if start.resume is not None else None
        engine = self._services.engines.get(start.language or (stored.language if stored else None))
        opening = SessionOptions(
            language=engine.language,
            model=engine.model,
            other_language=self._other_language(engine.language, stored),
            resume=start.resume,
            name=start.name,
            heading=start.heading,
            fields=start.fields,
            style=start.style,
            mode=start.mode or (stored.mode if stored else "transcribe"),
            owner=self.owner,
            client=start.client,
            continues=start.continues,
        )
        with _OPENING:
            return LiveDictation(
                engine, opening, start.case_options(), self._broadcast, self._services.engines.get
            )

    def _other_language(self, own: str, stored: Details | None) -> str | None:
        """The one that the client asks for, or that was last spoken; else English, or the court's."""
        if asked := self.start.other_language:
            return None if code_of(asked) == own else code_of(asked)
        spoken = [switch.language for switch in reversed(stored.switches)] if stored else []
        if other := next((each for each in (*spoken, "en") if each != own), None):
            return other
        usual = self._services.engines.get(None).language
        return load_settings().court_language or (None if usual == own else usual)

    def _broadcast(self, event: Event) -> None:
        self._snapshot.apply(event)
        if isinstance(event, Ack):
            return self._emit(Ack(self._audio.acknowledged(event.position)), self.speaker)
        if isinstance(event, Status):
            self._services.metrics.lag.observe(event.lag)
        elif isinstance(event, Done):
            self._emit(self._closing_error or event, self.speaker)
            if self._dictation.is_awaited:  # The followers wait for the client that may come back.
                return None
        return self._emit(event, *self._subscribers)

    def _emit(self, event: Event, *subscribers: Subscriber | None) -> None:
        for subscriber in filter(None, subscribers):
            if (waiting := self._subscribers.get(subscriber)) is None:
                subscriber.send(event)
            else:
                waiting.append(event)
