"""The client of our own protocol. It reconnects by itself, and events go on where they left off."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import msgspec
from msgspec.structs import replace
from websockets import ConnectionClosed
from websockets.asyncio.client import ClientConnection
from websockets.frames import CloseCode

from dictation.protocol import events
from dictation.protocol.events import Done, Error, Event, Notice, Ready
from dictation.protocol.operations import Correct, Operation, Redo, SetKind, Switch, Undo
from models.audio import to_pcm
from models.recogniser import Audio
from scribe_live.errors import ScribeError
from server.client.connect import Unreachable, open_socket
from server.client.resend_buffer import ResendBuffer
from server.core.limits import MOST_MESSAGE_BYTES
from server.protocol.messages import Pause, Start, Stop

RETRY_SECONDS, ATTENDED_RETRY_SECONDS = 30, 600
"""How long a lost server is waited for: by default, and where an operator can see it and give up."""
_SILENCE_SECONDS = 20  # The server sends `alive` every five seconds.
_FIRST_TRIES = 4
_MOST_HELD_SECONDS = 900
_MOST_UNREAD = 10_000
_NO_OTHER_LANGUAGE = (
    'No other language is set. Put other_language = "hi" in settings.toml, or start with --other-language hi.'
)
_LOST = "The connection to the server was lost."

_decoder = msgspec.json.Decoder(Event)


def _known_event(message: str | bytes) -> Event | None:
    """Decode an event, or return None for a type that only a later release knows."""
    try:
        event: Event = _decoder.decode(message)
    except msgspec.ValidationError as error:
        if str(error).endswith("`$.type`"):
            return None
        raise
    return event


class Client:
    """One dictation. What is sent while the connection is down waits here."""

    ready: Ready

    def __init__(self, url: str, start: Start, retry_seconds: float) -> None:
        self.connected = False
        self.rescued = ""
        """Once the client has given up: a message that says where it saved the undelivered audio."""
        self.url, self._retry_seconds = url, retry_seconds
        self._start = replace(start, client=secrets.token_urlsafe(16))
        self._socket: ClientConnection | None = None
        self._inbox: asyncio.Queue[Event | ScribeError] = asyncio.Queue(_MOST_UNREAD)
        self._progress = asyncio.Condition()
        self._critical: set[tuple[int, int, str, str]] = set()
        self._revision = 0
        self._disk_full = self._ended = False

    @property
    def speaking(self) -> str:
        """The language of the audio that is sent now. It goes back if the server refuses a switch."""
        asked = self._resend.unanswered_switch
        return asked.language if asked else self.ready.speaking or self.ready.language

    @property
    def next_language(self) -> str | None:
        """Where `switch_language` goes."""
        return self.ready.other_language if self.speaking == self.ready.language else self.ready.language

    async def switch_language(self) -> None:
        """Go from the dictation's own language to the other one, or back."""
        if not (language := self.next_language):
            raise ScribeError(_NO_OTHER_LANGUAGE)
        await self.send(Switch(language=language))

    async def open(self) -> None:
        for tries in range(_FIRST_TRIES - 1, -1, -1):
            try:
                self.ready = await self._connect(self._start)
                break
            except Unreachable:
                if not tries:
                    raise
        self._resend = ResendBuffer(self.ready.position)
        self._running = asyncio.create_task(self._run())

    async def close(self) -> None:
        self._running.cancel()
        await asyncio.wait([self._running])
        delivered = False
        try:
            delivered = await self._disconnect()
        finally:
            if self._disk_full or not delivered:
                self._rescue()

    def give_up(self) -> None:
        """Wait no longer for a server that is lost."""
        self._retry_seconds = 0

    async def send_audio(self, audio: Audio) -> None:
        await self._post(to_pcm(audio))

    async def send(self, message: Pause | Stop | Operation) -> None:
        # The speaker keeps the default author, so that its undo outlasts a restart.
        if self._start.follow and isinstance(message, Correct | Undo | Redo | SetKind):
            message = replace(message, author=message.author or self._start.client)
        await self._post(message)

    async def events(self) -> AsyncIterator[Event]:
        """Every event up to and including `done`. The server's `error` is raised."""
        while not isinstance(event := await self.receive(), Done):
            yield event
        yield event

    async def receive(self) -> Event:
        if isinstance(event := await self._inbox.get(), ScribeError):
            raise event
        return event

    async def _post(self, content: bytes | Pause | Stop | Operation) -> None:
        if not self._ended:
            self._resend.add(content)
            async with self._progress:
                self._progress.notify_all()
                await self._progress.wait_for(self._has_capacity)

    def _has_capacity(self) -> bool:
        if self._ended or (self.connected and not self._resend.unsent):
            return True
        # A microphone cannot wait for a server that is away or stalled, so minutes of audio are held.
        return self._resend.unstored < _MOST_HELD_SECONDS * self._start.sample_rate

    async def _run(self) -> None:
        try:
            while not await self._exchange():
                await self._reconnect()
        except ScribeError as error:
            self._ended = True
            await self._inbox.put(ScribeError(f"{error} {self._rescue()}".strip()))
        finally:
            self._ended = True
            async with self._progress:
                self._progress.notify_all()

    async def _exchange(self) -> bool:
        """Use the connection until the dictation is done (True) or the connection is lost (False)."""
        writing = asyncio.create_task(self._write())
        try:
            while not isinstance(event := await self._read(), Done):
                if shown := self._handle(event):
                    await self._inbox.put(shown)
            await self._inbox.put(event)
            return True
        except Unreachable:
            self.connected = False
            return False
        finally:
            writing.cancel()

    async def _write(self) -> None:
        assert self._socket
        with suppress(ConnectionClosed):
            while True:
                async with self._progress:
                    self._progress.notify_all()
                    await self._progress.wait_for(lambda: self._resend.unsent)
                await self._socket.send(self._resend.next_frame())

    def _handle(self, event: Event) -> Event | None:
        match event:
            case events.Ack(position):
                self._resend.acknowledge(position)
                return None
            case events.Alive():
                return None
            case events.Final() | events.Edit():
                self._revision = event.revision
            case events.Described(fields, locked, _, name, heading):
                self.ready = replace(self.ready, fields=fields, locked=locked, name=name, heading=heading)
            case events.Switched(language):
                self.ready = replace(self.ready, speaking=language)
            case events.Paused() | events.Resumed():
                self._disk_full = isinstance(event, events.Paused)
            case events.Scored():  # After a reconnection, the server repeats all critical errors.
                errors = {(each.start, each.end, each.kind, each.heard): each for each in event.critical}
                event = replace(
                    event, critical=[each for key, each in errors.items() if key not in self._critical]
                )
                self._critical.update(errors)
        ref = getattr(event, "ref", None)
        return event if ref is None else replace(event, ref=self._resend.answered(ref))

    async def _reconnect(self) -> None:
        resume = self.ready.id if self._start.follow is None else None
        start = replace(self._start, resume=resume, since=self._revision, name=None, heading=None)
        began, delay = time.monotonic(), 0.0
        while True:
            try:
                ready = await self._connect(start)
                break
            except Unreachable:
                if time.monotonic() - began >= self._retry_seconds:
                    raise ScribeError(
                        f"{_LOST} The words so far are kept there. Check that it runs."
                    ) from None
            if delay < 0.5 <= (delay := min(2 * delay + 0.05, 1)):
                await self._inbox.put(Notice(f"{_LOST} Nothing is lost meanwhile. Trying again."))
            await asyncio.sleep(delay)
        if resume and ready.position > self._resend.sent_to + start.sample_rate // 10:
            raise ScribeError(f"{_LOST} Another client has dictated into {resume} since.")
        self._resend.rewind(ready.position)
        self.ready = replace(self.ready, speaking=ready.speaking)
        # Clear the partial and the full disk. The server sends them again if they still apply.
        await self._inbox.put(events.Partial(""))
        if self._disk_full:
            await self._inbox.put(events.Resumed())
        self._disk_full = False

    async def _connect(self, start: Start) -> Ready:
        if self._socket:
            self._socket.transport.abort()  # A normal close would end the dictation.
        self._socket = await open_socket(self.url)
        # A server of an earlier release refuses fields that it does not know, so unused ones are left out.
        used = {
            name: value
            for name, value in msgspec.to_builtins(start).items()
            if value is not None and value is not False
        }
        with suppress(ConnectionClosed):
            await self._socket.send(msgspec.json.encode(used), text=True)
        if not isinstance(ready := await self._read(opening=True), Ready):
            raise ScribeError(f"{self.url} did not answer as a scribe-live server does. Check the address.")
        self.connected = True
        return ready

    async def _read(self, opening: bool = False) -> Event:
        assert self._socket
        try:
            # Opening may include loading a model.
            async with asyncio.timeout(_SILENCE_SECONDS * (6 if opening else 1)):
                while (event := _known_event(await self._socket.recv())) is None:
                    pass
        except (ConnectionClosed, TimeoutError) as closed:
            if (
                isinstance(closed, ConnectionClosed)
                and closed.rcvd
                and closed.rcvd.code == CloseCode.MESSAGE_TOO_BIG
            ):
                raise ScribeError(
                    f"A message was over {MOST_MESSAGE_BYTES // 2**20} MiB. Use a shorter script, "
                    "or smaller pieces of audio. The words so far are kept."
                ) from None
            raise Unreachable(f"{_LOST} Check that it runs.") from None
        except msgspec.DecodeError as error:
            raise ScribeError(
                f"The server's answer was not understood ({error}). Upgrade scribe-live."
            ) from None
        if isinstance(event, Error):
            raise (Unreachable if event.retry else ScribeError)(event.message)
        return event

    def _rescue(self) -> str:
        if not self.rescued and self._resend.unstored > self._start.sample_rate // 10:
            self.rescued = self._resend.rescue(self.ready.id, self._start.sample_rate)
        return self.rescued

    async def _disconnect(self) -> bool:
        """Send what is left and close. Return whether the server has read it all."""
        assert self._socket
        with suppress(ConnectionClosed, TimeoutError):
            async with asyncio.timeout(1):
                while self.connected and self._resend.unsent:
                    await self._socket.send(self._resend.next_frame())
        await self._socket.close()
        return (
            self.connected and not self._resend.unsent and self._socket.close_code == CloseCode.NORMAL_CLOSURE
        )


@asynccontextmanager
async def open_dictation(
    url: str, start: Start, retry_seconds: float = RETRY_SECONDS
) -> AsyncIterator[Client]:
    """`retry_seconds` is how many seconds a lost server is waited for."""
    await (client := Client(url, start, retry_seconds)).open()
    try:
        yield client
    finally:
        await client.close()
