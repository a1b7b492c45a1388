"""What an export is made from."""

from dataclasses import dataclass, field
from functools import cached_property

import msgspec
import regex

from dictation.document.entries import Details
from dictation.document.gaps import gaps_in
from dictation.document.paragraphs import Paragraph, paragraphs_in
from dictation.document.runs import Run, text_in, whole_words
from dictation.export.corrections import Correction, replay, with_numbers
from dictation.export.restyle import restyling
from dictation.formatting.conventions import conventions_for
from dictation.formatting.kinds import Kind
from dictation.journal.journal import Folder
from dictation.protocol.events import Gap
from dictation.protocol.fields import Fields
from dictation.settings import load_settings
from scribe_live.errors import ScribeError
from scribe_live.language.registry import known_languages, load_language
from scribe_live.modes import written_language

LATIN_FONT = "Times New Roman"

_NOT_IN_XML = regex.compile(r"[\x00-\x08\x0b-\x1f\ufdd0-\ufdef\ufffe\uffff]")


class Locale(msgspec.Struct, frozen=True):
    language: str = ""
    country: str = ""
    script: str = ""
    font: str = LATIN_FONT
    romanised: bool = False

    @property
    def tag(self) -> str:
        return "-".join(filter(None, (self.language, "Latn" * self.romanised, self.country)))


def locale_of(code: str) -> Locale:
    """`script` is set only where the language has a font of its own: office programs call these complex."""
    language = load_language(code)
    return Locale(
        code, language.country, language.script if language.font else "", language.font or LATIN_FONT
    )


def complex_locales() -> list[Locale]:
    return [each for each in map(locale_of, known_languages()) if each.script]


@dataclass(frozen=True)
class Transcript:
    id: str
    details: Details
    runs: list[Run]
    kinds: dict[int, Kind] = field(default_factory=dict)
    corrections: list[Correction] = field(default_factory=list)
    """What has changed since the paper was locked."""

    @classmethod
    def of(
        cls,
        folder: Folder,
        heading: str | None = None,
        fields: Fields | None = None,
        style: str | None = None,
    ) -> "Transcript":
        """The arguments hold for this export alone. `style` is the content of a style file."""
        details = folder.details()
        if details.locked and (heading or (fields or Fields()).over(details.fields) != details.fields):
            raise ScribeError("This paper is locked, so its fields cannot be changed. Export it as it is.")
        revisions, corrections = replay(folder.entries(), details.locked)
        document, kinds = revisions.document, revisions.kinds
        if corrections:
            corrections = with_numbers(corrections, _outline(document.text, kinds.by_offset, details))
        stored = details.fields if details.locked else details.fields.over(load_settings().fields)
        changed = {"heading": heading or details.heading, "fields": (fields or Fields()).over(stored)}
        if style is not None:
            for change in restyling([run for _, run in document.runs()], details, style):
                revisions.apply(change)
            numbered = conventions_for(details.language, style, details.mode).style.numbered_paragraphs
            details = msgspec.structs.replace(details, style=style, numbered_paragraphs=numbered)
        runs = [run for _, run in document.runs() if run.text]
        return cls(folder.id, msgspec.structs.replace(details, **changed), runs, kinds.by_offset, corrections)

    @cached_property
    def text(self) -> str:
        return "".join([run.text for run in self.runs])

    @property
    def gaps(self) -> list[Gap]:
        """Those whose notes are still in the text."""
        return gaps_in(self.runs)

    @property
    def spoken_text(self) -> str:
        """The text without the notes of its gaps."""
        return text_in(run for run in self.runs if not run.gap).lstrip()

    @property
    def title(self) -> str:
        return printable(self.details.name or self.details.fields.case)[:255]

    @property
    def file_stem(self) -> str:
        return self.details.fields.file_stem(self.details.name, self.id)

    @property
    def heading(self) -> list[str]:
        """A dictation with no heading goes by its case, or else by its name."""
        details, fields = self.details, self.details.fields
        case = fields.case and "\n".join(
            filter(None, (fields.court, fields.case, fields.parties, fields.date))
        )
        return printable(details.heading or case or details.name).strip().splitlines()

    @cached_property
    def outline(self) -> list[Paragraph]:
        return _outline(self.text, self.kinds, self.details)

    @property
    def paragraphs(self) -> list[str]:
        """An empty line parts them. A single line break stays inside its paragraph."""
        return [part.strip() for part in regex.split(r"\n\s*\n", printable(self.text)) if part.strip()]

    @property
    def language(self) -> str:
        """The tag of the text's language, which need not be the spoken one."""
        return self._own_locale.language + "-Latn" * self.locale.romanised

    @property
    def locale(self) -> Locale:
        """The language of the Latin text."""
        own = self._own_locale
        if own.script and self.details.mode == "translit":
            return Locale(own.language, own.country, romanised=True)
        return locale_of("en") if own.script else own

    @property
    def complex_locale(self) -> Locale:
        """The language of the complex script: the dictation's own, or that of the names in it."""
        return self._own_locale if self._own_locale.script else next(iter(self.scripts), self._own_locale)

    @cached_property
    def scripts(self) -> list[Locale]:
        """The languages whose complex script is in the text or the fields."""
        details = self.details
        text = " ".join([details.heading, details.name, *msgspec.structs.astuple(details.fields), self.text])
        return [each for each in complex_locales() if regex.search(rf"\p{{{each.script}}}", text)]

    @property
    def _own_locale(self) -> Locale:
        language = written_language(self.details.language, self.details.mode)
        return locale_of(language)

    def words(self) -> list[Run]:
        return whole_words(self.runs)


def _outline(text: str, kinds: dict[int, Kind], details: Details) -> list[Paragraph]:
    return paragraphs_in(text, kinds, written_language(details.language, details.mode), details.numbered)


def printable(text: str) -> str:
    return _NOT_IN_XML.sub(" ", text.replace("\r\n", "\n"))
