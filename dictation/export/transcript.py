"""What an export is made from."""

from dataclasses import dataclass
from functools import cached_property

import msgspec
import regex

from dictation.document.entries import Details
from dictation.document.gaps import gaps_in
from dictation.document.revisions import Revisions
from dictation.document.runs import Run, text_in, whole_words
from dictation.journal.journal import Folder
from dictation.protocol.events import Gap
from scribe_live.language.registry import known_languages, load_language
from scribe_live.modes import written_language

LATIN_FONT = "Times New Roman"

_NOT_IN_XML = regex.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]")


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


@dataclass(frozen=True)
class Transcript:
    id: str
    details: Details
    runs: list[Run]

    @classmethod
    def of(cls, folder: Folder, heading: str | None = None) -> "Transcript":
        details = folder.details()
        document = Revisions(entry for _, entry in folder.entries()).document
        runs = [run for _, run in document.runs() if run.text]
        return cls(folder.id, msgspec.structs.replace(details, heading=heading or details.heading), runs)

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
        return printable(self.details.name)

    @property
    def file_stem(self) -> str:
        """A name for its file, after the case: `S.C. No. 12-2024 PW1`."""
        fields = self.details.fields
        witness = regex.split(r"[,\n]", fields.witness.strip())[0]
        name = f"{fields.case} {witness or fields.paper}" if fields.case else self.details.name
        name = " ".join(regex.sub(r'[\p{Cc}<>:"|?*]', " ", regex.sub(r"[/\\]", "-", name)).split())
        return name.encode()[:200].decode(errors="ignore").strip(" .-~") or f"dictation-{self.id}"

    @property
    def heading(self) -> list[str]:
        """A dictation with no heading goes by its name."""
        return printable(self.details.heading or self.details.name).strip().splitlines()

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
        text = self.details.heading + self.details.name + self.text
        used = (
            each
            for each in map(locale_of, known_languages())
            if each.script and regex.search(rf"\p{{{each.script}}}", text)
        )
        return self._own_locale if self._own_locale.script else next(used, self._own_locale)

    @property
    def _own_locale(self) -> Locale:
        language = written_language(self.details.language, self.details.mode)
        return locale_of(language)

    def words(self) -> list[Run]:
        return whole_words(self.runs)


def printable(text: str) -> str:
    return _NOT_IN_XML.sub(" ", text.replace("\r\n", "\n"))
