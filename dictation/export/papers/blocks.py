"""What a paper is made of, in either office format."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

PAGE_NUMBER = "\ufdd1"
"""Stands for the page number in a bundled header or footer. No exported text can hold this noncharacter."""
TEXT_WIDTH = 16.0
"""In centimetres: A4, less the margins."""


class Text(NamedTuple):
    """A paragraph."""

    style: str
    text: str
    number: int | None = None
    """It is a real list number, which follows when a paragraph is added in Word or Writer."""
    keep_with_next: bool = False


class Table(NamedTuple):
    rows: list[tuple[str, ...]]
    shares: tuple[int, ...]
    """Each column's part of the width, in hundredths."""
    ruled: bool = False
    """It has lines, and its first row is its heading."""

    def style_of(self, row: int) -> str:
        return "Paper Column" if self.ruled and not row else "Paper Cell"


Block = Text | Table


class ParagraphStyle(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Indents are in centimetres, and the rest in points."""

    align: Literal["left", "center", "right", "justify"] = "left"
    bold: bool = False
    size: int | None = None
    indent: float = 0
    hanging: float = 0
    before: int = 0
    after: int = 8
    keep_with_next: bool = False
    right_tab: bool = False


Lines = tuple[tuple[str, str], ...]
"""Paragraphs, each as its style and its text."""


class Page(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    body: Lines
    header: Lines
    footer: Lines = (("Paper Margin", ""),)
    """With none at all, it would take the footer of the paper before it in the file."""


class Layout(msgspec.Struct, frozen=True):
    styles: dict[str, ParagraphStyle]
    papers: dict[str, Page]


@cache
def layout() -> Layout:
    return msgspec.convert(tomllib.loads(Path(__file__).with_name("layout.toml").read_text("utf-8")), Layout)
