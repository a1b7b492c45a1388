"""Paragraphs, numbers, tables and Indic runs in Word's XML."""

from copy import deepcopy
from functools import cached_property

import regex
from docx.document import Document
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.parts.numbering import NumberingPart

from dictation.export.papers.blocks import PAGE_NUMBER, TEXT_WIDTH, Block, Table, Text
from dictation.export.papers.filling import Element
from dictation.export.transcript import Locale, complex_locales

_TWIPS_PER_CM = 567
_EDGES = ("top", "left", "bottom", "right", "insideH", "insideV")


def element(tag: str, *children: Element, **attributes: object) -> Element:
    made = OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})
    made.extend(children)
    return made


class BlockWriter:
    def __init__(self, document: Document, style_ids: dict[str, str]) -> None:
        self._document, self._style_ids = document, style_ids
        self._list_id = 0

    def write(self, blocks: list[Block]) -> list[Element]:
        elements, last = [], None
        for block in blocks:
            if isinstance(block, Text) and block.number is not None:
                if block.number - 1 != last:
                    self._start_list(block.number)
                last = block.number
            elements.append(self._paragraph(block) if isinstance(block, Text) else self._table(block))
        return elements

    def _paragraph(self, text: Text) -> Element:
        settings = element("pPr", element("pStyle", val=self._style_ids[text.style]))
        if text.keep_with_next:
            settings.append(element("keepNext"))
        if text.number is not None:
            settings.append(element("numPr", element("ilvl", val=0), element("numId", val=self._list_id)))
        paragraph = element("p", settings)
        words, page_number, _ = text.text.partition(PAGE_NUMBER)
        paragraph.add_r().text = words
        if page_number:
            paragraph.append(element("fldSimple", run := element("r"), instr="PAGE"))
            run.text = "1"
        return paragraph

    def _table(self, table: Table) -> Element:
        widths = [round(share / 100 * TEXT_WIDTH * _TWIPS_PER_CM) for share in table.shares]
        settings = element("tblPr", element("tblW", w=5000, type="pct"))
        if table.ruled:
            settings.append(element("tblBorders", *(element(edge, val="single", sz=4) for edge in _EDGES)))
        settings.append(element("tblLayout", type="fixed"))
        made = element("tbl", settings, element("tblGrid", *(element("gridCol", w=each) for each in widths)))
        for index, row in enumerate(table.rows):
            is_heading = table.ruled and not index
            made.append(
                line := element("tr", element("trPr", element("tblHeader" if is_heading else "cantSplit")))
            )
            for text, width in zip(row, widths, strict=True):
                size = element("tcPr", element("tcW", w=width, type="dxa"))
                line.append(element("tc", size, self._paragraph(Text(table.style_of(index), text))))
        return made

    def _start_list(self, number: int) -> None:
        numbering, definition = self._numbering
        self._list_id += 1
        start = element("lvlOverride", element("startOverride", val=number), ilvl=0)
        listed = element("num", element("abstractNumId", val=definition), start, numId=self._list_id)
        numbering.insert_element_before(listed, "w:numIdMacAtCleanup")

    @cached_property
    def _numbering(self) -> tuple[Element, int]:
        """The document's numbering, and the id of our definition in it."""
        part = self._document.part
        if not any(each.reltype == RELATIONSHIP_TYPE.NUMBERING for each in part.rels.values()):
            name, kind = PackURI("/word/numbering.xml"), CONTENT_TYPE.WML_NUMBERING
            added = NumberingPart(name, kind, element("numbering"), part.package)
            part.relate_to(added, RELATIONSHIP_TYPE.NUMBERING)
        numbering = part.numbering_part.element
        self._list_id = max(map(int, numbering.xpath("*/@w:abstractNumId | */@w:numId")), default=0)
        form = element("start", val=1), element("numFmt", val="decimal"), element("lvlText", val="%1.")
        # A list's indents overrule its paragraphs' style, so it takes them from that style.
        style = self._document.styles.element.get_by_id(self._style_ids["Paper Narrative"])
        indents = element("pPr", *map(deepcopy, style.xpath("w:pPr/w:ind")))
        definition = element(
            "abstractNum", element("lvl", *form, indents, ilvl=0), abstractNumId=self._list_id + 1
        )
        numbering.insert_element_before(definition, "w:num", "w:numIdMacAtCleanup")
        return numbering, self._list_id + 1


def mark_indic_runs(root: Element, own: Locale) -> None:
    """Word gives a run its complex-script font and language only if it has `w:cs`, and then to all of it.

    So each stretch of an Indic script becomes a run of its own. ECMA-376, 17.3.2.26.
    """
    locales = {each.script: each for each in (*reversed(complex_locales()), own) if each.script}
    stretches = (
        rf"(?P<{name}>\p{{{name}}}(?:[ \u200c\u200d।॥]*\p{{{name}}}|[\u200c\u200d।॥])*)" for name in locales
    )
    letters = "".join(rf"\p{{{name}}}" for name in locales)
    pattern = regex.compile("|".join([*stretches, f"[^{letters}]+"]))
    for run in list(root.iter(qn("w:r"))):
        if all((each.text or "").isascii() for each in run.iterchildren(qn("w:t"))):
            continue
        settings = run.get_or_add_rPr()
        for child in list(run)[1:]:
            if child.tag != qn("w:t"):
                run.addprevious(element("r", deepcopy(settings), child))
                continue
            for stretch in pattern.finditer(child.text or ""):
                run.addprevious(piece := element("r", deepcopy(settings)))
                piece.add_t(stretch[0])
                if stretch.lastgroup:
                    _mark(piece.rPr, locales[stretch.lastgroup])
        run.getparent().remove(run)


def _mark(settings: Element, locale: Locale) -> None:
    settings.get_or_add_cs()
    for old in settings.findall(qn("w:lang")):
        settings.remove(old)
    settings.insert_element_before(
        element("lang", bidi=locale.tag), "w:eastAsianLayout", "w:specVanish", "w:oMath"
    )
