"""An uploaded recording: its limit on length, its transcription and its progress."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import TypeVar

from msgspec.structs import replace

from dictation.export.transcript import Transcript
from dictation.recognition.batch import Decoder
from dictation.recognition.engine import Engine
from dictation.recognition.modes import check_mode
from dictation.recognition.scheduler import AbandonedError
from dictation.session.offline import TranscribeOptions, transcribe_file
from models.audio import UntrustedFile, frame_lengths, seconds_in, stream_audio
from models.recogniser import Request, Word, to_seconds
from scribe_live.errors import ScribeError

T = TypeVar("T")

MOST_HOURS = 12


class Recording:
    """Its methods block. Another thread may read `progress`, and set `abandoned`."""

    def __init__(self, audio: UntrustedFile, engine: Engine, options: TranscribeOptions) -> None:
        check_mode(engine.model, options.mode)
        _check_length(seconds_in(audio) or 0)
        self.abandoned = threading.Event()
        self.seconds: float | None = None
        self._audio, self._engine = audio, engine
        self._options = replace(options, language=engine.language)
        self._done_seconds, self._decoded_samples = 0.0, 0

    @property
    def progress(self) -> float:
        return min(round(self._done_seconds / self.seconds, 3), 0.99) if self.seconds else 0

    def measure(self) -> None:
        """Decode it once, so that a damaged or endless file costs the recogniser nothing."""
        seconds = 0.0
        with closing(frame_lengths(self._audio)) as lengths:
            for length in self._until_abandoned(lengths):
                _check_length(seconds := seconds + length)
        if not seconds:
            raise ScribeError(f"{self._audio} holds no sound. Check that it plays, or copy it again.")
        self.seconds = round(seconds, 3)

    def transcribe(self) -> Transcript:
        # No batches, since a live dictation would have to wait for a whole one.
        decoder = Decoder(self._engine.model, self._decode)
        with closing(stream_audio(self._audio)) as blocks:
            return transcribe_file(
                self._until_abandoned(blocks), decoder, self._options, progress=self._reach
            )

    def _decode(self, request: Request) -> list[Word]:
        words = self._engine.transcribe_low_priority(request, self.abandoned)
        self._decoded_samples += len(request.audio)
        self._reach(to_seconds(self._decoded_samples))
        return words

    def _reach(self, seconds: float) -> None:
        self._done_seconds = max(self._done_seconds, seconds)

    def _until_abandoned(self, items: Iterable[T]) -> Iterator[T]:
        for item in items:
            if self.abandoned.is_set():
                raise AbandonedError
            yield item


def _check_length(seconds: float) -> None:
    if seconds > MOST_HOURS * 3600:
        raise ScribeError(f"The audio is longer than {MOST_HOURS} hours. Send it in parts.")
