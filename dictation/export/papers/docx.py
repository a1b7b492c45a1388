"""Fill a DOCX template, and build the bundled ones. docxtpl makes Word's XML fit for Jinja."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from datetime import UTC, datetime
from functools import cache
from io import BytesIO
from typing import Any

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_TAB_ALIGNMENT
from docx.opc.packuri import PackURI
from docx.oxml import parse_xml
from docx.oxml.ns import qn
from docx.shared import Cm, Pt
from docxtpl import DocxTemplate  # type: ignore[import-untyped]

from dictation.export.papers.blocks import TEXT_WIDTH, Page, Text, layout
from dictation.export.papers.content import Value
from dictation.export.papers.docx_xml import BlockWriter, element, mark_indic_runs
from dictation.export.papers.filling import Element, place_blocks, place_body, render
from dictation.export.transcript import LATIN_FONT, Locale, Transcript

_BREAK = '</w:t><w:br/><w:t xml:space="preserve">'


def fill(papers: Sequence[tuple[bytes, Transcript, Mapping[str, Value]]]) -> bytes:
    """Each paper is a section with its own headers. The styles are those of the first template."""
    source = cache(_Source)
    document, first = docx.Document(BytesIO(papers[0][0])), papers[0][1]
    writer, body = BlockWriter(document, _add_styles(document)), document.element.body
    for key in source(papers[0][0]).margins:
        del document.part.rels[key]
    body.clear()
    for index, (template, transcript, values) in enumerate(papers):
        filled = parse_xml(render(source(template).body, values, _BREAK))
        place_body(filled.iter(qn("w:p")), values, writer.write)
        mark_indic_runs(filled, transcript.complex_locale)
        for key, (relation, xml) in source(template).margins.items():
            margin = parse_xml(render(xml, values, _BREAK))
            place_blocks(margin.iter(qn("w:p")), values, writer.write)
            mark_indic_runs(margin, transcript.complex_locale)
            _add_margin(document, relation, margin, f"{key}p{index}")
            for reference in filled.xpath(f".//w:sectPr/*[@r:id='{key}']"):
                reference.set(qn("r:id"), f"{key}p{index}")
        if len(papers) > 1:
            _make_section(filled, is_last=index == len(papers) - 1)
        body.extend(list(filled))
    facts = document.core_properties
    facts.title, facts.language = first.title if len(papers) == 1 else "", first.language
    facts.created, facts.modified = datetime.fromtimestamp(first.details.created, UTC), datetime.now(UTC)
    return _saved(document)


def build(page: Page, latin: Locale, indic: Locale) -> bytes:
    """A bundled template, on A4."""
    document = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    document.core_properties.last_modified_by = ""
    normal = document.styles["Normal"]
    normal.paragraph_format.line_spacing, normal.paragraph_format.widow_control = 1.15, True
    normal.element.get_or_add_rPr().extend(
        [
            element("rFonts", ascii=LATIN_FONT, hAnsi=LATIN_FONT, cs=indic.font),
            element("sz", val=24),
            element("szCs", val=22),  # Indic letters look larger than Latin ones of the same size.
            element("lang", val=latin.tag, bidi=indic.tag),
        ]
    )
    for setting in document.settings.element.xpath("//w:compatSetting[@w:name='compatibilityMode']"):
        setting.set(qn("w:val"), "15")
    section = document.sections[0]
    section.page_width, section.page_height = Cm(21), Cm(29.7)
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Cm(2.5)
    section.header_distance = section.footer_distance = Cm(1.4)
    writer = BlockWriter(document, _add_styles(document))
    document.element.body[:0] = writer.write([Text(*line) for line in page.body])
    for margin, lines in ((section.header, page.header), (section.footer, page.footer)):
        margin._element[:] = writer.write([Text(*line) for line in lines])
    return _saved(document)


class _Source:
    """A template's XML, in which no field is cut up between runs."""

    def __init__(self, template: bytes) -> None:
        source = DocxTemplate(BytesIO(template))
        relations = source.get_docx().part.rels
        self.body: str = source.patch_xml(source.get_xml())
        self.margins: dict[str, tuple[Any, str]] = {
            key: (relations[key], source.patch_xml(source.get_part_xml(part)))
            for kind in (source.HEADER_URI, source.FOOTER_URI)
            for key, part in source.get_headers_footers(kind)
        }


def _add_margin(document: Document, relation: Any, margin: Element, key: str) -> None:
    """Add a header or a footer, with the pictures of the one that it was filled from."""
    old = relation.target_part
    name = PackURI(f"{old.partname.removesuffix('.xml')}-{key}.xml")
    part = type(old)(name, old.content_type, margin, document.part.package)
    for each in old.rels.values():
        target = each.target_ref if each.is_external else each.target_part
        part.load_rel(each.reltype, target, each.rId, each.is_external)
    document.part.load_rel(relation.reltype, part, key)


def _make_section(body: Element, is_last: bool) -> None:
    """Start the paper on a new page 1. Word keeps the settings of any section but the last in a paragraph."""
    settings, first = body.get_or_add_sectPr(), body.xpath(".//w:sectPr")[0]
    for old in first.xpath("w:pgNumType | w:type"):
        first.remove(old)
    first.insert_element_before(element("pgNumType", start=1), "w:cols", "w:titlePg", "w:docGrid")
    if not is_last:
        last = settings.getprevious()
        (last if last is not None and last.tag == qn("w:p") else body.add_p()).set_sectPr(settings)


def _add_styles(document: Document) -> dict[str, str]:
    """Add those that the template lacks, in the font of its `{{ body }}`. Give each style's id."""
    styles: Any = document.styles
    ids = {style.name.lower(): style.style_id for style in styles if style.name}
    holder = next((p for p in document.paragraphs if "{{body}}" in p.text.lower().replace(" ", "")), None)
    fonts = holder._p.xpath("w:r[1]/w:rPr/*[self::w:rFonts or self::w:sz or self::w:szCs]") if holder else []
    for name, wanted in layout().styles.items():
        if name.lower() in ids:
            continue
        style = styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        ids[name.lower()] = style.style_id
        style.base_style = holder.style if holder else styles.default(WD_STYLE_TYPE.PARAGRAPH)
        style.element.get_or_add_rPr().extend(map(deepcopy, fonts))
        style.font.bold = style.font.cs_bold = wanted.bold or None
        if wanted.size:
            style.font.size = Pt(wanted.size)
            for old in style.element.xpath("w:rPr/w:szCs"):
                style.element.rPr.remove(old)
            style.element.rPr.append(element("szCs", val=2 * wanted.size - 2))
        shape = style.paragraph_format
        shape.alignment = getattr(WD_ALIGN_PARAGRAPH, wanted.align.upper())
        shape.left_indent, shape.first_line_indent = Cm(wanted.indent), Cm(-wanted.hanging)
        shape.space_before, shape.space_after = Pt(wanted.before), Pt(wanted.after)
        shape.keep_with_next = wanted.keep_with_next or None
        if wanted.right_tab:
            shape.tab_stops.add_tab_stop(Cm(TEXT_WIDTH), WD_TAB_ALIGNMENT.RIGHT)
    return {name: ids[name.lower()] for name in layout().styles}


def _saved(document: Document) -> bytes:
    document.save(file := BytesIO())
    return file.getvalue()
