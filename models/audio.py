"""Decode audio files with PyAV, and convert between samples, 16-bit PCM and WAV."""

import io
import logging
import struct
import wave
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from itertools import chain, groupby
from pathlib import Path
from typing import IO, Any

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition

from models.recogniser import SAMPLE_RATE, Audio
from scribe_live.errors import ScribeError

log = logging.getLogger(__name__)

BLOCK = 512
CLIENT_SAMPLE_RATES = range(4000, 384_001)

_EXACT_LENGTH = ("flac", "mov")  # Other formats may only estimate their length, from the bit rate.
_UNBROKEN_TIME = ("flac", "ogg")  # Their readers skip damage without an error, which leaves a jump in time.
_TOLERANCE = 0.25  # Seconds.
_LONGEST_DELAY = 3600
_TAGS = (b"ID3", b"TAG", b"APETAGEX")
_AMR_PAUSE_BYTES = 7  # A telephone sends a pause as packets this small, which the decoder does not know.
_MOST_PLACES = 10
_CORRELATED, _MEMORY_SECONDS = 0.3, 1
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


Notify = Callable[[str], object]


class CutShortError(ScribeError):
    """The end of the recording is lost. All the audio before it has been given."""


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


def read_audio(path: Path) -> Audio:
    return np.concatenate(list(stream_audio(path, SAMPLE_RATE)))


def stream_audio(
    path: Path | UntrustedFile,
    block_size: int = BLOCK,
    *,
    channel: int | None = None,
    notify: Notify = log.warning,
) -> Generator[Audio, None, None]:
    """The default sound track at 16 kHz with its channels mixed, or one `channel` of `channels_in`, from 1.

    `notify` is told of any part that is damaged or left out.
    """
    samples = 0
    with _opened(path) as container:
        track, index = _choose(container, path, channel, notify)
        for _ in range(round(_delay_of(container, track) * SAMPLE_RATE / block_size)):
            yield np.zeros(block_size, np.float32)
        for _, frames in groupby(_frames(container, track, path, notify), _format_of):
            resampler, mixer = av.AudioResampler("fltp", rate=SAMPLE_RATE, frame_size=block_size), _Mixer()
            for frame in chain(frames, [None]):  # None drains the resampler.
                for block in resampler.resample(frame):
                    channels = np.nan_to_num(block.to_ndarray())
                    samples += block.samples
                    yield mixer.mix(channels) if index is None else channels[min(index, len(channels) - 1)]
    if not samples:
        raise ScribeError(f"{path} holds no audio. Check that it plays, or copy it again.")


def seconds_in(path: Path | UntrustedFile) -> float | None:
    """The length that the file claims, if it does."""
    with _opened(path) as container:
        return container.duration / av.time_base if container.duration else None


def channels_in(path: Path | UntrustedFile) -> int:
    """The channels of all its sound tracks together."""
    with _opened(path) as container:
        return sum(map(_channel_count, container.streams.audio))


class _Mixer:
    """Averages channels. One that is out of phase with another would cancel it, so it is inverted first."""

    def __init__(self) -> None:
        self._covariance: Any = 0.0

    def mix(self, channels: Any) -> Audio:
        count, length = channels.shape
        if count == 1:
            return np.asarray(channels[0], np.float32)
        centred = (channels - channels.mean(axis=1, keepdims=True)).astype(np.float64)
        kept = np.exp(-length / SAMPLE_RATE / _MEMORY_SECONDS)
        self._covariance = self._covariance * kept + centred @ centred.T
        levels = np.sqrt(self._covariance.diagonal()) + 1e-12
        correlation = self._covariance / np.outer(levels, levels)
        signs = np.ones(count, np.float32)
        for at in range(1, count):
            closest = np.abs(correlation[at, :at]).argmax()
            signs[at] = -signs[closest] if correlation[at, closest] < -_CORRELATED else signs[closest]
        return np.asarray(signs @ channels / count, np.float32)


@contextmanager
def _opened(path: Path | UntrustedFile) -> Iterator[InputContainer]:
    options = {"protocol_whitelist": "file"}  # A playlist may open no URL.
    is_live = isinstance(path, UntrustedFile) and path.live
    if isinstance(path, UntrustedFile):
        options = _FROM_THE_NETWORK | (_AS_IT_COMES if is_live else {})
    try:
        with nullcontext(path.file) if isinstance(path, UntrustedFile) else path.open("rb") as file:
            if not is_live and file.seekable():
                options["ignore_length"] = str(int(_wav_outgrows_its_header(file)))
                file.seek(0)
            # With the prefix, a name that has a colon is not taken for a protocol.
            source = f"file:{path}" if isinstance(path, Path) and file.seekable() else file
            with av.open(source, "r", options=options, metadata_errors="replace") as container:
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


def _wav_outgrows_its_header(file: IO[bytes]) -> bool:
    """A recorder that loses power leaves an old length in the header, with more audio after it."""
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    if (start := file.read(12))[:4] + start[8:] != b"RIFFWAVE":
        return False
    is_past_audio = False
    for _ in range(100):
        if len(header := file.read(8)) < 8:
            break
        name, length = struct.unpack("<4sI", header)
        if is_past_audio:
            is_chunk = name.rstrip().isalnum() and name != b"RIFF" and file.tell() + length <= size
            return not is_chunk and not header.startswith(_TAGS)
        is_past_audio = name == b"data"
        file.seek(length + length % 2, io.SEEK_CUR)
    return False


