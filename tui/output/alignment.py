"""Two texts, one above the other, with each difference marked by a letter as well as a colour."""

from collections.abc import Iterable, Iterator

from rich.cells import cell_len
from rich.text import Text

from scribe_live import Category
from scribe_live.report.aligned import Column
from tui.output.console import printable

COLOURS: dict[Category, str] = {
    "lexical": "red",
    "punctuation": "cyan",
    "numeral": "yellow",
    "entity": "magenta",
}
_LABELS = ("said  ", "heard ", "      ")
_STYLES = {"match": "", "forgiven": "green", "error": "bold", "critical": "bold reverse", "note": "dim"}


def _cells(column: Column) -> tuple[list[str], str]:
    """What was said, what was heard and the sign, and their style."""
    said, heard, style = column.said, column.heard, _STYLES[column.kind]
    if column.category:
        said, heard, style = said or "·", heard or "·", f"{style} {COLOURS[column.category]}"
    return [printable(said), printable(heard), column.sign], style


def aligned(columns: Iterable[Column], width: int) -> Iterator[Text]:
    """The lines to print, wrapped to `width` cells."""
    lines = [Text.assemble((label, "dim")) for label in _LABELS]
    used = len(_LABELS[0])
    for cells, style in map(_cells, columns):
        size = max(map(cell_len, cells))
        if used + size > width and used > len(_LABELS[0]):
            yield from _finished(lines)
            lines, used = [Text.assemble((label, "dim")) for label in _LABELS], len(_LABELS[0])
        for line, cell in zip(lines, cells, strict=True):
            line.append(cell, style)
            line.append(" " * (size - cell_len(cell) + 1))
        used += size + 1
    yield from _finished(lines)


def key_to_marks() -> Text:
    key = [(f"{category[0].upper()} {category}  ", colour) for category, colour in COLOURS.items()]
    return Text.assemble(*key, ("! critical  ", "bold"), ("= forgiven", "green"))


def _finished(lines: list[Text]) -> Iterator[Text]:
    for line in lines:
        line.rstrip()
    yield from lines
    if lines[-1].plain:
        yield Text()
