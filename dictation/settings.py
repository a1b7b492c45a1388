"""The user's settings.toml, in the home folder."""

from collections.abc import Iterator, MutableMapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from dictation.protocol.fields import Fields
from scribe_live import read_text
from scribe_live.errors import ScribeError
from scribe_live.files.atomic import write_whole
from scribe_live.paths import home_folder


class Settings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    language: str = "en"
    other_language: str | None = None
    """The court's language, to which one key switches a dictation in English."""
    device: str | int | None = None
    models: dict[str, str] = {}
    """The model for each language, where the default is not wanted."""
    keys: dict[str, str] = {}
    """The key for each action of the screen, where the default is not wanted."""
    court: str = ""
    judge: str = ""

    @property
    def court_language(self) -> str | None:
        from models.languages import code_of

        codes = map(code_of, filter(None, (self.other_language, self.language)))
        return next((code for code in codes if code != "en"), None)

    @property
    def fields(self) -> Fields:
        """What every new paper starts with."""
        return Fields(court=self.court, judge=self.judge)


def load_settings() -> Settings:
    path = _path()
    if not path.exists():
        return Settings()
    try:
        return msgspec.toml.decode(read_text(path), type=Settings)
    except msgspec.DecodeError as error:
        raise ScribeError(f"{path} has a mistake: {error}. Correct it, or delete the file.") from None


def set_default_model(language: str, model: str) -> Path:
    with _editing() as document:
        document.setdefault("models", {})[language] = model
    return _path().resolve()


def set_court(court: str, judge: str) -> None:
    with _editing() as document:
        document.update(court=court, judge=judge)


@contextmanager
def _editing() -> Iterator[MutableMapping[str, Any]]:
    """Change some lines of the settings. The user's other lines and comments stay."""
    import tomlkit

    load_settings()
    path = _path().resolve()
    yield (document := tomlkit.parse(read_text(path) if path.exists() else ""))
    write_whole(path, tomlkit.dumps(document).encode())


def _path() -> Path:
    return home_folder() / "settings.toml"


def chosen(language: str | None, model: str | None) -> tuple[str, str | None]:
    """The language and the model, with the settings filling in what the options leave out."""
    from models.languages import code_of, model_named

    settings = load_settings()
    language = code_of(language or settings.language)
    model = model or settings.models.get(language)
    return language, model and model_named(model, language)
