"""Send a microphone's or a recording's audio to the server. Every front end uses this one loop."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Iterator
from contextlib import aclosing, contextmanager
from typing import cast

from dictation.audio.level import Level, Meter
from dictation.audio.microphone import Microphone
from dictation.audio.sources import Playback, Source
from models.recogniser import Audio
from scribe_live.errors import ScribeError
from server.client.audio_switch import AudioSwitch
from server.client.client import Client
from server.protocol.messages import Pause

_RETRY_SECONDS = 2
_OVERRUN = "The computer was too busy, and a moment of audio was lost. Check the last sentence."


class AudioFeed:
    """While the feed is paused or held, the device is closed."""

    def __init__(
        self,
        source: Source,
        client: Client | AudioSwitch,
        warn: Callable[[str], None],
        changed: Callable[[], None] = lambda: None,
    ) -> None:
        """`warn` gets a message for the user, and `changed` is called when the level or the state changes."""
        self._source, self._client = source, client
        self._warn, self._changed = warn, changed
        self._meter = Meter(source.sample_rate)
        self._switched = asyncio.Event()
        self._sending: asyncio.Task[None] | None = None
        self._holds = self._overruns = 0
        self._position = client.ready.position
        self.retries = isinstance(source, Microphone)
        """Whether a source that fails is tried until it is back. Otherwise its fault ends the feed."""
        self.paused = self.ended = False
        self.fault = ""

    @property
    def seconds(self) -> float:
        """The length of the dictation's audio, up to the last block that was sent."""
        return self._position / self._source.sample_rate

    @property
    def level(self) -> Level:
        return self._meter.level if self._on and not self.fault else Level()

    @property
    def _on(self) -> bool:
        return not (self.paused or self._holds or self.ended)

    def set_paused(self, paused: bool) -> None:
        self.paused = paused
        self._switch()

    @contextmanager
    def held(self) -> Iterator[None]:
        """No audio is taken within the block, whether or not the operator pauses and resumes meanwhile."""
        self._holds += 1
        self._switch()
        try:
            yield
        finally:
            self._holds -= 1
            self._switch()

    def end(self) -> None:
        self.ended = True
        self._switch()

    async def run(self) -> None:
        """Return once the feed has ended and all its audio is sent."""
        while not self.ended:
            if not self._on:
                self._switched.clear()
                await self._switched.wait()
                continue
            async with asyncio.TaskGroup() as tasks:
                self._sending = tasks.create_task(self._send())
            await self._client.send(Pause())

    def _switch(self) -> None:
        if self._sending and not self._on:
            self._sending.cancel()
        self._switched.set()
        self._changed()

    async def _send(self) -> None:
        while not self.ended:
            self._meter = Meter(self._source.sample_rate)
            try:
                await self._send_blocks()
                self.ended = True
            except ScribeError as error:
                if not self.fault:
                    await self._client.send(Pause())
                self.fault = self.fault or str(error)
                self.ended = not self.retries
            self._pass_on_notices()
            self._changed()
            await asyncio.sleep(0 if self.ended else _RETRY_SECONDS)

    async def _send_blocks(self) -> None:
        async with aclosing(cast(AsyncGenerator[Audio], self._source.blocks())) as blocks:
            async for block in blocks:
                self._position += len(block)
                await self._client.send_audio(block)
                if isinstance(self._source, Microphone) and self._source.overruns != self._overruns:
                    self._overruns = self._source.overruns
                    self._warn(_OVERRUN)
                self._pass_on_notices()
                if self._meter.add(block) or self.fault:
                    self.fault = ""
                    self._changed()

    def _pass_on_notices(self) -> None:
        while isinstance(self._source, Playback) and self._source.notices:
            self._warn(self._source.notices.pop(0))
