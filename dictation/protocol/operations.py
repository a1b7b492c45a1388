"""What the operator can ask of a dictation. These are also the wire's JSON.

Each operation gets one answer with its `ref`: its own event, or a notice that says why it was refused.
"""

from typing import Annotated

import msgspec

from dictation.formatting.kinds import Kind
from dictation.protocol.fields import Fields

MOST_TERMS = 2000
CLIP_TOO_LONG = "That is over two minutes of audio. Choose a shorter stretch."

Count = Annotated[int, msgspec.Meta(ge=0)]
Short = Annotated[str, msgspec.Meta(max_length=200)]
LanguageCode = Annotated[str, msgspec.Meta(pattern="^[a-z]{2,3}$")]


class _Operation(
    msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, tag_field="type", tag=str.lower
):
    ref: Short | None = None


class _OnSpan(_Operation, frozen=True, kw_only=True):
    """A span in code points, of the document as it stood at `revision`."""

    revision: Count
    start: Count
    end: Count


class Correct(_OnSpan, frozen=True, kw_only=True, tag="edit"):
    """Replace the span. The answer is an `edit`."""

    text: Annotated[str, msgspec.Meta(max_length=100_000)]
    seconds: Annotated[float, msgspec.Meta(ge=0)] | None = None
    """How long the operator took over it. It calibrates the cost model."""
    author: Short = ""
    """Any key that stands for one person. An undo takes back only its own author's corrections."""
    continues: bool = False
    """It is more of the author's last correction, so one undo takes back both."""


class Undo(_Operation, frozen=True, kw_only=True):
    """Take back the author's latest correction or a later voice command, or else what made `revision`."""

    revision: Count | None = None
    author: Short = ""


class Redo(_Operation, frozen=True, kw_only=True):
    """Take back the author's latest undo."""

    author: Short = ""


class AddTerm(_Operation, frozen=True, kw_only=True, tag="term"):
    """Add to this case's vocabulary. The answer is `terms`."""

    written: Short
    spoken: Annotated[tuple[Short, ...], msgspec.Meta(max_length=50)] = ()


class Review(_OnSpan, frozen=True, kw_only=True):
    """The span has been checked. The answer is `reviewed`, and `corrections` follows."""

    checked: bool = True
    """False takes the mark off."""


class Play(_OnSpan, frozen=True, kw_only=True):
    """Fetch the span's audio. The answer is a `clip`."""


class Alternatives(_OnSpan, frozen=True, kw_only=True):
    """Ask what else the words in the span, or the word at a point, may be. The answer is `offered`."""


class SetKind(_Operation, frozen=True, kw_only=True, tag="kind"):
    """Give a kind to the paragraph at `offset`. The answer is an `edit` that changes no text."""

    revision: Count
    offset: Count
    kind: Kind
    author: Short = ""


class Describe(_Operation, frozen=True, kw_only=True):
    """Replace the paper's fields, and its name and heading if they are given. The answer is `described`."""

    fields: Fields
    name: Short | None = None
    heading: Annotated[str, msgspec.Meta(max_length=5000)] | None = None


class Lock(_Operation, frozen=True, kw_only=True):
    """The paper is finished: list later changes as corrections. The answer is `described`."""


class Flush(_Operation, frozen=True, kw_only=True):
    """The answer, `flushed`, comes once all the audio that was sent before this is final and stored."""


class Leave(_Operation, frozen=True, kw_only=True):
    """Follow the `cue` that gave this place: the speech after it has been sent to another dictation.

    The words dictated after it are removed, and no more are added. The answer is `left`.
    """

    revision: Count
    offset: Count


class Switch(_Operation, frozen=True, kw_only=True):
    """The audio that is sent after this is in `language`. The answer is `switched`."""

    language: LanguageCode


Operation = (
    Correct
    | Undo
    | Redo
    | AddTerm
    | Review
    | Play
    | Alternatives
    | SetKind
    | Describe
    | Lock
    | Flush
    | Leave
    | Switch
)
