"""The five ways to write the same speech. docs/guides/modes.md describes them."""

from typing import Literal, get_args

from scribe_live.errors import ScribeError

Mode = Literal["transcribe", "verbatim", "translate", "translit", "codemix"]
MODES: tuple[Mode, ...] = get_args(Mode)


def mode_named(typed: str) -> Mode:
    for mode in MODES:
        if mode == typed.strip().lower():
            return mode
    raise ScribeError(f"There is no mode {typed!r}. Use one of: {', '.join(MODES)}.")


def mode_for_tag(tag: str) -> Mode:
    """A language tag such as "hi-Latn" asks for Latin letters, which English has anyway."""
    language, *subtags = tag.strip().lower().replace("_", "-").split("-")
    return "translit" if "latn" in subtags and language != "en" else "transcribe"


def written_language(language: str, mode: Mode) -> str:
    """The language of the text, for speech in `language`."""
    return "en" if mode == "translate" else language


def keeps_number_words(mode: Mode) -> bool:
    return mode in ("verbatim", "translit")
