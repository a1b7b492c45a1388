"""DOCX, on A4."""

from datetime import UTC, datetime
from io import BytesIO
from typing import Any

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Pt

from dictation.export.transcript import LATIN_FONT, Transcript


def to_docx(transcript: Transcript, *others: Transcript) -> bytes:
    document = docx.Document()
    _describe(document, transcript)
    _set_fonts(document, transcript)
    _lay_out_page(document)
    heading = _style(document, "Case Heading")
    heading.font.bold = heading.font.cs_bold = True
    heading.paragraph_format.alignment = WD_ALIGN_PARAGRAPH.CENTER
    heading.paragraph_format.keep_with_next = True
    body = _style(document, "Record")
    if transcript.details.numbered_paragraphs:
        _number(document, body)
    for each in (transcript, *others):
        for line in each.heading:
            document.add_paragraph(line, heading)
        for paragraph in each.paragraphs:
            document.add_paragraph(paragraph, body)
    document.save(file := BytesIO())
    return file.getvalue()


def _element(tag: str, **attributes: str) -> Any:
    return OxmlElement(tag, {qn(f"w:{name}"): value for name, value in attributes.items()})


def _describe(document: Document, transcript: Transcript) -> None:
    facts = document.core_properties
    facts.title, facts.language = transcript.title, transcript.language
    facts.author = facts.comments = ""
    facts.created, facts.modified = datetime.fromtimestamp(transcript.details.created, UTC), datetime.now(UTC)


def _set_fonts(document: Document, transcript: Transcript) -> None:
    """Indic text takes its font, size and language from the complex-script settings alone."""
    document.styles["Normal"].element.get_or_add_rPr().extend(
        [
            _element("w:rFonts", ascii=LATIN_FONT, hAnsi=LATIN_FONT, cs=transcript.complex_locale.font),
            _element("w:sz", val="24"),
            _element("w:szCs", val="24"),
            _element("w:lang", val=transcript.locale.tag, bidi=transcript.complex_locale.tag),
        ]
    )


def _lay_out_page(document: Document) -> None:
    page = document.sections[0]
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(2.5)
    footer = page.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    field = _element("w:fldSimple", instr="PAGE")
    field.append(footer.add_run("1").element)
    footer._p.append(field)


def _style(document: Document, name: str) -> Any:
    style = document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
    style.base_style = document.styles["Normal"]
    style.paragraph_format.space_after = Pt(10)
    return style


def _number(document: Document, style: Any) -> None:
    """Real numbering, which follows when a paragraph is added in Word."""
    listed = document.styles["List Number"].element.pPr.numPr.numId.val
    style.element.get_or_add_pPr().get_or_add_numPr().get_or_add_numId().val = listed
    (level,) = document.part.numbering_part.element.xpath("//w:lvl[w:pStyle/@w:val='ListNumber']")
    level.find(qn("w:pStyle")).set(qn("w:val"), style.style_id)
    level.remove(level.find(qn("w:pPr")))
    document.styles["List Number"].delete()
    style.paragraph_format.left_indent, style.paragraph_format.first_line_indent = Cm(1.2), Cm(-1.2)
