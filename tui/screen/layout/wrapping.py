"""Break text into lines around one place, at a cost that does not depend on the length of the text."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import regex

from tui.screen.layout.cells import fitting, grapheme_after, grapheme_before, width_of

_WORD = regex.compile(r"([^ \n]*)( (?!\p{M})|\n|)")
_CODE_POINTS_PER_CELL = 4
# In a longer paragraph, the lines above a place are found by wrapping from this far back.
_LOOK_BACK = 1500


class Line(NamedTuple):
    """`end` is past the space or newline that ends it. The last line also holds the place after its end."""

    start: int
    end: int
    last: bool

    def holds(self, offset: int) -> bool:
        return self.start <= offset < self.end + self.last


@lru_cache(maxsize=1024)
def _first_line(text: str, width: int) -> int:
    """A cell is left free for the space after the last word, or for the cursor."""
    used = 0
    for word in _WORD.finditer(text):
        used += width_of(word[1]) + (word[2] != "")
        if used + (word[2] == "") > width:
            return word.start() or fitting(text, width - 1) or grapheme_after(text, 0)
        if word[2] == "\n":
            return word.end()
    return len(text)


def lines_from(text: str, start: int, width: int) -> Iterator[Line]:
    while True:
        end = start + _first_line(text[start : start + max(width, 1) * _CODE_POINTS_PER_CELL], width)
        last = start == len(text) or (
            end == len(text) and not text.endswith("\n") and width_of(text[start:]) < width
        )
        yield Line(start, end, last)
        if last:
            return
        start = end


def line_above(text: str, offset: int, width: int, count: int) -> int:
    """The start of the line that is `count` above the one that holds `offset`."""
    while True:
        starts = []
        for line in lines_from(text, _origin(text, offset), width):
            starts.append(line.start)
            if line.holds(offset) or line.last:
                break
        if count < len(starts) or not starts[0]:
            return starts[max(0, len(starts) - 1 - count)]
        offset, count = starts[0] - 1, count - len(starts)


def _origin(text: str, offset: int) -> int:
    # Rounded, so that neighbouring places are wrapped alike.
    limit = max(0, (offset // _LOOK_BACK - 1) * _LOOK_BACK)
    paragraph = text.rfind("\n", limit, offset) + 1
    if paragraph or not limit:
        return paragraph
    return text.find(" ", limit, offset) + 1 or grapheme_before(text, limit)


def wrapped(text: str, width: int) -> list[str]:
    return [text[line.start : line.end].rstrip() for line in lines_from(text, 0, width)]
