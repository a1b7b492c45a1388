"""The events that a dictation sends to its clients. These are also the wire's JSON, so times are seconds."""

from typing import Literal

import msgspec

from dictation.formatting.kinds import Kind
from dictation.formatting.terms import Term
from dictation.protocol.fields import Fields
from scribe_live import Category, Mark, Score
from scribe_live.modes import Mode

PROTOCOL_VERSION = 1

Cause = Literal["format", "command", "operator"]
CueAction = Literal["next_case", "previous_case", "pass_over"]
GapReason = Literal["no_words", "other_language"]


class _Event(msgspec.Struct, frozen=True, kw_only=True, tag_field="type", tag=str.lower):
    pass


class Ready(_Event, frozen=True, kw_only=True):
    """The model is warm, and audio may follow."""

    id: str
    model: str
    draft_model: str | None
    language: str
    """The dictation's own."""
    speaking: str | None = None
    """The language that is spoken now."""
    other_language: str | None = None
    """The one to offer for a `switch`, if any is set."""
    protocol: int = PROTOCOL_VERSION
    name: str = ""
    heading: str = ""
    fields: Fields = Fields()
    locked: bool = False
    terms: tuple[Term, ...] = ()
    opposites: tuple[str, ...] = ()
    """The `@opposites` lines of the domain files, for a screen that marks such words."""
    text_file: str | None = None
    """Where a plain copy of the text is kept. Only a client on the server's machine is told."""
    script: str | None = None
    """The stored script of a resumed dictation, if the client gave none."""
    mode: Mode = "transcribe"
    revision: int = 0
    """The client is up to date once it has applied this revision."""
    position: int = 0
    """The number of the next sample that the server wants, at the client's rate."""


class Ack(_Event, frozen=True):
    """All numbered audio before this sample is on disk."""

    position: int


class Alive(_Event, frozen=True):
    """A client with a key gets one every five seconds, so that it can tell a dead connection."""


class Partial(_Event, frozen=True):
    """The provisional words after all final ones. It replaces the previous partial."""

    text: str


class TimedWord(msgspec.Struct, frozen=True):
    """`text` stands in the document from code point `offset`, and was said from `start` to `end`."""

    text: str
    start: float
    end: float
    probability: float
    offset: int = 0
    doubtful: bool = False
    """The operator should check it: the recogniser or the formatter was unsure."""
    gap: GapReason | None = None
    """It is no word, but the whole note that stands for a gap."""
    risk: float = 0.0
    """The chance that it is wrong."""


class Final(_Event, frozen=True):
    """Words that the recogniser will not change, to append as they are. It clears the partial."""

    text: str
    words: tuple[TimedWord, ...] = ()
    revision: int = 0
    restored: bool = False
    """This is the whole stored text of a resumed dictation."""


class Edit(_Event, frozen=True):
    """Replaces a span of the document, counted in code points."""

    start: int
    end: int
    text: str
    cause: Cause
    words: tuple[TimedWord, ...] = ()
    """The words that it touched, whole, as they now stand."""
    revision: int = 0
    ref: str | None = None
    """The `ref` of the message that this answers."""


class Doubts(_Event, frozen=True):
    """These words have become doubtful, after a second hearing or a correction elsewhere. No text changes."""

    words: tuple[TimedWord, ...]
    revision: int


class Choice(msgspec.Struct, frozen=True):
    """`text` may belong in this span."""

    start: int
    end: int
    text: str


class Offered(_Event, frozen=True):
    """The answer to `alternatives`: up to four choices, the likeliest first."""

    choices: tuple[Choice, ...]
    revision: int
    ref: str | None = None


class Gap(_Event, frozen=True):
    """Speech that gave no trustworthy words. An `edit` follows, which puts `note` in the document."""

    start: float
    end: float
    reason: GapReason
    note: str


class Scored(Score, frozen=True, kw_only=True, tag_field="type", tag="score"):
    """The running score against the script, with only the new critical errors.

    The script has been read up to `position`. Its marks from index `drop_from` on are replaced by `marks`.
    """

    position: int
    drop_from: int
    marks: list[Mark]


