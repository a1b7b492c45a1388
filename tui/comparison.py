"""Two texts, one above the other, with each difference marked by a letter as well as a colour."""

from collections.abc import Iterator
from typing import NamedTuple

import regex
from rich.cells import cell_len
from rich.text import Text

from scribe_live import Category, Comparison

COLOURS: dict[Category, str] = {
    "lexical": "red",
    "punctuation": "cyan",
    "numeral": "yellow",
    "entity": "magenta",
}
_LABELS = ("said  ", "heard ", "      ")
# A longer run of correct tokens is shown by its two ends.
_LONGEST_RUN, _RUN_ENDS = 40, 8
_MOST_EDITS = 400


class _Column(NamedTuple):
    said: str
    heard: str
    sign: str = ""
    style: str = ""


def printable(text: str) -> str:
    """Users' text must not drive the terminal."""
    return regex.sub(r"[\p{Cc}\u202a-\u202e\u2066-\u2069]", " ", text)


def _matches(comparison: Comparison, start: int, end: int, heard_start: int) -> Iterator[_Column]:
    shown = list(range(start, end))
    hidden = len(shown) - 2 * _RUN_ENDS if len(shown) > _LONGEST_RUN else 0
    for at in shown[:_RUN_ENDS] + shown[-_RUN_ENDS:] if hidden else shown:
        other = heard_start + at - start
        yield _Column(comparison.reference.quote(at, at + 1), comparison.hypothesis.quote(other, other + 1))
        if hidden and at == start + _RUN_ENDS - 1:
            yield _Column(f"[{hidden:,} more correct]", "", style="dim")


def _columns(comparison: Comparison) -> Iterator[_Column]:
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
            yield _Column(said, heard, "=", "green")
        elif (
            current
            and current.start <= max(start, end - 1) + (start == end)
            and edit.category != "punctuation"
        ):
            yield _Column(
                said or "·",
                heard or "·",
                edit.category[0].upper() + "!",
                f"bold reverse {COLOURS[edit.category]}",
            )
        else:
            yield _Column(
                said or "·", heard or "·", edit.category[0].upper(), f"bold {COLOURS[edit.category]}"
            )
        at, heard_at = edit.end, edit.heard_end
    if len(comparison.edits) > _MOST_EDITS:
        yield _Column(
            f"[{len(comparison.edits) - _MOST_EDITS:,} more differences are counted below]", "", style="dim"
        )
    else:
        yield from _matches(comparison, at, len(reference.tokens), heard_at)


def aligned(comparison: Comparison, width: int) -> Iterator[Text]:
    """The lines to print, wrapped to `width` cells, and then the key to the marks."""
    lines = [Text.assemble((label, "dim")) for label in _LABELS]
    used = len(_LABELS[0])
    for column in _columns(comparison):
        cells = [printable(cell) for cell in column[:3]]
        size = max(map(cell_len, cells))
        if used + size > width and used > len(_LABELS[0]):
            yield from _finished(lines)
            lines, used = [Text.assemble((label, "dim")) for label in _LABELS], len(_LABELS[0])
        for line, cell in zip(lines, cells, strict=True):
            line.append(cell, column.style)
            line.append(" " * (size - cell_len(cell) + 1))
        used += size + 1
    yield from _finished(lines)
    if comparison.edits:
        key = [(f"{category[0].upper()} {category}  ", colour) for category, colour in COLOURS.items()]
        yield Text.assemble(*key, ("! critical  ", "bold"), ("= forgiven", "green"))
        yield Text()


def _finished(lines: list[Text]) -> Iterator[Text]:
    for line in lines:
        line.rstrip()
    yield from lines
    if lines[-1].plain:
        yield Text()
