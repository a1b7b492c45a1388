"""What a dictation tells its listeners. These are also the wire's JSON, so times are in seconds."""

from typing import Literal

import msgspec

from scribe_live import Mark, Score

PROTOCOL_VERSION = 1


class _Event(msgspec.Struct, frozen=True, kw_only=True, tag_field="type", tag=str.lower):
    pass


class Ready(_Event, frozen=True, kw_only=True):
    """The model is warm, and audio may follow."""

    id: str
    model: str
    draft_model: str | None
    language: str
    protocol: int = PROTOCOL_VERSION


class Partial(_Event, frozen=True):
    """The provisional words after all final ones. It replaces the previous partial."""

    text: str


class TimedWord(msgspec.Struct, frozen=True):
    text: str
    start: float
    end: float
    probability: float


class Final(_Event, frozen=True):
    """Words that the recogniser will not change, to append as they are. It clears the partial."""

    text: str
    words: tuple[TimedWord, ...] = ()


class Edit(_Event, frozen=True):
    """Replaces a span of the document, counted in code points."""

    start: int
    end: int
    text: str
    cause: Literal["format", "command", "operator"]


class Scored(Score, frozen=True, kw_only=True, tag_field="type", tag="score"):
    """The running score, with only the new critical errors.

    The script has been read up to `position`. Its marks from index `drop_from` on are replaced by `marks`.
    """

    position: int
    drop_from: int
    marks: list[Mark]


class Status(_Event, frozen=True):
    """How the recogniser keeps up: `lag` is the speech that has arrived and is not final yet."""

    received: float
    lag: float
    behind: bool


class Notice(_Event, frozen=True):
    """Something that the operator should know. The dictation goes on."""

    message: str


class Error(_Event, frozen=True):
    """The dictation cannot go on. The words so far are kept."""

    message: str


class Done(_Event, frozen=True):
    """The whole document: what the `final` and `edit` events add up to."""

    text: str


Event = Ready | Partial | Final | Edit | Scored | Status | Notice | Error | Done
