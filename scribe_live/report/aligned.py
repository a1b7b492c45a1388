"""A comparison as a row of columns, each with what was said above what was heard."""

from collections.abc import Iterator
from typing import Literal

import msgspec

from scribe_live.scoring.comparison import Comparison
from scribe_live.tokenizer.tokens import Category

# A longer run of correct tokens is shown by its two ends.
_LONGEST_RUN, _RUN_ENDS = 40, 8
_MOST_EDITS = 400


class Column(msgspec.Struct, frozen=True, omit_defaults=True):
    """In a `note`, `said` tells what is left out."""

    said: str
    heard: str
    kind: Literal["match", "forgiven", "error", "critical", "note"] = "match"
    category: Category | None = None

    @property
    def sign(self) -> str:
        """A letter, so that colour is never the only mark."""
        if self.kind == "forgiven":
            return "="
        return self.category[0].upper() + "!" * (self.kind == "critical") if self.category else ""


def _matches(comparison: Comparison, start: int, end: int, heard_start: int) -> Iterator[Column]:
    shown = list(range(start, end))
    hidden = len(shown) - 2 * _RUN_ENDS if len(shown) > _LONGEST_RUN else 0
    for at in shown[:_RUN_ENDS] + shown[-_RUN_ENDS:] if hidden else shown:
        other = heard_start + at - start
        yield Column(comparison.reference.quote(at, at + 1), comparison.hypothesis.quote(other, other + 1))
        if hidden and at == start + _RUN_ENDS - 1:
            yield Column(f"[{hidden:,} more correct]", "", "note")


def columns(comparison: Comparison) -> Iterator[Column]:
    reference, hypothesis = comparison.reference, comparison.hypothesis
    critical = iter(comparison.critical)
    current = next(critical, None)
    at = heard_at = 0
    for edit in comparison.edits[:_MOST_EDITS]:
        yield from _matches(comparison, at, edit.start, heard_at)
        said, heard = (
            reference.quote(edit.start, edit.end),
            hypothesis.quote(edit.heard_start, edit.heard_end),
        )
        start, end = reference.span(edit.start, edit.end)
        while current and current.end < end:
            current = next(critical, None)
        if not edit.is_error:
            yield Column(said, heard, "forgiven")
        elif (
            current
            and current.start <= max(start, end - 1) + (start == end)
            and edit.category != "punctuation"
        ):
            yield Column(said, heard, "critical", edit.category)
        else:
            yield Column(said, heard, "error", edit.category)
        at, heard_at = edit.end, edit.heard_end
    if len(comparison.edits) > _MOST_EDITS:
        yield Column(f"[{len(comparison.edits) - _MOST_EDITS:,} more differences are counted]", "", "note")
    else:
        yield from _matches(comparison, at, len(reference.tokens), heard_at)
