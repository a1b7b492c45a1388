"""Send the source's audio to the server, while the operator wants it sent."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Iterator
from contextlib import aclosing, contextmanager
from typing import cast

from dictation.audio.level import Level, Meter
from dictation.audio.microphone import Microphone
from dictation.audio.sources import Playback, Source
from models.recogniser import Audio
from scribe_live.errors import ScribeError
from server.client.client import Client
from server.protocol.messages import Pause

_RETRY_SECONDS = 2


class AudioFeed:
    """While it is paused or held, the device is closed. A microphone that fails is tried until it is back."""

    def __init__(self, source: Source, client: Client, changed: Callable[[], None], paused: bool) -> None:
        self._source = source
        self._client = client
        self._changed = changed
        self._meter = Meter(source.sample_rate)
        self._wanted = asyncio.Event()
        self._sending: asyncio.Task[None] | None = None
        self._holds = 0
        self.paused = paused
        self.ended = False
        self.fault = ""

    @property
    def level(self) -> Level:
        return self._meter.level if self._on and not self.fault else Level()

    @property
    def _on(self) -> bool:
        return not (self.paused or self._holds or self.ended)

    @property
    def overruns(self) -> int:
        return self._source.overruns if isinstance(self._source, Microphone) else 0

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
        """Returns once it has ended, and all the audio is sent."""
        while not self.ended:
            if not self._on:
                self._wanted.clear()
                await self._wanted.wait()
                continue
            async with asyncio.TaskGroup() as tasks:
                self._sending = tasks.create_task(self._send())
            await self._client.send(Pause())

    def _switch(self) -> None:
        if self._sending and not self._on:
            self._sending.cancel()
        self._wanted.set()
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
                self.ended = isinstance(self._source, Playback)
            self._changed()
            await asyncio.sleep(0 if self.ended else _RETRY_SECONDS)

    async def _send_blocks(self) -> None:
        overruns = self.overruns
        async with aclosing(cast(AsyncGenerator[Audio], self._source.blocks())) as blocks:
            async for block in blocks:
                await self._client.send_audio(block)
                if self._meter.add(block) or self.fault or overruns != self.overruns:
                    self.fault, overruns = "", self.overruns
                    self._changed()
