"""What a live source of audio must offer, and a recording that is played as one."""

import asyncio
import time
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Protocol

from models.audio import stream_audio
from models.recogniser import SAMPLE_RATE, Audio
from scribe_live.errors import ScribeError


class Source(Protocol):
    """Live audio. Paused, it is off the record: nothing is captured."""

    @property
    def name(self) -> str: ...

    @property
    def sample_rate(self) -> int: ...

    def blocks(self) -> AsyncIterator[Audio]:
        """Audio at the pace of speech. Close the iterator to pause, and call again to go on."""


class NoMicrophone:
    """Stands in where a dictation is opened only to be read back."""

    name, sample_rate = "no microphone", SAMPLE_RATE

    def blocks(self) -> AsyncIterator[Audio]:
        raise ScribeError("There is no microphone. To dictate, plug one in and open this dictation again.")


class Playback:
    """A recording that stands in for the microphone."""

    sample_rate = SAMPLE_RATE

    def __init__(self, path: Path, paced: bool = True, channel: int | None = None) -> None:
        self.name = path.name
        self._paced = paced
        self.notices: list[str] = []
        """What is damaged or left out, until someone takes it to tell the user."""
        self._blocks = stream_audio(path, channel=channel, notify=self.notices.append)
        self._next: Audio | None = next(self._blocks)  # A bad file is refused before a dictation starts.

    async def blocks(self) -> AsyncIterator[Audio]:
        due = time.monotonic()
        while self._next is not None:
            due += len(self._next) / SAMPLE_RATE
            await asyncio.sleep(due - time.monotonic() if self._paced else 0)
            block, self._next = self._next, None
            try:
                yield block
            finally:
                self._next = next(self._blocks, None)
