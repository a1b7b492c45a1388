"""Decode audio files with PyAV, and convert between samples, 16-bit PCM and WAV."""

import io
import wave
from collections.abc import Generator, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import av
import numpy as np

from models.recogniser import SAMPLE_RATE, Audio
from scribe_live.errors import ScribeError

BLOCK = 512
CLIENT_SAMPLE_RATES = range(4000, 384_001)

_DAMAGE = av.FFmpegError, ValueError, IndexError  # The last two: the format or the tracks change midway.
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
    """A recording from a client, which is opened with stricter limits. A `live` one is still arriving."""

    file: Any
    live: bool = False

    def __str__(self) -> str:
        return "The audio"


def to_pcm(audio: Audio) -> bytes:
    return np.round(np.clip(audio, -1, 32767 / 32768) * 32768).astype("<i2").tobytes()


def from_pcm(pcm: bytes) -> Audio:
    return np.asarray(np.frombuffer(pcm, "<i2") / 32768, np.float32)


def to_wav(pcm: bytes, sample_rate: int = SAMPLE_RATE) -> bytes:
    with wave.open(file := io.BytesIO(), "wb") as writer:
        writer.setparams((1, 2, sample_rate, 0, "NONE", ""))
        writer.writeframes(pcm)
    return file.getvalue()


def quietest(audio: Audio, width: int) -> int:
    """The middle of the `width` samples with the least energy, which is the safest place for a cut."""
    if len(audio) <= width:
        return len(audio) // 2
    energy = np.cumsum(np.square(audio, dtype=np.float64))
    return int(np.argmin(energy[width:] - energy[:-width])) + width // 2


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


def stream_audio(path: Path | UntrustedFile, block_size: int = BLOCK) -> Generator[Audio, None, None]:
    """The first sound track at 16 kHz, with its channels mixed."""
    samples = 0
    with _opened(path) as container:
        resampler = av.AudioResampler("fltp", rate=SAMPLE_RATE, frame_size=block_size)
        try:
            for frame in chain(_frames(container, path), [None]):  # None drains the resampler.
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
        if isinstance(path, UntrustedFile) and frame.sample_rate not in CLIENT_SAMPLE_RATES:
            raise ScribeError(
                f"{path} has a sample rate of {frame.sample_rate} Hz. "
                f"Convert it to one from {CLIENT_SAMPLE_RATES[0]} to {CLIENT_SAMPLE_RATES[-1]}."
            )
        yield frame


def _damaged(path: Path | UntrustedFile, at: float) -> ScribeError:
    minutes, seconds = divmod(int(at), 60)
    return ScribeError(
        f"{path} is cut short or damaged at {minutes}:{seconds:02}, so the rest was not heard. "
        "Check that it plays, or copy it again."
    )


def read_audio(path: Path) -> Audio:
    return np.concatenate(list(stream_audio(path, SAMPLE_RATE)))
