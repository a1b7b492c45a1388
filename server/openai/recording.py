"""An uploaded recording: its limit on length, its transcription and its progress."""

import threading
from collections.abc import Generator
from contextlib import ExitStack, closing

import msgspec
from msgspec.structs import replace

from dictation.engines.engine import Engine
from dictation.engines.scheduler import AbandonedError
from dictation.export.transcript import Transcript
from dictation.protocol.events import Event, Notice
from dictation.recognition.batch import Decoder
from dictation.recognition.modes import check_mode
from dictation.session.channels import Channel, transcribe_each
from dictation.session.offline import TranscribeOptions, transcribe_file
from models.audio import CutShortError, UntrustedFile, channels_in, seconds_in, stream_audio
from models.recogniser import Audio, Request, Word, to_seconds
from scribe_live.errors import ScribeError

MOST_HOURS = 12


class Result(msgspec.Struct, frozen=True):
    transcript: Transcript
    seconds: float
    notices: list[str]
    """What was damaged or left out."""


class Recording:
    """Its methods block. Another thread may read `progress`, and set `abandoned`."""

    def __init__(
        self, audio: UntrustedFile, engine: Engine, options: TranscribeOptions, channel: Channel
    ) -> None:
        check_mode(engine.model, options.mode)
        _check_length(seconds_in(audio) or 0)
        self.abandoned = threading.Event()
        self.seconds: float | None = None
        # OpenAI's request for a translation has no language, so the model has to name it.
        self.language = options.language if options.mode == "translate" else engine.language
        self._audio, self._engine = audio, engine
        self._options = replace(options, language=self.language)
        self._is_labelled = channel == "each"
        self._channels = range(1, channels_in(audio) + 1) if channel == "each" else [channel]
        self._notices: list[str] = []
        self._done_seconds, self._decoded_samples = 0.0, 0

    @property
    def progress(self) -> float:
        total = (self.seconds or 0) * len(self._channels)
        return min(round(self._done_seconds / total, 3), 0.99) if total else 0

    def measure(self) -> None:
        """Decode it once, so that an empty or endless file costs the recogniser nothing."""
        total = longest = 0
        for channel in self._channels:
            samples = 0
            with closing(self._blocks(channel)) as blocks:
                for block in blocks:
                    samples += len(block)
                    _check_length(to_seconds(total + samples))
            total, longest = total + samples, max(longest, samples)
        if not total:
            raise ScribeError(f"{self._audio} holds no sound. Check that it plays, or copy it again.")
        self.seconds = round(to_seconds(longest), 3)

    def transcribe(self) -> Result:
        # No batches, since a live dictation would have to wait for a whole one.
        decoder = Decoder(self._engine.model, self._decode)
        with ExitStack() as cleanup:
            channels = [cleanup.enter_context(closing(self._blocks(each))) for each in self._channels]
            if self._is_labelled:
                transcript = transcribe_each(channels, decoder, self._options, self._note, self._reach)
            else:
                transcript = transcribe_file(channels[0], decoder, self._options, self._note, self._reach)
        return Result(transcript, self.seconds or 0, list(dict.fromkeys(self._notices)))

    def _blocks(self, channel: int | None) -> Generator[Audio, None, None]:
        try:
            with closing(stream_audio(self._audio, channel=channel, notify=self._notices.append)) as blocks:
                for block in blocks:
                    if self.abandoned.is_set():
                        raise AbandonedError
                    yield block
        except CutShortError as error:
            self._notices.append(str(error))

    def _note(self, event: Event) -> None:
        if isinstance(event, Notice):
            self._notices.append(event.message)

    def _decode(self, request: Request) -> list[Word]:
        words = self._engine.transcribe_low_priority(request, self.abandoned)
        self._decoded_samples += len(request.audio)
        self._reach(to_seconds(self._decoded_samples))
        return words

    def _reach(self, seconds: float) -> None:
        self._done_seconds = max(self._done_seconds, seconds)


def _check_length(seconds: float) -> None:
    if seconds > MOST_HOURS * 3600:
        raise ScribeError(f"The audio is longer than {MOST_HOURS} hours. Send it in parts.")
