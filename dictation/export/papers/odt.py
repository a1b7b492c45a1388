"""Fill an ODT template, and build the bundled ones."""

from collections.abc import Mapping, Sequence
from functools import cache
from io import BytesIO

import regex
from lxml import etree  # type: ignore[import-untyped]
from odfdo import Container, Document

from dictation.export.papers.blocks import TEXT_WIDTH, Page, ParagraphStyle, Text, layout
from dictation.export.papers.content import Value
from dictation.export.papers.filling import Element, place_blocks, place_body, render
from dictation.export.papers.odt_xml import BlockWriter, element, find, name_of, qualified
from dictation.export.transcript import LATIN_FONT, Locale, Transcript

_BREAK = "<text:line-break/>"
_PARAGRAPHS = qualified("text:p"), qualified("text:h")
_TAG = regex.compile(r"\{\{.*?\}\}|\{%.*?%\}")
_PLAIN_QUOTES = str.maketrans("“”‘’\xa0", "\"\"'' ")
_PARSER = etree.XMLParser(resolve_entities=False)
_PAGE = {"fo:page-width": "21cm", "fo:page-height": "29.7cm", "fo:margin-left": "2.5cm"}
_PAGE |= {"fo:margin-right": "2.5cm", "fo:margin-top": "1.4cm", "fo:margin-bottom": "1.4cm"}


def fill(papers: Sequence[tuple[bytes, Transcript, Mapping[str, Value]]]) -> bytes:
    """Each paper has page styles of its own, for its headers. The other styles are the first template's."""
    source, first = cache(_source), papers[0][1]
    container, content, styles = _opened(papers[0][0])
    writer = BlockWriter(content, _add_styles(content, styles))
    _set_language(styles, first.complex_locale)
    body, masters = find(content, "//office:text")[0], find(styles, "//office:master-styles")[0]
    body[:] = masters[:] = []
    for index, (template, _, values) in enumerate(papers):
        text, pages = (etree.fromstring(render(xml, values, _BREAK), _PARSER) for xml in source(template))
        place_body(text.iter(*_PARAGRAPHS), values, writer.write)
        place_blocks(pages.iter(*_PARAGRAPHS), values, writer.write)
        if index:
            _start_page(text, pages, writer, f"Paper{index}")
        body.extend(list(text))
        masters.extend(list(pages))
    document = _closed(container, content, styles)
    document.meta.title, document.meta.language = first.title if len(papers) == 1 else "", first.language
    return _saved(document)


def build(page: Page, latin: Locale, indic: Locale) -> bytes:
    """A bundled template, on A4."""
    container, content, styles = _opened(_saved(Document("text")))
    fonts = {
        "fo:font-family": f"'{LATIN_FONT}'",
        "fo:font-size": "12pt",
        "fo:language": latin.language,
        **({"fo:script": "Latn", "style:rfc-language-tag": latin.tag} if latin.romanised else {}),
        "fo:country": latin.country or "none",
        "style:font-family-complex": f"'{indic.font}'",
        "style:font-size-complex": "11pt",  # Indic letters look larger than Latin ones of the same size.
    }
    spacing = {"fo:line-height": "115%", "fo:widows": "2", "fo:orphans": "2"}
    find(styles, "//office:styles")[0][:] = [_style("Standard", spacing, fonts)]
    _set_language(styles, indic)
    writer = BlockWriter(content, _add_styles(content, styles))
    find(content, "//office:text")[0][:] = writer.write([Text(*line) for line in page.body])
    sheet = element("style:page-layout", {"style:name": "A4"}, element("style:page-layout-properties", _PAGE))
    master = element("style:master-page", {"style:name": "Standard", "style:page-layout-name": "A4"})
    for name, lines, side in (("header", page.header, "bottom"), ("footer", page.footer, "top")):
        room = {"fo:min-height": "1.1cm", f"fo:margin-{side}": "0.7cm"}
        sheet.append(element(f"style:{name}-style", {}, element("style:header-footer-properties", room)))
        paragraphs = writer.write([Text(*line) for line in lines])
        master.append(element(f"style:{name}", {}, *paragraphs))
    find(styles, "//office:automatic-styles")[0][:] = [sheet]
    find(styles, "//office:master-styles")[0][:] = [master]
    return _saved(_closed(container, content, styles))


def _opened(file: bytes) -> tuple[Container, Element, Element]:
    container = Container(BytesIO(file))
    content, styles = (
        etree.fromstring(container.get_part(p), _PARSER) for p in ("content.xml", "styles.xml")
    )
    return container, content, styles


def _closed(container: Container, content: Element, styles: Element) -> Document:
    for part, root in (("content.xml", content), ("styles.xml", styles)):
        container.set_part(part, etree.tostring(root, xml_declaration=True, encoding="UTF-8"))
    return Document(container)


def _saved(document: Document) -> bytes:
    document.save(file := BytesIO())
    return file.getvalue()


def _source(template: bytes) -> tuple[str, str]:
    """The XML of its text and of its page styles, in which no field is cut up between spans."""
    _, content, styles = _opened(template)
    roots = find(content, "//office:text")[0], find(styles, "//office:master-styles")[0]
    for root in roots:
        for paragraph in root.iter(*_PARAGRAPHS):
            _join_tags(paragraph)
    text, pages = (etree.tostring(root, encoding="unicode") for root in roots)
    return text, pages


