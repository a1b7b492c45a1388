"""A stream's binary messages as mono audio at 16 kHz, in short blocks however large a message is."""

import asyncio
import queue
import threading
from collections.abc import AsyncIterator
from contextlib import suppress
from functools import cache

import av
import numpy as np
import soxr

from models.audio import UntrustedFile, from_pcm, stream_audio
from models.recogniser import SAMPLE_RATE, Audio
from scribe_live.errors import ScribeError
from server.deepgram.options import RAW, Options

_WIDTHS = {"linear16": 2, "linear32": 4, "mulaw": 1, "alaw": 1}
_SIGNATURES = (b"RIFF", b"OggS", b"fLaC", b"\x1a\x45\xdf\xa3")
_OPUS_RATE = 48_000
_BLOCKS_AT_ONCE = 8
_LOUDEST = 16


class UndecodableError(ScribeError):
    pass


def decoder_for(options: Options, first: bytes) -> "Raw | Container":
    """Clients often name an encoding and then send a whole file. Then the file's header decides."""
    if first.startswith(_SIGNATURES) or options.encoding not in (*RAW, "opus"):
        return Container()
    if options.encoding == "opus":
        return OpusPackets()
    return Raw(str(options.encoding), options.sample_rate or SAMPLE_RATE, options.channels)


class Raw:
    def __init__(self, encoding: str, rate: int, channels: int) -> None:
        self._encoding, self._rate, self._channels = encoding, rate, channels
        self._resampler = soxr.ResampleStream(rate, SAMPLE_RATE, 1)
        self._split_sample = b""

    async def take(self, message: bytes) -> AsyncIterator[Audio]:
        message, width = self._split_sample + message, _WIDTHS[self._encoding] * self._channels
        whole, step = len(message) - len(message) % width, width * (self._rate // 4)
        self._split_sample = message[whole:]
        for start in range(0, whole, step):
            samples = self._samples(message[start : min(start + step, whole)])
            mono = samples.reshape(-1, self._channels).mean(axis=1, dtype=np.float32)
            yield mono if self._rate == SAMPLE_RATE else self._resampler.resample_chunk(mono)

    async def drain(self, *, at_end: bool) -> AsyncIterator[Audio]:
        """Flush the samples that the resampler holds back."""
        yield self._resampler.resample_chunk(from_pcm(b""), last=True)
        self._resampler.clear()

    def close(self) -> None:
        pass

    def _samples(self, data: bytes) -> Audio:
        if self._encoding == "linear16":
            return from_pcm(data)
        if self._encoding != "linear32":
            return _companded(self._encoding)[np.frombuffer(data, np.uint8)]
        samples = np.frombuffer(data, "<f4")
        with np.errstate(invalid="ignore"):
            sound = np.abs(samples) < _LOUDEST
        if np.count_nonzero(~sound) > 1 + len(samples) // 10:
            raise UndecodableError("The audio is not linear32. Send floating-point samples from -1 to 1.")
        return np.where(sound, samples, 0).astype(np.float32)


@cache
def _companded(law: str) -> Audio:
    """A table of the sample that each byte stands for, in mu-law or A-law."""
    codec = av.AudioCodecContext.create(f"pcm_{law}", "r")
    assert isinstance(codec, av.AudioCodecContext)
    codec.sample_rate, codec.layout = SAMPLE_RATE, "mono"
    return from_pcm(codec.decode(av.Packet(bytes(range(256))))[0].to_ndarray().tobytes())


class OpusPackets(Raw):
    """One packet a message, with no container."""

    def __init__(self) -> None:
        super().__init__("linear16", _OPUS_RATE, 1)
        self._codec = av.CodecContext.create("libopus", "r")
        self._codec.layout = "mono"

    async def take(self, message: bytes) -> AsyncIterator[Audio]:
        try:
            frames = self._codec.decode(av.Packet(message))
        except av.FFmpegError:
            raise UndecodableError("The audio is not Opus. Send one whole packet in each message.") from None
        async for block in super().take(b"".join(frame.to_ndarray().tobytes() for frame in frames)):
            yield block


class Container:
    """FFmpeg pulls its input, so it gets a thread. The thread runs only while `take` waits for it."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._input: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._output: asyncio.Queue[tuple[list[Audio], bool | Exception]] = asyncio.Queue()
        """Decoded audio, each with whether more follows without new input, or with the final error."""
        self._blocks: list[Audio] = []
        self._unread = memoryview(b"")
        self._at_end = self._closed = self._finished = self._has_sound = False
        threading.Thread(target=self._decode, name="container", daemon=True).start()

    async def take(self, message: bytes | None) -> AsyncIterator[Audio]:
        """None ends the input."""
        more: bool | Exception = not self._finished
        while more:
            self._input.put(message)
            blocks, more = await self._output.get()
            if blocks:
                yield np.concatenate(blocks)
            if isinstance(more, Exception):
                raise UndecodableError(str(more)) if isinstance(more, ScribeError) else more

    async def drain(self, *, at_end: bool) -> AsyncIterator[Audio]:
        try:
            if at_end:
                async for block in self.take(None):
                    yield block
        except UndecodableError:
            if not self._has_sound:  # Otherwise the client just stopped in the middle of a packet.
                raise

    def close(self) -> None:
        self._closed = True
        self._input.put(None)

    def read(self, size: int) -> bytes:
        if not (self._unread or self._at_end or self._closed):
            self._deliver(False)
            self._wait_for_input()
        part, self._unread = self._unread[:size], self._unread[size:]
        return b"" if self._closed else bytes(part)

    def _wait_for_input(self) -> None:
        message = self._input.get()
        self._unread, self._at_end = memoryview(message or b""), message is None

    def _decode(self) -> None:
        self._wait_for_input()
        ending: bool | Exception = False
        try:
            for block in stream_audio(UntrustedFile(self, live=True)):
                self._has_sound = True
                self._blocks.append(block)
                if self._closed:
                    return
                if len(self._blocks) >= _BLOCKS_AT_ONCE:
                    self._deliver(True)
                    self._input.get()
        except Exception as fault:
            ending = fault
        self._finished = True
        self._deliver(ending)

    def _deliver(self, more: bool | Exception) -> None:
        blocks, self._blocks = self._blocks, []
        with suppress(RuntimeError):  # The server has stopped.
            self._loop.call_soon_threadsafe(self._output.put_nowait, (blocks, more))
