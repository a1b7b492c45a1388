"""The body text of Word and LibreOffice documents: what a reader would read aloud.

Tables and tracked insertions are in. Tracked deletions, comments, footnotes, headers and automatic
paragraph numbers are out.
"""

import io
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from scribe_live.errors import ScribeError
from scribe_live.files.legacy_fonts import LEGACY_FONT, legacy_font_error

FORMATS = {".docx": "word/document.xml", ".odt": "content.xml"}
_MOST_XML_BYTES = 200_000_000
_LEFT_OUT = {
    *("del", "moveFrom", "pPr", "rPr", "instrText", "Fallback"),
    *("tracked-changes", "annotation", "note", "forms", "title", "desc", "binary-data", "number"),
}
_OFF = ("0", "false", "off")
_CHARACTERS = {
    "tab": "\t",
    "ptab": "\t",
    "br": "\n",
    "cr": "\n",
    "line-break": "\n",
    "s": " ",
    "noBreakHyphen": "-",
}


def _name(tag: str) -> str:
    return tag.rpartition("}")[2]


def _attribute(element: Element, name: str) -> str:
    return next((value for key, value in element.attrib.items() if _name(key) == name), "")


def _table_row(cells: Iterable[Iterable[tuple[str, str]]]) -> Iterator[tuple[str, str]]:
    """One line, with tabs between the cells. A cell of several paragraphs keeps its inner line breaks."""
    runs: list[tuple[str, str]] = []
    for cell in cells:
        pieces = [run for run in cell if run[0]]
        runs += [*(pieces[:-1] if pieces and pieces[-1][0] == "\n" else pieces), ("\t", "")]
    yield from (*runs[:-1], ("\n", ""))


def _word_runs(element: Element, font: str = "") -> Iterator[tuple[str, str]]:
    """Pieces of text, each with the font that is set on it."""
    name = _name(element.tag)
    if name == "r":
        vanish = element.find("{*}rPr/{*}vanish")
        if vanish is not None and _attribute(vanish, "val") not in _OFF:
            return
        fonts = element.find("{*}rPr/{*}rFonts")
        font = "" if fonts is None else _attribute(fonts, "ascii")
    if name == "tr":
        yield from _table_row(
            _word_runs(cell, font) for cell in element if _name(cell.tag) not in ("trPr", "tblPrEx")
        )
    elif name not in _LEFT_OUT:
        yield (element.text or "" if name == "t" else _CHARACTERS.get(name, "")), font
        for child in element:
            yield from _word_runs(child, font)
        if name == "p":
            yield "\n", ""


def _writer_runs(
    element: Element, fonts: dict[str, str], font: str = "", inside: bool = False
) -> Iterator[tuple[str, str]]:
    name = _name(element.tag)
    if name in _LEFT_OUT:
        return
    if name == "table-row":
        yield from _table_row(_writer_runs(cell, fonts, font) for cell in element)
        return
    font = fonts.get(_attribute(element, "style-name")) or font
    inside = inside or name in ("p", "h")
    yield _CHARACTERS.get(name) or (element.text or "" if inside else ""), font
    for child in element:
        yield from _writer_runs(child, fonts, font, inside)
        yield (child.tail or "" if inside else ""), font
    if name in ("p", "h"):
        yield "\n", ""


def _runs(root: Element, suffix: str) -> list[tuple[str, str]]:
    if suffix == ".docx":
        return list(_word_runs(root))
    fonts = {
        _attribute(style, "name"): _attribute(properties, "font-name")
        for style in root.iterfind(".//{*}style")
        for properties in style.iterfind("{*}text-properties")
    }
    return [run for body in root.iterfind("{*}body") for run in _writer_runs(body, fonts)]


def read_document(path: Path, content: bytes) -> str:
    suffix = path.suffix.lower()
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if archive.getinfo(FORMATS[suffix]).file_size > _MOST_XML_BYTES:
                raise ScribeError(f"{path} holds more than {_MOST_XML_BYTES // 10**6} MB of text. Split it.")
            runs = _runs(ElementTree.fromstring(archive.read(FORMATS[suffix])), suffix)
    except (zipfile.BadZipFile, zlib.error, KeyError, ElementTree.ParseError, RuntimeError, EOFError):
        raise ScribeError(
            f"{path} is damaged, has a password, or is not really a {suffix} file. "
            "Open it in Word or LibreOffice and save it again without a password."
        ) from None
    legacy = {font for font in {font for _, font in runs} if LEGACY_FONT.search(font)}
    for text, font in runs:
        # Unicode text can be left in such a font after conversion, and is fine.
        if font in legacy and any(char.isascii() and char.isalpha() for char in text):
            raise legacy_font_error(f"{path}, at {text.strip()[:30]!r},", font)
    return "".join(text for text, _ in runs).strip()
