"""The facts in languages.toml."""

from functools import cache
from importlib.resources import files

import msgspec


class Language(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    name: str = ""
    model: str
    fallback: str | None = None
    drafts: tuple[str, ...] = ()
    script: str | None = None
    token_rate: int
    others: tuple[str, ...] = ()


@cache
def all_languages() -> dict[str, Language]:
    return msgspec.toml.decode((files("models") / "languages.toml").read_bytes(), type=dict[str, Language])


def language_of(code: str) -> Language:
    return all_languages().get(code) or all_languages()["default"]