def _join_tags(paragraph: Element) -> None:
    """Writer starts a new span wherever the typist went back. Move each tag whole into its first one."""
    nodes = paragraph.xpath("descendant::text()")
    owners = [index for index, node in enumerate(nodes) for _ in node]
    letters = list("".join(nodes))
    for tag in _TAG.finditer("".join(nodes)):
        owners[tag.start() : tag.end()] = [owners[tag.start()]] * len(tag[0])
        letters[tag.start() : tag.end()] = tag[0].translate(_PLAIN_QUOTES)
    texts = [""] * len(nodes)
    for owner, letter in zip(owners, letters, strict=True):
        texts[owner] += letter
    for node, text in zip(nodes, texts, strict=True):
        setattr(node.getparent(), "tail" if node.is_tail else "text", text)


def _start_page(text: Element, pages: Element, writer: BlockWriter, suffix: str) -> None:
    """Give this paper's page styles new names, and start its first paragraph on a page 1 of them."""
    for page in pages:
        for attribute in map(qualified, ("style:name", "style:display-name", "style:next-style-name")):
            if name := page.get(attribute):
                page.set(attribute, name + suffix)
    text[:] = [each for each in text if not each.tag.endswith(("-decls", "}forms"))]
    if not len(text) or text[0].tag not in _PARAGRAPHS:
        text.insert(0, element("text:p"))
    style = writer.derive_style(text[0], {"style:page-number": "1"})
    master = qualified("style:master-page-name")
    style.set(master, (style.get(master) or "Standard") + suffix)


def _set_language(styles: Element, indic: Locale) -> None:
    """Indic text takes its language from the complex-script settings alone."""
    for style in find(styles, "//office:styles/*[@style:name='Standard']"):
        if not (settings := find(style, "style:text-properties")):
            style.extend(settings := [element("style:text-properties")])
        settings[0].set(qualified("style:language-complex"), indic.language)
        settings[0].set(qualified("style:country-complex"), indic.country or "none")


def _add_styles(content: Element, styles: Element) -> dict[str, str]:
    """Add those that the template lacks, in the font of its `{{ body }}`. Give each style's own name."""
    common = find(styles, "//office:styles")[0]
    names = {
        (each.get(qualified("style:display-name")) or name_of(each)).lower(): name_of(each)
        for each in find(common, "style:style[@style:family='paragraph']")
    }
    parent = "Standard"
    fonts: dict[str, str] = {}
    for holder in find(content, "//text:p[contains(translate(., 'BODY ', 'body'), '{{body}}')]")[:1]:
        parent = holder.get(qualified("text:style-name"), parent)
        for used in find(holder, "descendant-or-self::*/@text:style-name"):
            for automatic in find(content, "//office:automatic-styles/*[@style:name=$used]", used=used):
                if used == parent:
                    parent = automatic.get(qualified("style:parent-style-name"), "Standard")
                for settings in find(automatic, "style:text-properties"):
                    fonts |= {k: v for k, v in settings.items() if regex.search("font-(name|family|size)", k)}
    for name, wanted in layout().styles.items():
        if name.lower() not in names:
            common.append(style := _paragraph_style(name, wanted, fonts))
            style.set(qualified("style:parent-style-name"), parent)
            names[name.lower()] = name_of(style)
    if not find(common, "text:list-style[@style:name='PaperNumbers']"):
        common.append(_numbers())
    return {name: names[name.lower()] for name in layout().styles}


def _numbers() -> Element:
    """The paragraph's style gives the indents."""
    level = {"text:level": "1", "style:num-suffix": ".", "style:num-format": "1"}
    mode = {"text:list-level-position-and-space-mode": "label-alignment"}
    alignment = element("style:list-level-label-alignment", {"text:label-followed-by": "listtab"})
    number = element(
        "text:list-level-style-number", level, element("style:list-level-properties", mode, alignment)
    )
    return element("text:list-style", {"style:name": "PaperNumbers"}, number)


def _paragraph_style(name: str, wanted: ParagraphStyle, fonts: dict[str, str]) -> Element:
    shape = {
        "fo:text-align": wanted.align,
        "fo:margin-left": f"{wanted.indent}cm",
        "fo:text-indent": f"{-wanted.hanging}cm",
        "fo:margin-top": f"{wanted.before}pt",
        "fo:margin-bottom": f"{wanted.after}pt",
        "fo:keep-with-next": "always" if wanted.keep_with_next else "auto",
    }
    if wanted.bold:
        fonts = fonts | {"fo:font-weight": "bold", "style:font-weight-complex": "bold"}
    if wanted.size:
        fonts = fonts | {
            "fo:font-size": f"{wanted.size}pt",
            "style:font-size-complex": f"{wanted.size - 1}pt",
        }
    style = _style(name, shape, fonts)
    if name == "Paper Narrative":  # So that its own indents overrule the list's.
        style.set(qualified("style:list-style-name"), "PaperNumbers")
    if wanted.right_tab:
        stop = element("style:tab-stop", {"style:position": f"{TEXT_WIDTH}cm", "style:type": "right"})
        style[0].append(element("style:tab-stops", {}, stop))
    return style


def _style(name: str, shape: dict[str, str], fonts: dict[str, str]) -> Element:
    names = {"style:name": name.replace(" ", "_20_"), "style:display-name": name, "style:family": "paragraph"}
    settings = element("style:paragraph-properties", shape), element("style:text-properties", fonts)
    return element("style:style", names, *settings)
