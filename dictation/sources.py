"""Where audio comes from: a file that PyAV reads, or a microphone. Each yields blocks of mono samples."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

import av
import numpy as np

from models.recogniser import SAMPLE_RATE, Audio
from scribe_live.errors import ScribeError

BLOCK = 512


class Source(Protocol):
    """Live audio. Paused, it is off the record: nothing is captured."""

    @property
    def name(self) -> str: ...

    @property
    def sample_rate(self) -> int: ...

    def blocks(self) -> AsyncIterator[Audio]:
        """Audio at the pace of speech. Close the iterator to pause, and call again to go on."""


def to_pcm(audio: Audio) -> bytes:
    return np.round(np.clip(audio, -1, 32767 / 32768) * 32768).astype("<i2").tobytes()


def from_pcm(pcm: bytes) -> Audio:
    return np.asarray(np.frombuffer(pcm, "<i2") / 32768, np.float32)


@contextmanager
def _opened(path: Path) -> Iterator[av.container.InputContainer]:
    try:
        # As a file object, so that a name with a colon is no protocol; and a playlist may open no URL.
        with path.open("rb") as file, av.open(file, "r", options={"protocol_whitelist": "file"}) as container:
            if not container.streams.audio:
                raise ScribeError(f"{path} has no sound track. Choose an audio or video recording.")
            yield container
    except av.FFmpegError as error:
        raise ScribeError(
            f"{path} is empty, damaged or not a recording ({error.strerror}). "
            "Check that it plays, or copy it again."
        ) from error
    except OSError as error:
        raise ScribeError(f"{path} cannot be read ({error.strerror}). Check the name of the file.") from error


def seconds_in(path: Path) -> float | None:
    """The length that the file claims, if it does."""
    with _opened(path) as container:
        return container.duration / av.time_base if container.duration else None


def stream_audio(path: Path) -> Iterator[Audio]:
    """The first sound track at 16 kHz, with its channels mixed."""
    samples = 0
    with _opened(path) as container:
        resampler = av.AudioResampler("fltp", rate=SAMPLE_RATE, frame_size=BLOCK)
        try:
            for frame in _then_none(container.decode(audio=0)):
                for block in resampler.resample(frame):
                    samples += block.samples
                    yield np.nan_to_num(block.to_ndarray().mean(axis=0)).astype(np.float32)
        except (av.FFmpegError, ValueError) as error:  # The latter: its format changes midway.
            minutes, seconds = divmod(samples // SAMPLE_RATE, 60)
            raise ScribeError(
                f"{path} is cut short or damaged at {minutes}:{seconds:02}, so the rest was not heard. "
                "Check that it plays, or copy it again."
            ) from error
    if not samples:
        raise ScribeError(f"{path} holds no audio. Check that it plays, or copy it again.")


def _then_none(frames: Iterator[av.AudioFrame]) -> Iterator[av.AudioFrame | None]:
    yield from frames
    yield None  # Drains the resampler.


def read_audio(path: Path) -> Audio:
    return np.concatenate(list(stream_audio(path)))


class Playback:
    """A recording that stands in for the microphone."""

    sample_rate = SAMPLE_RATE

    def __init__(self, path: Path, paced: bool = True) -> None:
        self.name = path.name
        self._paced = paced
        self._blocks = stream_audio(path)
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
