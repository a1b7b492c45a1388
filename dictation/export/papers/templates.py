"""Choose each paper's template, and fill it."""

import string
import zipfile
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

from lxml import etree  # type: ignore[import-untyped]

from dictation.document.entries import Details
from dictation.export.convert import check_font, convert
from dictation.export.papers import docx, odt
from dictation.export.papers.blocks import PAGE_NUMBER, Lines, Page, layout
from dictation.export.papers.content import Content
from dictation.export.papers.filling import TemplateMistake
from dictation.export.papers.wording import wording
from dictation.export.transcript import Locale, Transcript
from dictation.formatting.conventions import conventions_for
from scribe_live.errors import ScribeError
from scribe_live.paths import home_folder

_FORMATS = {".odt": odt, ".docx": docx}
_MOST_BYTES = 100 * 2**20


def make_papers(transcripts: Sequence[Transcript], ending: str, template: Path | None = None) -> bytes:
    """An .odt, .docx or .pdf file. Without `template`, each paper takes the court's own, or the bundled."""
    paths = {template or _courts_own(each.details.fields.paper, ending) for each in transcripts}
    if len(paths) > 1:
        raise ScribeError("These papers have different templates. Export each kind to a file of its own.")
    path = paths.pop()
    own = _read(path) if path else None
    filled_as = path.suffix.lower() if path else ending if ending in _FORMATS else ".odt"
    style_of = cache(lambda text: conventions_for("en", text, "verbatim").style)
    papers = [
        (
            own
            or _bundled(
                each.details.fields.paper, filled_as, each.language, each.locale, each.complex_locale
            ),
            each,
            Content(each, style_of(each.details.style)).values(),
        )
        for each in transcripts
    ]
    try:
        content: bytes = _FORMATS[filled_as].fill(papers)
    except TemplateMistake as mistake:
        raise ScribeError(f"The template {path} {mistake}") from None
    except (KeyError, IndexError, ValueError, zipfile.BadZipFile, etree.XMLSyntaxError) as error:
        if not path:
            raise
        raise ScribeError(
            f"The template {path} cannot be filled ({error}). Save it again as {filled_as}, with no password."
        ) from None
    if ending == ".pdf":
        for language in {each.complex_locale.language for each in transcripts if each.scripts}:
            check_font(language)
    return content if filled_as == ending else convert(content, filled_as, ending)


def templates_folder() -> Path:
    return home_folder() / "templates"


def bundled_copy(paper: str, ending: str, language: str) -> bytes:
    """A bundled template, for a court to change."""
    if ending not in _FORMATS:
        raise ScribeError("A template's name must end in .odt or .docx.")
    empty = Transcript("", Details(created=0, language=language, model=""), [])
    return _bundled(paper, ending, language, empty.locale, empty.complex_locale)


@lru_cache(maxsize=32)
def _bundled(paper: str, ending: str, language: str, latin: Locale, indic: Locale) -> bytes:
    words = wording(language).words | {"page_number": PAGE_NUMBER}

    def worded(lines: Lines) -> Lines:
        return tuple((style, string.Template(text).substitute(words)) for style, text in lines)

    page = layout().papers[paper or "plain"]
    built: bytes = _FORMATS[ending].build(
        Page(*map(worded, (page.body, page.header, page.footer))), latin, indic
    )
    return built


def _courts_own(paper: str, ending: str) -> Path | None:
    """One in the format that is wanted comes first, since it needs no conversion."""
    paths = (templates_folder() / f"{paper or 'plain'}{each}" for each in (ending, *_FORMATS))
    return next((path for path in paths if path.suffix in _FORMATS and path.exists()), None)


def _read(path: Path) -> bytes:
    if path.suffix.lower() not in _FORMATS:
        raise ScribeError(
            f"{path} is no template. Give an .odt or .docx file, or deposition, order or judgment."
        )
    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(part.file_size for part in archive.infolist())
    except zipfile.BadZipFile:
        raise ScribeError(f"{path} is damaged or has a password. Save it again as {path.suffix}.") from None
    except OSError as error:
        raise ScribeError(f"The template {path} cannot be read ({error.strerror}). Check its name.") from None
    if size > _MOST_BYTES:
        raise ScribeError(f"{path} holds over {_MOST_BYTES // 2**20} MiB. Make its pictures smaller.")
    return path.read_bytes()
