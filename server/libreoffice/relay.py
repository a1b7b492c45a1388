"""Carries one dictation from the server to Writer, and the shortcut from Writer to the microphone."""

import asyncio
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import cast

import msgspec

from dictation.audio.sources import Playback, Source
from dictation.protocol import events
from models.recogniser import Audio
from scribe_live.errors import ScribeError
from server.client.audio_feed import AudioFeed
from server.client.client import Client
from server.libreoffice.fonts import languages_for, missing_font
from server.libreoffice.messages import End, Message, Reply, State, line
from server.libreoffice.status_bar import Status
from server.libreoffice.undo_steps import UndoSteps
from server.protocol.messages import Stop

_NOTICE_SECONDS = 10
_WATCH_SECONDS = 0.5
_OVERRUN = "The computer was too busy, and a moment of audio was lost. Check the last sentence."

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class _Tally:
    """Stands between the feed and the client, to know how far the audio has come."""

    def __init__(self, client: Client) -> None:
        self._client, self.send = client, client.send
        self.samples = client.ready.position

    async def send_audio(self, audio: Audio) -> None:
        self.samples += len(audio)
        await self._client.send_audio(audio)


class Relay:
    def __init__(
        self, client: Client, connection: Streams, source: Source | None, show: Callable[[events.Event], None]
    ) -> None:
        """With no source, it follows. `show` gets what the terminal may want to print."""
        self._client, self._show = client, show
        self._reader, self._writer = connection
        self._source = source
        self._sent = _Tally(client)
        self._feed = (
            AudioFeed(source, cast(Client, self._sent), self._update, paused=False) if source else None
        )
        self._status = Status(self._feed)
        self._steps = UndoSteps()
        self._shown: State | None = None
        self._notice_ends: asyncio.TimerHandle | None = None
        self._disk_hold = ExitStack()
        self._leaving = asyncio.Event()
        self.failure = ""
        self.is_written = False
        """Whether Writer took all the text."""

    @property
    def text(self) -> str:
        return self._steps.text

    async def run(self) -> None:
        ready = self._client.ready
        self._send(languages := languages_for(ready.language, ready.mode))
        self._show(ready)
        self._show_notice(missing_font(languages))
        async with asyncio.TaskGroup() as group:
            jobs = (
                self._forward_events(),
                self._read_replies(),
                self._leaving.wait(),
                self._watch(),
                self._send_audio(),
            )
            forwarding, reading, leaving, *_ = tasks = [group.create_task(job) for job in jobs]
            # If Writer goes first, the last words are still waited for, so that they are stored.
            for stage in (reading, forwarding) if self._feed else (reading,):
                await asyncio.wait([stage, leaving], return_when=asyncio.FIRST_COMPLETED)
            if not reading.done():
                self._send(End(at_once=True))
            for task in tasks:
                task.cancel()

    def set_paused(self, paused: bool) -> None:
        if paused != self._status.paused:
            self._status.paused = paused
            if self._feed and self._source:
                self._feed.set_paused(paused)
                if paused:
                    self._steps.pause(self._sent.samples / self._source.sample_rate)
        self._shown = None  # Writer has guessed at the state, and must hear it in any case.
        self._update()

    def toggle(self) -> str:
        self.set_paused(not self._status.paused)
        return self._status.state(0).title

    def interrupt(self) -> None:
        """The first time, the last words are waited for."""
        if self._feed and not self._feed.ended:
            self._show(events.Notice("Writing the last words. Ctrl+C again quits without them."))
            self._feed.end()
        else:
            self._leaving.set()

    async def _send_audio(self) -> None:
        if self._feed:
            await self._feed.run()
            if isinstance(self._source, Playback):
                self.failure = self.failure or self._feed.fault
            self._status.finishing = True
            self._update()
            await self._client.send(Stop())

    async def _forward_events(self) -> None:
        try:
            async for event in self._client.events():
                self._handle(event)
        except ScribeError as error:
            self.failure = str(error)
        self._status.finishing = True
        if self._feed:
            self._feed.end()
        self._update()
        self._send(End(self.failure))

    def _handle(self, event: events.Event) -> None:
        status = self._status
        match event:
            case events.Final() | events.Edit():
                if isinstance(event, events.Final):
                    status.draft = ""
                for message in self._steps.of(event):
                    self._send(message)
            case events.Partial(text):
                status.draft = text
            case events.Status():
                status.behind = event.behind
            case events.Notice(message):
                return self._show_notice(message)
            case events.Paused(message):
                status.disk_full = message
                if self._feed:
                    self._disk_hold.enter_context(self._feed.held())
            case events.Resumed():
                status.disk_full = ""
                self._disk_hold.close()
        self._show(event)
        return self._update()

    async def _read_replies(self) -> None:
        """Until Writer has written everything, or is gone."""
        with suppress(ConnectionError):
            async for received in self._reader:
                reply = msgspec.json.decode(received, type=Reply)
                if reply.type == "ended":
                    self.is_written = True
                    break
                if reply.type == "failed":
                    self.failure = reply.message
                    break
                if reply.type in ("pause", "go"):
                    self.set_paused(reply.type == "pause")
                self._show_notice(reply.message)
        if self._feed:
            self._feed.end()

    async def _watch(self) -> None:
        overruns = 0
        while True:
            self._status.connected = self._client.connected
            if self._feed and overruns < (overruns := self._feed.overruns):
                self._show_notice(_OVERRUN)
            self._update()
            await asyncio.sleep(_WATCH_SECONDS)

    def _show_notice(self, notice: str) -> None:
        if notice:
            self._show(events.Notice(notice))
            self._status.notice = notice
            if self._notice_ends:
                self._notice_ends.cancel()
            loop = asyncio.get_running_loop()
            self._notice_ends = loop.call_later(_NOTICE_SECONDS, setattr, self._status, "notice", "")
            self._update()

    def _update(self) -> None:
        if (state := self._status.state(self._steps.take)) != self._shown:
            self._send(state)
            self._shown = state

    def _send(self, message: Message) -> None:
        if not self._writer.is_closing():
            self._writer.write(line(message))