def _channel_count(track: av.AudioStream) -> int:
    return track.codec_context.layout.nb_channels if track.codec_context else 0


def _choose(
    container: InputContainer, path: Path | UntrustedFile, channel: int | None, notify: Notify
) -> tuple[av.AudioStream, int | None]:
    """The track to decode, and the index within it of the channel that was asked for."""
    tracks = container.streams.audio
    channels = [(track, index) for track in tracks for index in range(_channel_count(track))]
    if channel is not None:
        if not 1 <= channel <= len(channels):
            raise ScribeError(f"{path} has no channel {channel}. Choose one from 1 to {len(channels)}.")
        return channels[channel - 1]
    chosen = max(
        tracks, key=lambda track: (_channel_count(track) > 0, Disposition.default in track.disposition)
    )
    if others := [str(number) for number, (track, _) in enumerate(channels, 1) if track is not chosen]:
        notify(
            f"{path} has {len(tracks)} sound tracks, and all but the default one are left out. "
            f"To transcribe them, choose channel {' or '.join(others)}, or `each` (--channel)."
        )
    return chosen, None


def _delay_of(container: InputContainer, track: av.AudioStream) -> float:
    """The seconds by which the track starts after the file's others. Silence keeps them in step."""
    if track.start_time is None or container.start_time is None or not track.time_base:
        return 0
    delay = float(track.start_time * track.time_base) - container.start_time / av.time_base
    return delay if _TOLERANCE < delay < _LONGEST_DELAY else 0


def _format_of(frame: av.AudioFrame) -> tuple[int, str, str]:
    """It can change midway, where two recordings were joined."""
    return frame.sample_rate, frame.layout.name, frame.format.name


def _frames(
    container: InputContainer, track: av.AudioStream, path: Path | UntrustedFile, notify: Notify
) -> Iterator[av.AudioFrame]:
    """Every frame that decodes. Silence stands in for a packet that does not, so later times stay true."""
    kind = container.format.name.partition(",")[0]
    seconds, last = 0.0, None
    damaged: dict[str, None] = {}  # The places, in order and each once.
    blank: dict[str, None] = {}  # Zeros are damage only if audio follows them. At the end they are padding.
    is_cut = False
    try:
        for packet in container.demux(track):
            try:
                frames = packet.decode()
            except av.FFmpegError:
                content = bytes(packet)
                is_pause = str(track.name).startswith("amr") and len(content) <= _AMR_PAUSE_BYTES
                if not is_pause and not content.startswith(_TAGS):
                    (damaged if any(content) else blank)[_clock(seconds)] = None
                frames = _silence_for(packet, last)
            else:
                if frames and blank:
                    damaged.update(blank)
                    blank.clear()
            if damaged and isinstance(path, UntrustedFile) and path.live:
                raise ScribeError(f"{path} is damaged at {_clock(seconds)}. Check how it is encoded.")
            for frame in frames:
                _check_rate(frame, path)
                if kind in _UNBROKEN_TIME and last and _jump(last, frame) > _TOLERANCE:
                    damaged[_clock(seconds)] = None
                seconds, last = seconds + frame.samples / frame.sample_rate, frame
                yield frame
    except (av.FFmpegError, IndexError):  # The second: a track was added midway.
        is_cut = True
    if kind in _EXACT_LENGTH and track.duration and track.time_base and last:
        reached = max(seconds, (last.time or 0) + last.samples / last.sample_rate)
        is_cut |= reached < track.duration * track.time_base - _TOLERANCE
    if is_cut:
        damaged.pop(_clock(seconds), None)
    if damaged and seconds:
        places = ", ".join(list(damaged)[:_MOST_PLACES]) + " and later" * (len(damaged) > _MOST_PLACES)
        notify(f"{path} is damaged at {places}, so words may be missing there.")
    if is_cut:
        raise CutShortError(
            f"{path} is cut short or damaged at {_clock(seconds)}, so the rest was not heard. "
            "Check that it plays, or copy it again."
        )


def _jump(last: av.AudioFrame, frame: av.AudioFrame) -> float:
    if last.time is None or frame.time is None:
        return 0
    return frame.time - last.time - last.samples / last.sample_rate


def _silence_for(packet: "av.Packet[Any]", like: av.AudioFrame | None) -> list[av.AudioFrame]:
    seconds = min((packet.duration or 0) * (packet.time_base or 0), 1)
    if not like or not (samples := round(seconds * like.sample_rate)):
        return []
    frame = av.AudioFrame(like.format.name, like.layout, samples)
    frame.sample_rate = like.sample_rate
    for plane in frame.planes:
        plane.update(bytes(plane.buffer_size))
    return [frame]


def _check_rate(frame: av.AudioFrame, path: Path | UntrustedFile) -> None:
    """At a rate of 1 Hz, one small frame would become an hour of audio in memory."""
    if isinstance(path, UntrustedFile) and frame.sample_rate not in CLIENT_SAMPLE_RATES:
        raise ScribeError(
            f"{path} has a sample rate of {frame.sample_rate} Hz. "
            f"Convert it to one from {CLIENT_SAMPLE_RATES[0]} to {CLIENT_SAMPLE_RATES[-1]}."
        )


def _clock(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(int(seconds), 60))
