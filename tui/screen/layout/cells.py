"""Text in a terminal's cells: what is drawn, how wide it is, and where its graphemes and words end."""

import unicodedata
from functools import cache, lru_cache

import regex
from rich import cells

from scribe_live.language.normalise import normalise
from tui.output.console import printable

_GRAPHEME = regex.compile(r"\X")
_INVISIBLE = regex.compile(r"[\p{Cf}\p{Zl}\p{Zp}\p{Cs}]")
_JOINED = regex.compile(r"\p{L}\p{M}\u200d")
_WORD_BEFORE = regex.compile(r"(?r)\S*\s*")
_WORD_AFTER = regex.compile(r"\s*\S*")
# No grapheme or word of real text is longer, so a key press never searches further.
_SEARCH_LIMIT = 200


def count_vowel_signs() -> None:
    """Make Rich, and so Textual, give a spacing vowel sign one cell, as the C library and terminals do.

    Rich gives it none. A Malayalam line is then half as long again as its pane, and overwrites the next.
    """
    table = _table_with_vowel_signs()
    cells.load_cell_table = lambda _version="auto": table  # type: ignore[attr-defined, assignment]
    cells.get_character_cell_size.cache_clear()
    cells.cached_cell_len.cache_clear()


@cache
def _table_with_vowel_signs() -> cells.CellTable:
    table: cells.CellTable = cells.load_cell_table("auto")  # type: ignore[attr-defined]
    wide = [span for span in table.widths if span[2]]
    unseen = (point for first, last, size in table.widths if not size for point in range(first, last + 1))
    kept = [(point, point, 0) for point in unseen if unicodedata.category(chr(point)) != "Mc"]
    return table._replace(widths=sorted(wide + kept))


def shown(text: str) -> str:
    """What is sent to the terminal: no control characters, and no joiners, whose width none agree on."""
    if text.isascii() and text.isprintable():
        return text
    return _INVISIBLE.sub("", _JOINED.sub(lambda letter: normalise(letter[0]), printable(text)))


@lru_cache(maxsize=8192)
def width_of(text: str) -> int:
    return cells.cell_len(shown(text))


def graphemes(text: str) -> list[str]:
    return _GRAPHEME.findall(text)


def fitting(text: str, width: int) -> int:
    """The length of the longest run of whole graphemes, from the start, that fits in `width` cells."""
    for grapheme in _GRAPHEME.finditer(text):
        width -= width_of(grapheme[0])
        if width < 0:
            return grapheme.start()
    return len(text)


def clipped(text: str, width: int) -> str:
    if fitting(text, width) == len(text):
        return text
    return text[: fitting(text, width - 1)] + "…" if width > 0 else ""


def grapheme_before(text: str, offset: int) -> int:
    earlier = graphemes(text[max(0, offset - _SEARCH_LIMIT) : offset])
    return offset - len(earlier[-1]) if earlier else 0


def grapheme_after(text: str, offset: int) -> int:
    found = _GRAPHEME.match(text[offset : offset + _SEARCH_LIMIT])
    return offset + len(found[0]) if found else offset


def whole_graphemes(text: str, start: int, end: int) -> tuple[int, int]:
    """The span, widened where it would split a grapheme."""
    if start < len(text):
        start = grapheme_before(text, start + 1)
    return start, grapheme_after(text, grapheme_before(text, end)) if end > start else start


def word_before(text: str, offset: int) -> int:
    found = _WORD_BEFORE.match(text, max(0, offset - _SEARCH_LIMIT), offset)
    return found.start() if found else offset


def word_after(text: str, offset: int) -> int:
    found = _WORD_AFTER.match(text, offset, offset + _SEARCH_LIMIT)
    return found.end() if found else offset
