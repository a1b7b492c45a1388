"""The language tags and fonts for a dictation's text: those of its exports, as far as they are installed."""

import shutil
import subprocess
from functools import cache

from dictation.export.transcript import Locale
from scribe_live.language.registry import language_by_script, load_language
from scribe_live.modes import Mode, written_language
from server.libreoffice.messages import Languages, Script


def languages_for(spoken: str, mode: Mode) -> Languages:
    language = written_language(spoken, mode)
    codes = dict(language_by_script())
    own = next((script for script, code in codes.items() if code == language), None) or _shared(language)
    if own:
        codes[own] = language
    romanised = f"{language}-Latn-IN" if mode == "translit" else _tag("en")
    return Languages(
        latin=romanised if own else _tag(language),
        complex={script.upper(): Script(_tag(code, "IN"), _fonts(code)) for script, code in codes.items()},
        own=own.upper() if own and mode != "translit" else None,
    )


def missing_font(languages: Languages) -> str:
    """A warning, if nothing installed can show the dictation's own script."""
    installed = installed_fonts()
    if not languages.own or not installed or languages.complex[languages.own].fonts[0] in installed:
        return ""
    return f"No {languages.own.title()} font is installed. Run `sudo apt install fonts-noto-core`."


def _shared(language: str) -> str | None:
    """The script of a language that borrows another's, as Marathi does: their fonts are the same."""
    fonts = set(fonts_made_for(language))
    scripts = language_by_script().items()
    return next((script for script, code in scripts if fonts and fonts <= set(fonts_made_for(code))), None)


def _tag(language: str, country: str = "") -> str:
    return Locale(language, load_language(language).country or country).tag


def _fonts(language: str) -> list[str]:
    known = load_language(language)
    usual = known.font or f"Noto Serif {known.script}"
    return sorted(fonts_made_for(language), key=lambda font: (font != usual, font)) or [usual]


def fonts_made_for(language: str) -> list[str]:
    """A font that has Cyrillic too is a catch-all, which the office may have chosen for want of better."""
    return [font for font, covers in installed_fonts().items() if language in covers and "ru" not in covers]


@cache
def installed_fonts() -> dict[str, set[str]]:
    """The languages that each font covers."""
    if not shutil.which("fc-list"):
        return {}
    command = ["fc-list", "--format", "%{family[0]}\t%{lang}\n"]
    listing = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", check=False)
    rows = (row.rpartition("\t") for row in listing.stdout.splitlines())
    return {font: set(languages.split("|")) for font, _, languages in rows}
