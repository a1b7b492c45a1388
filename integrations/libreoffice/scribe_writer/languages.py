"""Gives dictated text its language, and Indic text a font that was made for its script."""

from __future__ import annotations

import unicodedata
from itertools import groupby
from typing import Any

from com.sun.star.lang import Locale

from .pieces import Piece, Range, cursor_at


def _scripts(text: str) -> set[str]:
    return {unicodedata.name(letter, "").partition(" ")[0] for letter in text if letter.isalpha()}


def _locale(tag: str) -> Any:
    language, *rest = tag.split("-")
    if len(rest) > 1:  # The office's way to hold a tag that names a script.
        return Locale("qlt", rest[-1], tag)
    return Locale(language, "".join(rest), "")


def _mark(place: Range, name: str, tag: str) -> None:
    """The document's own variety of the language stays, since that is the one with a dictionary."""
    wanted, present = _locale(tag), place.getPropertyValue(name)
    if not present or (present.Language, present.Variant) != (wanted.Language, wanted.Variant):
        place.setPropertyValue(name, wanted)


class LanguageTagger:
    def __init__(self, languages: dict[str, Any]) -> None:
        self._latin: str = languages["latin"]
        self._own: str | None = languages["own"]
        self._complex: dict[str, Any] = languages["complex"]

    def apply(self, pieces: list[Piece]) -> None:
        for (script, has_latin), group in groupby(pieces, self._kind):
            run = list(group)
            place = cursor_at(run[0].place)
            place.gotoRange(run[-1].place, True)
            if has_latin:
                _mark(place, "CharLocale", self._latin)
            if script:
                _mark(place, "CharLocaleComplex", self._complex[script]["tag"])
                fonts = self._complex[script]["fonts"]
                if place.getPropertyValue("CharFontNameComplex") not in fonts:
                    place.setPropertyValue("CharFontNameComplex", fonts[0])

    def _kind(self, piece: Piece) -> tuple[str | None, bool]:
        scripts = _scripts(piece.shown)
        return min(scripts & self._complex.keys(), default=self._own), "LATIN" in scripts
