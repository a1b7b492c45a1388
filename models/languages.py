"""The facts in languages.toml."""

from functools import cache
from importlib.resources import files

import msgspec
from faster_whisper.tokenizer import _LANGUAGE_CODES as LANGUAGE_CODES

from scribe_live.errors import ScribeError


class Language(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    name: str = ""
    model: str
    fallback: str | None = None
    drafts: tuple[str, ...] = ()
    script: str | None = None
    primer: str = ""
    token_rate: int
    others: tuple[str, ...] = ()


@cache
def all_languages() -> dict[str, Language]:
    return msgspec.toml.decode((files("models") / "languages.toml").read_bytes(), type=dict[str, Language])


def language_of(code: str) -> Language:
    return all_languages().get(code) or all_languages()["default"]


def code_of(typed: str) -> str:
    """The code for a language as users write it: "hi", "HI", "hi-IN" or "Hindi"."""
    wanted = typed.strip().lower()
    named = {facts.name.lower(): code for code, facts in all_languages().items() if facts.name}
    code = named.get(wanted) or wanted.replace("_", "-").partition("-")[0]
    if code not in LANGUAGE_CODES:
        raise ScribeError(
            f"Whisper has no language {typed!r}. Use a code such as {', '.join(named.values())}."
        )
    return code
