"""Endpointing: group speech into utterances by the pauses in it, and buffer the audio not yet final."""

from collections import deque
from itertools import islice

import msgspec
import numpy as np

from dictation.recognition.vad import FRAME, ONSET, VoiceDetector
from models.recogniser import Audio, Word, to_samples

LONG_PAUSE = to_samples(0.75)
"""Silence this long ends an utterance. Given several at once, Whisper may skip one without a sign."""

LEAD = TRAIL = to_samples(0.4)
"""Audio decoded before and after speech, since voice detection misses a soft first or last sound."""

_OFFSET_MEMORY = 0.95  # Decay, per frame, of the running DC offset. It averages about half a second.


class Span(msgspec.Struct, frozen=True):
    start: int
    end: int

    def __len__(self) -> int:
        return self.end - self.start


class Utterance(msgspec.Struct, eq=False):
    """Stretches of speech with only short pauses between them."""

    spans: list[Span]
    closed_at: int | None = None
    """The sample at which a long pause or a flush ended it. None while it may go on."""

    @property
    def start(self) -> int:
        return self.spans[0].start

    @property
    def end(self) -> int:
        return self.spans[-1].end

    def trim(self, word: Word) -> Word:
        """The word without the pause before it, which Whisper counts as part of it."""
        voiced = max((span.start for span in self.spans if span.start < word.end), default=word.end)
        return Word(word.text, max(word.start, voiced), word.end, word.probability)

    def speech_in(self, start: int, end: int) -> int:
        return sum(max(0, min(span.end, end) - max(span.start, start)) for span in self.spans)


class Endpointer:
    def __init__(self, start: int = 0) -> None:
        self.utterances: deque[Utterance] = deque()
        self.now = start
        """The sample up to which audio has arrived, in whole frames."""
        self._first = start
        self._ended = start  # Where the last utterance ended. A flush may have cut it in mid-speech.
        self._frames: deque[Audio] = deque()
        self._part_frame: Audio = np.zeros(0, np.float32)
        self._offset: float | None = None
        self._vad = VoiceDetector()

    def __len__(self) -> int:
        """The number of samples in the buffer."""
        return self.now - self._first

    def add(self, audio: Audio) -> None:
        audio = np.concatenate([self._part_frame, audio])
        whole = len(audio) - len(audio) % FRAME
        self._part_frame = audio[whole:]
        frames = self._without_dc_offset(audio[:whole].reshape(-1, FRAME))
        self._frames.extend(frames)
        for is_speech in self._vad.speech_in(frames):
            self._note_frame(is_speech)

    def close_utterance(self) -> None:
        if self.utterances and self.utterances[-1].closed_at is None:
            self.utterances[-1].closed_at, self._ended = self.now, self.utterances[-1].end

    def audio(self, span: Span) -> Audio:
        first, stop = (span.start - self._first) // FRAME, -((self._first - span.end) // FRAME)
        joined = np.concatenate(list(islice(self._frames, first, stop)))
        start = span.start - self._first - first * FRAME
        return joined[start : start + len(span)]

    def forget_before(self, sample: int) -> None:
        while self._frames and self._first + FRAME <= sample:
            self._frames.popleft()
            self._first += FRAME
        while self.utterances and len(spans := self.utterances[0].spans) > 1 and spans[0].end < sample:
            del spans[0]

    def _without_dc_offset(self, frames: Audio) -> Audio:
        """Cheap sound cards add a constant offset, which would count as loudness."""
        offsets = []
        for total in frames.sum(axis=1).tolist():
            mean = total / FRAME
            self._offset = mean if self._offset is None else mean + (self._offset - mean) * _OFFSET_MEMORY
            offsets.append(self._offset)
        return frames - np.array(offsets, np.float32)[:, None]

    def _note_frame(self, is_speech: bool) -> None:
        self.now += FRAME
        current = self.utterances[-1] if self.utterances and self.utterances[-1].closed_at is None else None
        if not is_speech:
            if current and self.now - current.end >= LONG_PAUSE:
                current.closed_at = self.now
        elif current and current.end == self.now - FRAME:
            current.spans[-1] = Span(current.spans[-1].start, self.now)
        elif current:
            current.spans.append(Span(max(current.end, self.now - ONSET * FRAME), self.now))
        else:
            earliest = max(self._first, self._ended)
            self.utterances.append(Utterance([Span(max(earliest, self.now - ONSET * FRAME), self.now)]))
