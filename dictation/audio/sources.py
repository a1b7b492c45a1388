"""Where audio comes from: a file that PyAV reads, or a microphone. Each yields blocks of mono samples."""

import asyncio
import time
from collections.abc import AsyncIterator, Generator, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import av
import numpy as np

from models.recogniser import SAMPLE_RATE, Audio
from scribe_live.errors import ScribeError

BLOCK = 512
SENT_RATES = range(4000, 384_001)

_DAMAGE = av.FFmpegError, ValueError, IndexError  # Also: its format changes, or a track appears, midway.
_FROM_THE_NETWORK = {
    # No playlist or concat list is among these, and nothing that a file names is opened.
    "format_whitelist": "aac,ac3,aiff,amr,asf,au,avi,caf,dss,eac3,flac,flv,matroska,mov,mp3,mpeg,mpegts,ogg,"
    "w64,wav,wv",
    "protocol_whitelist": "none",
    "max_pixels": "1",  # Opening a file would otherwise decode a picture, of any size.
}
# Start on the first packet. A WAV header that is written before its audio cannot know the length.
_AS_IT_COMES = {
    "formatprobesize": "65536",
    "probesize": "32",
    "analyzeduration": "1",
    "max_probe_packets": "1",
    "ignore_length": "1",
}


@dataclass(frozen=True)
class UntrustedFile:
    """A recording from a client, and so not to be trusted. A `live` one is still arriving."""

    file: Any
    live: bool = False

    def __str__(self) -> str:
        return "The audio"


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
def _opened(path: Path | UntrustedFile) -> Iterator[av.container.InputContainer]:
    options = {"protocol_whitelist": "file"}  # A playlist may open no URL.
    if isinstance(path, UntrustedFile):
        options = _FROM_THE_NETWORK | (_AS_IT_COMES if path.live else {})
        if not path.live:
            path.file.seek(0)
    try:
        with (
            # As a file object, so that a name with a colon is no protocol.
            nullcontext(path.file) if isinstance(path, UntrustedFile) else path.open("rb") as file,
            av.open(file, "r", options=options, metadata_errors="replace") as container,
        ):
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


def seconds_in(path: Path | UntrustedFile) -> float | None:
    """The length that the file claims, if it does."""
    with _opened(path) as container:
        return container.duration / av.time_base if container.duration else None


def stream_audio(path: Path | UntrustedFile) -> Generator[Audio, None, None]:
    """The first sound track at 16 kHz, with its channels mixed."""
    samples = 0
    with _opened(path) as container:
        resampler = av.AudioResampler("fltp", rate=SAMPLE_RATE, frame_size=BLOCK)
        try:
            for frame in _then_none(_frames(container, path)):
                for block in resampler.resample(frame):
                    samples += block.samples
                    yield np.nan_to_num(block.to_ndarray().mean(axis=0)).astype(np.float32)
        except _DAMAGE as error:
            raise _damaged(path, samples / SAMPLE_RATE) from error
    if not samples:
        raise ScribeError(f"{path} holds no audio. Check that it plays, or copy it again.")


def frame_lengths(path: UntrustedFile) -> Generator[float, None, None]:
    """The seconds in each frame, as decoded. They add up to the true length, whatever the file claims."""
    seconds, kinds = 0.0, set()
    with _opened(path) as container:
        try:
            for frame in _frames(container, path):
                kinds.add((frame.sample_rate, frame.layout.name, frame.format.name))
                if len(kinds) > 1:
                    raise ValueError("`stream_audio` cannot follow a change of format")
                seconds += (length := frame.samples / frame.sample_rate)
                yield length
        except _DAMAGE as error:
            raise _damaged(path, seconds) from error


def _frames(container: av.container.InputContainer, path: Path | UntrustedFile) -> Iterator[av.AudioFrame]:
    for frame in container.decode(audio=0):
        # At a rate of 1 Hz, one small frame would become an hour of audio in memory.
        if isinstance(path, UntrustedFile) and frame.sample_rate not in SENT_RATES:
            raise ScribeError(
                f"{path} has a sample rate of {frame.sample_rate} Hz. "
                f"Convert it to one from {SENT_RATES[0]} to {SENT_RATES[-1]}."
            )
        yield frame


def _damaged(path: Path | UntrustedFile, at: float) -> ScribeError:
    minutes, seconds = divmod(int(at), 60)
    return ScribeError(
        f"{path} is cut short or damaged at {minutes}:{seconds:02}, so the rest was not heard. "
        "Check that it plays, or copy it again."
    )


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
