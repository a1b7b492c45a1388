"""Play on from the cursor, and select each word as it is spoken."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator
from itertools import pairwise

import numpy as np

from dictation.audio import speaker
from dictation.protocol.events import Clip, Event, TimedWord
from dictation.protocol.operations import CLIP_TOO_LONG, Operation, Play
from models.audio import from_pcm
from models.recogniser import SAMPLE_RATE, Audio, to_samples, to_seconds
from scribe_live.errors import ScribeError
from tui.screen.state.buffer import Buffer
from tui.screen.state.flags import sentence_at

_SPEEDS = (1.0, 1.25, 1.5, 2.0, 0.75)
_STRETCH_SECONDS = 40  # Opening the loudspeaker takes a moment, so sentences are played many at a time.
_LONGEST_PAUSE_SECONDS, _MARGIN_SECONDS = 1.5, 0.15


class ReadBack:
    def __init__(
        self,
        buffer: Buffer,
        ask: Callable[[Callable[[str], Operation]], Awaitable[Event]],
        redraw: Callable[[], None],
    ) -> None:
        self._buffer, self._ask, self._redraw = buffer, ask, redraw
        self.speed = _SPEEDS[0]
        self._following: asyncio.Task[None] | None = None

    def next_speed(self) -> float:
        self.speed = _SPEEDS[(_SPEEDS.index(self.speed) + 1) % len(_SPEEDS)]
        return self.speed

    def stop_following(self) -> None:
        """At once, since the sound takes a moment to stop, and the operator may type meanwhile."""
        if self._following:
            self._following.cancel()

    async def run(self) -> None:
        """With the cursor at the end, it starts after the checked text."""
        buffer, has_played = self._buffer, False
        offset = buffer.checked_before(buffer.cursor) if buffer.following else buffer.selection[0]
        while offset < len(buffer.text):
            audio, words, offset = await self._stretch(offset)
            if words:
                await self._play(audio, words)
                has_played = True
        if not has_played:
            raise ScribeError("There is no audio after the cursor.")
        buffer.move_to(len(buffer.text))

    async def _stretch(self, offset: int) -> tuple[Audio, list[tuple[float, TimedWord]], int]:
        """The next sentences without the long silences, each word's second in that, and their end."""
        buffer, parts, seconds = self._buffer, [np.zeros(0, np.float32)], 0.0
        words: list[tuple[float, TimedWord]] = []
        while offset < len(buffer.text) and seconds < _STRETCH_SECONDS:
            ahead = len(buffer.text) - len(buffer.text[offset:].lstrip())
            start, offset = offset, max(sentence_at(buffer.text, ahead + 1)[1], offset + 1)
            for clip in await self._clips(start, offset):
                for first, audio, spoken in _phrases(clip):
                    words += [(seconds + word.start - first, word) for word in spoken]
                    parts.append(audio)
                    seconds += to_seconds(len(audio))
        return np.concatenate(parts), words, offset

    async def _clips(self, start: int, end: int) -> list[Clip]:
        try:
            clip = await self._ask(
                lambda ref: Play(ref=ref, revision=self._buffer.replica.revision, start=start, end=end)
            )
        except ScribeError as refusal:
            middle = self._buffer.text.rfind(" ", start + 1, (start + end) // 2 + 1)
            middle = middle if middle > 0 else self._buffer.text.find(" ", start + 1, end)
            if str(refusal) != CLIP_TOO_LONG or middle < 0:
                return []  # Typed text has no audio.
            return await self._clips(start, middle) + await self._clips(middle, end)
        assert isinstance(clip, Clip)
        return [clip]

    async def _play(self, audio: Audio, words: list[tuple[float, TimedWord]]) -> None:
        began, speed = asyncio.Event(), self.speed
        self._following = asyncio.create_task(self._follow(words, began, speed))
        try:
            audio = await asyncio.to_thread(speaker.at_speed, audio, SAMPLE_RATE, speed)
            await speaker.play(audio, SAMPLE_RATE, began.set)
        finally:
            self.stop_following()

    async def _follow(self, words: list[tuple[float, TimedWord]], began: asyncio.Event, speed: float) -> None:
        await began.wait()
        origin = time.monotonic()
        for second, word in words:
            await asyncio.sleep(origin + second / speed - time.monotonic())
            self._buffer.select(word)
            self._redraw()


def _phrases(clip: Clip) -> Iterator[tuple[float, Audio, tuple[TimedWord, ...]]]:
    """The clip cut at its long silences: the second at which each part starts, its audio, and its words."""
    audio, words = from_pcm(clip.pcm), clip.words
    cuts = [at for at in range(1, len(words)) if words[at].start - words[at - 1].end > _LONGEST_PAUSE_SECONDS]
    for first, stop in pairwise([0, *cuts, len(words)]):
        start = words[first].start - _MARGIN_SECONDS if first else clip.start
        end = words[stop - 1].end + _MARGIN_SECONDS if stop < len(words) else clip.end
        yield start, audio[to_samples(start - clip.start) : to_samples(end - clip.start)], words[first:stop]
