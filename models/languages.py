"""How each language is recognised: languages.toml, with names and scripts from the language table."""

from contextlib import suppress
from functools import cache
from importlib.resources import files

import msgspec
from faster_whisper.tokenizer import _LANGUAGE_CODES as LANGUAGE_CODES

from scribe_live.errors import ScribeError
from scribe_live.language.registry import known_languages, language_code, load_language

KOYAL = "koyal"


class Language(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    name: str = ""
    model: str
    fallback: str | None = None
    drafts: tuple[str, ...] = ()
    streaming_drafts: tuple[str, ...] = ()
    alike: tuple[str, ...] = ()
    neighbours: tuple[str, ...] = ()
    script: str = ""
    primer: str = ""
    number_in_words: str = ""
    token_rate: int
    quicker: tuple[str, ...] = ()
    koyal: str | None = None
    others: tuple[str, ...] = ()


@cache
def all_languages() -> dict[str, Language]:
    listed = msgspec.toml.decode((files("models") / "languages.toml").read_bytes(), type=dict[str, Language])
    return {
        code: msgspec.structs.replace(
            listed.get(code, listed["default"]),
            name=load_language(code).name,
            script=load_language(code).script,
        )
        for code in (*listed, *known_languages())
    }


def language_of(code: str) -> Language:
    return all_languages().get(code) or all_languages()["default"]


def model_named(name: str, language: str) -> str:
    """What --model means for a language. Only "koyal" differs, since each language has its own."""
    facts = language_of(language)
    if name.lower() == KOYAL:
        if not facts.koyal:
            raise ScribeError(
                f"Koyal has no model for {facts.name or repr(language)}. "
                f"Use --language {koyal_languages()}, or another --model."
            )
        return facts.koyal
    for code, other in all_languages().items():
        if name == other.koyal and code != language:
            raise ScribeError(f"{name} knows only {other.name}. Use --language {code}, or another --model.")
    return name


def koyal_languages() -> str:
    return " or ".join(code for code, facts in all_languages().items() if facts.koyal)


def code_of(typed: str) -> str:
    """The code for a language as users write it: "hi", "HI", "hi-IN" or "Hindi"."""
    with suppress(ScribeError):
        if (code := language_code(typed)) in LANGUAGE_CODES:
            return code
    raise ScribeError(
        f"Whisper has no language {typed!r}. Use a code such as {', '.join(known_languages())}."
    )
