"""Paragraphs, numbers and tables in OpenDocument's XML."""

from collections.abc import Mapping
from copy import deepcopy
from itertools import count
from typing import Any

import regex
from lxml import etree  # type: ignore[import-untyped]

from dictation.export.papers.blocks import PAGE_NUMBER, TEXT_WIDTH, Block, Table, Text
from dictation.export.papers.filling import Element

_PREFIXES = {
    "office": "office",
    "style": "style",
    "text": "text",
    "table": "table",
    "fo": "xsl-fo-compatible",
}
_NAMESPACES = {key: f"urn:oasis:names:tc:opendocument:xmlns:{name}:1.0" for key, name in _PREFIXES.items()}
_SPECIAL = {"\t": "text:tab", "\n": "text:line-break", PAGE_NUMBER: "text:page-number", " ": "text:s"}
_AT_SPECIAL = regex.compile(f"([\t\n{PAGE_NUMBER}]|(?<= ) )")


def qualified(name: str) -> str:
    prefix, _, local = name.partition(":")
    return f"{{{_NAMESPACES[prefix]}}}{local}" if prefix in _NAMESPACES else name


def element(tag: str, attributes: Mapping[str, str] | None = None, *children: Element) -> Element:
    made = etree.Element(qualified(tag), {qualified(key): value for key, value in (attributes or {}).items()})
    made.extend(children)
    return made


def find(root: Element, path: str, **variables: str) -> list[Any]:
    return list(root.xpath(path, namespaces=_NAMESPACES, **variables))


def name_of(style: Element) -> str:
    return str(style.get(qualified("style:name")))


class BlockWriter:
    def __init__(self, content: Element, style_names: dict[str, str]) -> None:
        self._style_names = style_names
        self._automatic = find(content, "//office:automatic-styles")[0]
        self._own = {style.get(qualified("style:name")): style for style in self._automatic}
        """The template's direct formatting."""
        self._serial = count(1)
        self._added: dict[tuple[str, str], str] = {}

    def write(self, blocks: list[Block]) -> list[Element]:
        elements, last = [], None
        for block in blocks:
            made = self._paragraph(block) if isinstance(block, Text) else self._table(block)
            if isinstance(block, Text) and block.number is not None:
                goes_on, last = block.number - 1 == last, block.number
                item = element("text:list-item", {} if goes_on else {"text:start-value": str(last)}, made)
                settings = {
                    "text:style-name": "PaperNumbers",
                    "text:continue-numbering": str(goes_on).lower(),
                }
                made = element("text:list", settings, item)
            elements.append(made)
        return elements

    def derive_style(self, paragraph: Element, settings: dict[str, str]) -> Element:
        """Give a paragraph direct formatting, on top of any that it has."""
        parent = paragraph.get(qualified("text:style-name"), "Standard")
        style = element("style:style", {"style:family": "paragraph", "style:parent-style-name": parent})
        style = deepcopy(self._own[parent]) if parent in self._own else style
        if not find(style, "style:paragraph-properties"):
            style.insert(0, element("style:paragraph-properties"))
        style[0].attrib.update({qualified(key): value for key, value in settings.items()})
        paragraph.set(qualified("text:style-name"), self._add(style))
        self._own[name_of(style)] = style
        return style

    def _add(self, style: Element) -> str:
        style.set(qualified("style:name"), name := f"PaperDirect{next(self._serial)}")
        self._automatic.append(style)
        return name

    def _table_style(self, family: str, settings: dict[str, str]) -> dict[str, str]:
        if (key := (family, str(settings))) not in self._added:
            properties = element(f"style:{family}-properties", settings)
            self._added[key] = self._add(element("style:style", {"style:family": family}, properties))
        return {"table:style-name": self._added[key]}

    def _paragraph(self, text: Text) -> Element:
        paragraph = element("text:p", {"text:style-name": self._style_names[text.style]})
        paragraph.text, *rest = _AT_SPECIAL.split(text.text)
        for special, words in zip(rest[::2], rest[1::2], strict=True):
            paragraph.append(child := element(_SPECIAL[special]))
            child.tail = words
        if text.keep_with_next:
            self.derive_style(paragraph, {"fo:keep-with-next": "always"})
        return paragraph

    def _table(self, table: Table) -> Element:
        whole = {"style:width": f"{TEXT_WIDTH}cm", "table:align": "margins", "fo:margin-top": "4pt"}
        made = element("table:table", self._table_style("table", whole))
        for share in table.shares:
            width = self._table_style("table-column", {"style:rel-column-width": f"{share * 100}*"})
            made.append(element("table:table-column", width))
        border = "0.5pt solid #000000" if table.ruled else "none"
        padding = {"fo:padding-left": "0.15cm", "fo:padding-right": "0.15cm"}
        cell = self._table_style("table-cell", {"fo:border": border} | padding)
        unbroken = self._table_style("table-row", {"fo:keep-together": "always"})
        for index, row in enumerate(table.rows):
            texts = (self._paragraph(Text(table.style_of(index), text)) for text in row)
            line = element(
                "table:table-row", unbroken, *(element("table:table-cell", cell, p) for p in texts)
            )
            made.append(element("table:table-header-rows", {}, line) if table.ruled and not index else line)
        return made
