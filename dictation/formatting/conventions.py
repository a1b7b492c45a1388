"""Load a language's bundled style, commands and written forms, with the user's files laid over them."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from dictation.formatting.commands.match import CommandFile, Commands
from dictation.formatting.itn import MIXED_IN, FormFile, Lexicon
from dictation.formatting.modes import commands_in
from dictation.formatting.sentences import SentenceRule
from dictation.formatting.style import Style
from models.store.adapters import BASES
from scribe_live.errors import ScribeError
from scribe_live.files.text import read_text
from scribe_live.language.registry import load_language
from scribe_live.modes import Mode, keeps_number_words, written_language
from scribe_live.paths import home_folder
from scribe_live.scripts import BUNDLED, Loanwords, romanised_languages

T = TypeVar("T")

_BUNDLED = Path(__file__).parent
_LANGUAGES = {folder.name: folder for folder in (_BUNDLED / "languages").iterdir()}


@dataclass(frozen=True)
class Conventions:
    language: str
    """The language of the text, which in a translation is not the spoken one."""
    style: Style
    command_file: CommandFile
    """The commands and stock paragraphs as they are listed, to show to the user."""
    commands: Commands
    lexicon: Lexicon | None
    """None for a language with no data, and in a mode with no written forms."""
    mode: Mode
    loanwords: Loanwords
    sentences: SentenceRule | None
    """None where no mark may be guessed."""


def load_conventions(
    language: str, home: Path, own_style: Path | str | None = None, mode: Mode = "transcribe"
) -> Conventions:
    """`own_style` is a style file, or the content of one."""
    language = written_language(language, mode)
    if mode in ("translit", "codemix") and language not in (MIXED_IN, *romanised_languages()):
        raise ScribeError(
            f"The mode {mode} is for {', '.join(romanised_languages())}, and not for {language!r}. "
            "Choose another --mode or --language."
        )
    styles = [path for path in (_BUNDLED / "style.toml", home / "style.toml") if path.exists()]
    style = _overlaid(Style, [*styles, own_style or ""])
    folder = _LANGUAGES.get(language)
    bundled = [folder / "commands.toml"] if folder else []
    own = home / "commands" / f"{language}.toml"
    known = load_language(language)
    dotted = {"titles": known.titles, "abbreviations": known.abbreviations}
    pauses = {"sentences": tomllib.loads(read_text(folder / "sentences.toml"))} if folder else {}
    file = _overlaid(CommandFile, [*bundled, own] if own.exists() else bundled, dotted | pauses)
    loanwords = Loanwords(style.loanwords) if style.loanwords else BUNDLED
    file = commands_in(mode, file, loanwords)
    lexicon = None
    if folder and not keeps_number_words(mode):
        lexicon = _lexicon(language, home / "forms" / f"{language}.toml", style)
    sentences = SentenceRule(file.sentences) if file.sentences.stop and style.guessed_punctuation else None
    return Conventions(language, style, file, Commands(file), lexicon, mode, loanwords, sentences)


def conventions_for(language: str, style: str, mode: Mode = "transcribe", model: str = "") -> Conventions:
    """`language` is the spoken one. `style` is the content of a style file, or empty.

    The bundled models were trained to punctuate, so no stop is guessed for such a `model`.
    """
    conventions = load_conventions(language, home_folder(), style, mode)
    return replace(conventions, sentences=None) if model in BASES else conventions


def _lexicon(language: str, own: Path, style: Style) -> Lexicon:
    bundled = [_bundled_forms(name) for name in dict.fromkeys((MIXED_IN, language))]
    try:
        return Lexicon(language, bundled, _overlaid(FormFile, [own] if own.exists() else []), style)
    except (ValueError, RecursionError) as error:
        raise ScribeError(
            f"{own} has a mistake: {error}. Correct it; docs/reference/files.md explains the notation."
        ) from None


@cache
def _bundled_forms(language: str) -> FormFile:
    return _overlaid(FormFile, [_LANGUAGES[language] / "forms.toml"])


def _overlaid(kind: type[T], files: Sequence[Path | str], base: dict[str, Any] | None = None) -> T:
    """Each file is checked as it is laid on, so that a message names the one at fault."""
    table = base or {}
    for file in files:
        name, text = (file, read_text(file)) if isinstance(file, Path) else ("The style", file)
        try:
            table = _merged(table, tomllib.loads(text))
            msgspec.convert(table, kind)
        except (tomllib.TOMLDecodeError, msgspec.ValidationError, RecursionError) as error:
            raise ScribeError(
                f"{name} has a mistake: {error}. Correct it; docs/guides/writing.md lists the settings."
            ) from None
    return msgspec.convert(table, kind)


def _merged(base: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    return base | {
        key: _merged(base[key], value)
        if isinstance(value, dict) and isinstance(base.get(key), dict)
        else value
        for key, value in over.items()
    }