class Corrections(Score, frozen=True, kw_only=True, tag_field="type", tag="corrections"):
    """The score of all reviewed text, with the operator's corrected text as its reference.

    `critical` covers only the passages that were just reviewed or corrected.
    """

    label: str = "From your corrections"
    pace: float = 1.0
    """This operator's time for a correction, as a multiple of the cost model's."""


class Estimate(_Event, frozen=True, kw_only=True):
    """With no script: the errors to expect in the machine's text. The operator's corrections are counted."""

    label: str = "Estimate"
    tokens: int
    words: int
    errors: dict[Category, float]
    rates: dict[Category, float]
    wer_s: float
    correction_seconds: float
    typing_seconds: float
    checked: float
    """The share of the text that the operator has checked, in which nothing is estimated."""


class Reviewed(_Event, frozen=True):
    """The operator has checked this span of the document, or has taken that mark off."""

    start: int
    end: int
    ref: str | None = None
    checked: bool = True


class Terms(_Event, frozen=True):
    """This case's whole vocabulary, after an addition."""

    terms: tuple[Term, ...]
    ref: str | None = None


class ParagraphStart(msgspec.Struct, frozen=True):
    """A paragraph starts on this line of the document, counted from 0."""

    line: int
    kind: Kind
    label: str
    """The number or label that will be printed before it. It is empty if the text has its own."""


class Outline(_Event, frozen=True):
    """The paragraphs from index `drop_from` on are replaced by these."""

    drop_from: int
    paragraphs: tuple[ParagraphStart, ...]


class Described(_Event, frozen=True):
    """The paper's fields, name or heading have changed, or it has been locked."""

    fields: Fields
    locked: bool
    ref: str | None = None
    name: str = ""
    heading: str = ""


class Flushed(_Event, frozen=True):
    """The words that were spoken before the `flush` have all been sent."""

    ref: str | None = None


class Cue(_Event, frozen=True):
    """The speaker asked for another case, and the phrase has been removed. The dictation goes on.

    The speech from second `at` on was meant for that case. Its text begins at `offset` of `revision`.
    """

    action: CueAction
    at: float
    revision: int
    offset: int


class Left(_Event, frozen=True):
    """The answer to `leave`."""

    ref: str | None = None


class Switched(_Event, frozen=True):
    """The speech from second `at` on is in `language`. Words that were spoken before it may still follow."""

    language: str
    at: float
    ref: str | None = None


class Suggestion(_Event, frozen=True):
    """The operator has corrected `heard` to `written` in two places. It may belong in the vocabulary."""

    written: str
    heard: tuple[str, ...]


class Clip(_Event, frozen=True):
    """Stored audio, as 16-bit little-endian mono samples. In JSON they are Base64."""

    pcm: bytes
    sample_rate: int
    start: float
    end: float
    ref: str | None = None
    words: tuple[TimedWord, ...] = ()
    """The words that are spoken in it, for highlighting."""


class Status(_Event, frozen=True):
    """How the recogniser keeps up: `lag` is the speech that has arrived and is not final yet."""

    received: float
    lag: float
    behind: bool


class Paused(_Event, frozen=True):
    """The journal cannot be written. Stop sending audio until `resumed`."""

    message: str


class Resumed(_Event, frozen=True):
    """The journal can be written again."""


class Notice(_Event, frozen=True):
    """Something that the operator should know. With a `ref`, that message was refused."""

    message: str
    ref: str | None = None


class Error(_Event, frozen=True):
    """The dictation cannot go on. The words so far are kept."""

    message: str
    retry: bool = False
    """The cause will pass: connect again."""


class Done(_Event, frozen=True):
    """The whole document: what the `final` and `edit` events add up to."""

    text: str


Event = (
    Ready
    | Ack
    | Alive
    | Partial
    | Final
    | Edit
    | Doubts
    | Offered
    | Gap
    | Scored
    | Corrections
    | Estimate
    | Reviewed
    | Terms
    | Outline
    | Described
    | Flushed
    | Cue
    | Left
    | Switched
    | Suggestion
    | Clip
    | Status
    | Paused
    | Resumed
    | Notice
    | Error
    | Done
)
