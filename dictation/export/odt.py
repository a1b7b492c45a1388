"""ODT, on A4."""

from io import BytesIO

from odfdo import Document, Element, List, ListItem, Paragraph

from dictation.export.transcript import LATIN_FONT, Transcript

_PAGE = """<style:page-layout style:name="A4">
<style:page-layout-properties fo:page-width="21cm" fo:page-height="29.7cm" fo:margin-top="2.5cm"
 fo:margin-bottom="1.5cm" fo:margin-left="2.5cm" fo:margin-right="2.5cm"/>
<style:footer-style><style:header-footer-properties fo:min-height="1cm" fo:margin-top="0.5cm"/>
</style:footer-style>
</style:page-layout>"""

_MASTER = """<style:master-page style:name="Standard" style:page-layout-name="A4"><style:footer>
<text:p text:style-name="PageNumber"><text:page-number>1</text:page-number></text:p>
</style:footer></style:master-page>"""

_NUMBERING = """<text:list-style style:name="Paragraphs">
<text:list-level-style-number text:level="1" style:num-suffix="." style:num-format="1">
<style:list-level-properties text:list-level-position-and-space-mode="label-alignment">
<style:list-level-label-alignment text:label-followed-by="listtab"
 fo:text-indent="-1.2cm" fo:margin-left="1.2cm"/>
</style:list-level-properties></text:list-level-style-number></text:list-style>"""

_SPACED = {"fo:margin-bottom": "10pt", "fo:line-height": "115%", "fo:widows": "2", "fo:orphans": "2"}
_CENTRED = {"fo:text-align": "center"}
_BOLD = {"fo:font-weight": "bold", "style:font-weight-complex": "bold"}


def to_odt(transcript: Transcript, *others: Transcript) -> bytes:
    document = Document("text")
    document.meta.title, document.meta.language = transcript.title, transcript.language
    fonts = _fonts(transcript)
    for style in (
        *map(Element.from_tag, (_PAGE, _MASTER, _NUMBERING)),
        _style("Record", _SPACED, fonts),
        _style("CaseHeading", _SPACED | _CENTRED | {"fo:keep-with-next": "always"}, fonts | _BOLD),
        _style("PageNumber", _CENTRED, fonts),
    ):
        document.insert_style(style)  # type: ignore[arg-type]
    body = document.body
    body.clear()
    for each in (transcript, *others):
        body.extend([Paragraph(line, style="CaseHeading") for line in each.heading])
        paragraphs = [Paragraph(text, style="Record") for text in each.paragraphs]
        if each.details.numbered_paragraphs:
            body.append(numbered := List(style="Paragraphs"))
            numbered.extend([ListItem(paragraph) for paragraph in paragraphs])
        else:
            body.extend(paragraphs)
    document.save(file := BytesIO())
    return file.getvalue()


def _fonts(transcript: Transcript) -> dict[str, str]:
    """Indic text takes its font, size and language from the complex-script settings alone."""
    latin, indic = transcript.locale, transcript.complex_locale
    return {
        "fo:font-family": f"'{LATIN_FONT}'",
        "fo:font-size": "12pt",
        "fo:language": latin.language,
        **({"fo:script": "Latn", "style:rfc-language-tag": latin.tag} if latin.romanised else {}),
        "fo:country": latin.country or "none",
        "style:font-family-complex": f"'{indic.font}'",
        "style:font-size-complex": "12pt",
        "style:language-complex": indic.language,
        "style:country-complex": indic.country or "none",
    }


def _style(name: str, paragraph: dict[str, str], text: dict[str, str]) -> Element:
    style = Element.from_tag(f'<style:style style:name="{name}" style:family="paragraph"/>')
    for tag, settings in (("style:paragraph-properties", paragraph), ("style:text-properties", text)):
        style.append(properties := Element.from_tag(tag))
        for key, value in settings.items():
            properties.set_attribute(key, value)
    return style
