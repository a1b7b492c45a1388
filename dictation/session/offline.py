"""A recording to the events of a dictation, as fast as the machine allows. Nothing is stored."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from typing import TypeVar

import msgspec

from dictation.document.entries import Details
from dictation.export.transcript import Transcript
from dictation.formatting import Term
from dictation.protocol.events import Event, Ready
from dictation.recognition import batch
from dictation.recognition.engine import Engine
from dictation.recognition.modes import check_mode, request_for
from dictation.recognition.scheduler import AbandonedError
from dictation.session.core import CaseOptions, Session
from dictation.session.tail_formatter import conventions_for
from models.audio import UntrustedFile, frame_lengths, seconds_in, stream_audio
from models.lineup import Lineup
from models.recogniser import Audio, Request, Word, to_seconds
from scribe_live.errors import ScribeError
from scribe_live.modes import Mode


class Task(msgspec.Struct, frozen=True, kw_only=True):
    language: str
    mode: Mode = "transcribe"
    style: str = ""
    """The content of a style file."""
    brief: CaseOptions = msgspec.field(default_factory=CaseOptions)
    beam: int = 1


def transcribe_at_full_speed(
    blocks: Iterable[Audio], lineup: Lineup, task: Task, reached: Callable[[float], object] = lambda _: None
) -> Iterator[Event]:
    """`ready` comes first, unless the task is refused, and `done` last, even before a fault is raised.

    `reached` is told how many seconds of the recording are dealt with.
    """
    check_mode(lineup.final, task.mode)
    session = Session(conventions_for(task.language, task.style, task.mode), task.brief)
    terms = task.brief.terms
    asking = msgspec.structs.replace(
        request_for(task.language, task.mode), terms=tuple(term.written for term in terms), beam=task.beam
    )
    yield Ready(
        id="", model=lineup.final.name, draft_model=None, language=task.language, mode=task.mode, terms=terms
    )
    try:
        for heard in batch.transcribe(blocks, lineup, asking):
            reached(to_seconds(heard.span.end))
            yield from session.commit(heard)
    except (ScribeError, KeyboardInterrupt):  # The words before a damaged stretch still come out.
        yield from session.finish()
        raise
    yield from session.finish()


T = TypeVar("T")

MOST_HOURS = 12


class Wishes(msgspec.Struct, frozen=True, kw_only=True):
    mode: Mode = "transcribe"
    terms: tuple[Term, ...] = ()
    prompt: str = ""
    """Text that leads the recogniser, as terms do."""


class Uploaded:
    """Its methods block. Another thread may read `progress`, and set `abandoned`."""

    def __init__(self, audio: UntrustedFile, engine: Engine, wishes: Wishes) -> None:
        check_mode(engine, wishes.mode)
        _check_length(seconds_in(audio) or 0)
        self.abandoned = threading.Event()
        self.seconds: float | None = None
        self._audio, self._engine, self._wishes = audio, engine, wishes
        self._passes = _SparePasses(engine, self.abandoned)
        self._reached = 0

    @property
    def progress(self) -> float:
        done = to_seconds(max(self._reached, self._passes.samples))
        return min(round(done / self.seconds, 3), 0.99) if self.seconds else 0

    def measure(self) -> None:
        """Decode it once, so that a damaged or endless file costs the recogniser nothing."""
        seconds = 0.0
        with closing(frame_lengths(self._audio)) as lengths:
            for length in self._while_wanted(lengths):
                _check_length(seconds := seconds + length)
        if not seconds:
            raise ScribeError(f"{self._audio} holds no sound. Check that it plays, or copy it again.")
        self.seconds = round(seconds, 3)

    def transcribe(self) -> Transcript:
        language, wishes = self._engine.language, self._wishes
        session = Session(conventions_for(language, "", wishes.mode), CaseOptions(terms=wishes.terms))
        leads = filter(None, (wishes.prompt.strip().removesuffix("."), *(t.written for t in wishes.terms)))
        asking = msgspec.structs.replace(request_for(language, wishes.mode), terms=tuple(leads))
        lineup = Lineup(self._passes, None, 1)
        with closing(stream_audio(self._audio)) as blocks:
            for heard in batch.transcribe(self._while_wanted(blocks), lineup, asking):
                session.commit(heard)
                self._reached = heard.span.end
        session.finish()
        details = Details(created=time.time(), language=language, model=self._engine.model, mode=wishes.mode)
        return Transcript("", details, [run for _, run in session.document.runs() if run.text])

    def _while_wanted(self, items: Iterable[T]) -> Iterator[T]:
        for item in items:
            if self.abandoned.is_set():
                raise AbandonedError
            yield item


def _check_length(seconds: float) -> None:
    if seconds > MOST_HOURS * 3600:
        raise ScribeError(f"The audio is longer than {MOST_HOURS} hours. Send it in parts.")


class _SparePasses:
    """A recogniser that makes no batches, since a live pass would have to wait for a whole one."""

    translates = True  # `check_mode` has asked the engine.

    def __init__(self, engine: Engine, abandoned: threading.Event) -> None:
        self.name = engine.model
        self.samples = 0
        self._engine, self._abandoned = engine, abandoned

    def transcribe(self, request: Request) -> list[Word]:
        words = self._engine.transcribe_low_priority(request, self._abandoned)
        self.samples += len(request.audio)
        return words

    def transcribe_batch(self, requests: Sequence[Request]) -> list[list[Word]]:
        return list(map(self.transcribe, requests))

    draft = transcribe
