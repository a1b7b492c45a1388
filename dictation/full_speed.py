"""A recording to the events of a dictation, as fast as the machine allows. Nothing is stored."""

from collections.abc import Callable, Iterable, Iterator

import msgspec

from dictation import recording
from dictation.events import Event, Ready
from dictation.formatting import conventions_for
from dictation.modes import check_mode, request_for
from dictation.session import Brief, Session
from models.recogniser import Audio, to_seconds
from models.selection import Lineup
from scribe_live.errors import ScribeError
from scribe_live.modes import Mode


class Task(msgspec.Struct, frozen=True, kw_only=True):
    language: str
    mode: Mode = "transcribe"
    style: str = ""
    """The content of a style file."""
    brief: Brief = msgspec.field(default_factory=Brief)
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
        for heard in recording.transcribe(blocks, lineup, asking):
            reached(to_seconds(heard.span.end))
            yield from session.hear(heard)
    except (ScribeError, KeyboardInterrupt):  # The words before a damaged stretch still come out.
        yield from session.finish()
        raise
    yield from session.finish()
