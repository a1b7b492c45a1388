"""The one way from a recording to text, as fast as the machine allows. Nothing is stored."""

import time
from collections.abc import Callable, Iterable

import msgspec

from dictation.document.entries import Details
from dictation.export.transcript import Transcript
from dictation.formatting.conventions import conventions_for
from dictation.protocol.events import Event, Notice, Ready
from dictation.recognition import batch
from dictation.recognition.modes import check_mode, request_for
from dictation.session.core import CaseOptions, Session
from dictation.session.stable_prefix import without_retraction
from models.recogniser import Audio, to_seconds
from scribe_live.errors import ScribeError
from scribe_live.modes import Mode

NO_SPEECH = "No speech was found in the recording."


class TranscribeOptions(msgspec.Struct, frozen=True, kw_only=True):
    language: str
    mode: Mode = "transcribe"
    style: str = ""
    """The content of a style file."""
    case: CaseOptions = msgspec.field(default_factory=CaseOptions)
    beam: int = 1
    prompt: str = ""
    """Text that biases the recogniser, as the case's terms do."""
    commands: bool = False
    """Whether to obey "scratch that" and "undo that". A recording is a record, so they are usually words."""


def transcribe_file(
    blocks: Iterable[Audio],
    decoder: batch.Decoder,
    options: TranscribeOptions,
    emit: Callable[[Event], object] = lambda _: None,
    progress: Callable[[float], object] = lambda _: None,
) -> Transcript:
    """`emit` gets a dictation's events: `ready` first, and `done` last, even before a fault is raised.

    `progress` gets the number of seconds of the recording that are transcribed.
    """
    language, mode, terms = options.language, options.mode, options.case.terms
    check_mode(decoder.model, mode, decoder.translates)
    conventions = conventions_for(language, options.style, mode, decoder.model)
    session = Session(conventions if options.commands else without_retraction(conventions), options.case)
    hints = filter(None, (options.prompt.strip().removesuffix("."), *(term.written for term in terms)))
    template = msgspec.structs.replace(request_for(language, mode), terms=tuple(hints), beam=options.beam)

    def emit_all(events: list[Event]) -> None:
        for event in events:
            emit(event)

    emit(Ready(id="", model=decoder.model, draft_model=None, language=language, mode=mode, terms=terms))
    has_speech = False
    try:
        for commit in batch.transcribe(blocks, decoder, template):
            has_speech = True
            progress(to_seconds(commit.span.end))
            emit_all(session.commit(commit))
    except (ScribeError, KeyboardInterrupt):  # The words before a damaged stretch still come out.
        emit_all(session.finish())
        raise
    if not has_speech:
        emit(Notice(NO_SPEECH))
    emit_all(session.finish())
    details = Details(created=time.time(), language=language, model=decoder.model, mode=mode)
    return Transcript("", details, [run for _, run in session.document.runs() if run.text])
