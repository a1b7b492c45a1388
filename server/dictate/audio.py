"""Join a client's audio messages into one 16 kHz stream, dropping any samples that were resent."""

from collections.abc import Iterator

import soxr

from models.audio import from_pcm
from models.recogniser import SAMPLE_RATE, Audio
from scribe_live.errors import ScribeError
from server.protocol.messages import NUMBER_BYTES


class AudioInput:
    def __init__(self, rate: int, numbered: bool, stored: int) -> None:
        self._rate = rate
        self._header = NUMBER_BYTES if numbered else 0
        self._resampler = soxr.ResampleStream(rate, SAMPLE_RATE, 1)
        self.position = round(stored * rate / SAMPLE_RATE)
        """The next sample that is wanted, at the client's rate."""

    def acknowledged(self, stored: int) -> int:
        return min(stored * self._rate // SAMPLE_RATE, self.position)

    def split(self, message: bytes) -> Iterator[bytes]:
        """The same audio as messages of a second at most. `take` refuses a malformed one whole."""
        header = self._header
        if len(message) % 2 or len(message) <= header:
            yield message
            return
        first, samples = int.from_bytes(message[:header], "little"), memoryview(message)[header:]
        for at in range(0, len(samples) // 2, self._rate):
            number = (first + at).to_bytes(header, "little") if header else b""
            yield number + samples[2 * at : 2 * (at + self._rate)]

    def take(self, message: bytes) -> Audio:
        header = self._header
        if len(message) % 2 or len(message) < header:
            raise ScribeError("An audio message ended within a sample. Send whole 16-bit samples.")
        first = int.from_bytes(message[:header], "little") if header else self.position
        if first > self.position:
            raise ScribeError(
                f"Audio is missing: sample {first} came where {self.position} was due. "
                "Number it from the `position` in `ready`."
            )
        audio = from_pcm(message[header + 2 * (self.position - first) :])
        self.position += len(audio)
        return audio if self._rate == SAMPLE_RATE else self._resampler.resample_chunk(audio)

    def rest(self) -> Audio:
        """Flush the samples that the resampler holds back."""
        audio: Audio = self._resampler.resample_chunk(from_pcm(b""), last=True)
        self._resampler.clear()
        return audio
