"""Carries one dictation from the server to Writer, and the shortcut and the corrections from Writer back."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

import msgspec

from dictation.audio.sources import Source
from dictation.protocol import events
from scribe_live.errors import ScribeError
from server.client.audio_feed import AudioFeed
from server.client.client import Client
from server.client.replica import Change
from server.client.state import ClientState
from server.libreoffice.corrections import Corrections
from server.libreoffice.fonts import languages_for, missing_font
from server.libreoffice.messages import Accepted, Echo, End, Message, Reply, State, line
from server.libreoffice.status_bar import StatusBar
from server.libreoffice.undo_steps import UndoSteps
from server.protocol.messages import Stop

_NOTICE_SECONDS = 10
_WATCH_SECONDS = 0.5
_LAST_CORRECTIONS_SECONDS = 5

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class Relay:
    def __init__(
        self, client: Client, connection: Streams, source: Source | None, show: Callable[[events.Event], None]
    ) -> None:
        """With no source, it mirrors another client's dictation. `show` gets the events, to print."""
        self._client, self._show = client, show
        self._reader, self._writer = connection
        self._feed = AudioFeed(source, client, self._show_notice, self._update) if source else None
        self._state = ClientState(self._feed)
        self._bar = StatusBar(client, self._state)
        self._steps = UndoSteps()
        self._corrections = Corrections()
        self._texts_sent = 0
        self._has_news = asyncio.Event()
        self._is_reported = False
        """Whether Writer has answered the last `echo`, or has gone."""
        self._shown: State | None = None
        self._notice_ends: asyncio.TimerHandle | None = None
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
                self._send_corrections(),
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
        if paused != self._bar.paused:
            self._bar.paused = paused
            if self._feed:
                self._feed.set_paused(paused)
                if paused:
                    self._steps.pause(self._feed.seconds)
        self._shown = None  # Writer flips its own copy at the key press, so always send it the true state.
        self._update()

    def toggle(self) -> str:
        self.set_paused(not self._bar.paused)
        return self._bar.message(0).title

    def interrupt(self) -> None:
        """Handle Ctrl+C. The first waits for the last words, and the second does not."""
        if self._feed and not self._feed.ended:
            self._show(events.Notice("Writing the last words. Ctrl+C again quits without them."))
            self._feed.end()
        else:
            self._leaving.set()

    async def _send_audio(self) -> None:
        if self._feed:
            await self._feed.run()
            if not self._feed.retries:
                self.failure = self.failure or self._feed.fault
            self._bar.finishing = True
            self._update()
            await self._wait_for_corrections()
            await self._client.send(Stop())

    async def _send_corrections(self) -> None:
        while await self._has_news.wait():
            self._has_news.clear()
            if operation := self._corrections.next_operation():
                await self._client.send(operation)

    async def _wait_for_corrections(self) -> None:
        """A stopped dictation takes no more of them. Writer may be in a dialog, so the wait is short."""
        self._send(Echo())
        with suppress(TimeoutError):
            async with asyncio.timeout(_LAST_CORRECTIONS_SECONDS):
                while not (self._is_reported and self._corrections.is_settled):
                    await asyncio.sleep(0.02)

    def _take_corrections(self, reply: Reply) -> None:
        """If more text is on its way to Writer, the offsets are out of date, and Writer reports again."""
        if reply.handled == self._texts_sent:
            self._corrections.add(Change(*change) for change in reply.changes)
            self._steps.text = self._corrections.replica.text
            self._send(Accepted())
            self._has_news.set()

    async def _forward_events(self) -> None:
        try:
            async for event in self._client.events():
                self._handle(event)
        except ScribeError as error:
            self.failure = str(error)
        self._bar.finishing = True
        if self._feed:
            self._feed.end()
        self._update()
        self._send(End(self.failure))

    def _handle(self, event: events.Event) -> None:
        if isinstance(event, events.Gap):
            event = events.Notice(f"Some speech gave no words. Say it again, or type it over {event.note}.")
        self._has_news.set()
        if isinstance(event, events.Notice):
            self._show_notice(self._corrections.warning_for(event))
            return
        self._state.apply(event)
        if isinstance(event, events.Final | events.Edit) and (moved := self._corrections.for_writer(event)):
            for message in self._steps.messages_for(moved):
                self._texts_sent += 1
                self._send(message)
        self._show(event)
        self._update()

    async def _read_replies(self) -> None:
        """Handle Writer's replies until it has written everything, or has closed."""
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
                if reply.type == "switch" and self._feed and not self._bar.finishing:
                    await self._switch_language()
                if reply.type == "corrected":
                    self._take_corrections(reply)
                self._is_reported |= reply.type == "echo"
                self._show_notice(reply.message)
        self._is_reported = True
        if self._feed:
            self._feed.end()

    async def _switch_language(self) -> None:
        try:
            await self._client.switch_language()
        except ScribeError as error:
            self._show_notice(str(error))
        self._update()

    async def _watch(self) -> None:
        """A lost connection sends no event, so the bar is refreshed now and then."""
        while True:
            self._update()
            await asyncio.sleep(_WATCH_SECONDS)

    def _show_notice(self, notice: str) -> None:
        if notice:
            self._show(events.Notice(notice))
            self._bar.notice = notice
            if self._notice_ends:
                self._notice_ends.cancel()
            loop = asyncio.get_running_loop()
            self._notice_ends = loop.call_later(_NOTICE_SECONDS, setattr, self._bar, "notice", "")
            self._update()

    def _update(self) -> None:
        if (state := self._bar.message(self._steps.take)) != self._shown:
            self._send(state)
            self._shown = state

    def _send(self, message: Message) -> None:
        if not self._writer.is_closing():
            self._writer.write(line(message))
