"""The messages between the command and its component inside LibreOffice, one JSON object a line."""

from typing import Literal

import msgspec

from dictation.protocol.events import Cause

Tone = Literal["success", "info", "warning", "danger"]


class _Message(msgspec.Struct, frozen=True, tag_field="type", tag=str.lower):
    pass


class Begin(_Message, frozen=True):
    """Answered by `begun`. `document` is a URL."""

    document: str | None = None
    key: str | None = None
    follows: bool = False


class Script(msgspec.Struct, frozen=True):
    tag: str
    fonts: list[str]
    """Any of these is kept where the document has it. Otherwise the first is set."""


class Languages(_Message, frozen=True):
    latin: str
    complex: dict[str, Script]
    """The Indic scripts, keyed as Unicode names their letters: DEVANAGARI, MALAYALAM and so on."""
    own: str | None
    """The complex script of the dictation's language."""


class State(_Message, frozen=True):
    title: str
    detail: str
    tone: Tone
    on: bool | None
    """Whether it is dictating. None while the shortcut can neither start nor pause it."""
    take: int = 0


class Step(msgspec.Struct, frozen=True):
    """One step of Writer's undo."""

    number: int
    title: str
    take: int
    """A take is the speech between two of the user's pauses. They are numbered from 0."""


class Words(_Message, frozen=True):
    text: str
    step: Step
    restored: bool = False


class Change(_Message, frozen=True):
    """Replaces a span, counted in code points of the server's text."""

    start: int
    end: int
    text: str
    cause: Cause
    step: Step


class End(_Message, frozen=True):
    """Answered by `ended`, once all text is written or, with `at_once`, given up."""

    failure: str = ""
    at_once: bool = False


class Echo(_Message, frozen=True):
    """Answered by `echo`, once all text before it is written and the user's changes are reported."""


class Accepted(_Message, frozen=True):
    """The changes in the last `corrected` are in the text now, and later offsets count them."""


Message = Begin | Languages | State | Words | Change | Echo | Accepted | End


class Reply(msgspec.Struct, frozen=True):
    type: Literal["begun", "go", "pause", "switch", "notice", "echo", "corrected", "ended", "failed"]
    message: str = ""
    changes: tuple[tuple[int, int, str], ...] = ()
    """For `corrected`: the start, end and new text of what the user changed, the last place first."""
    handled: int = 0
    """For `corrected`: how many `words` and `change` messages came before those offsets."""


def line(message: Message) -> bytes:
    return msgspec.json.encode(message) + b"\n"
