"""The options that the dictation commands share, and what they come to."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from dictation.engine import Engines
    from server.messages import Start

Language = Annotated[
    str | None,
    typer.Option("--language", help="en, hi, ml, kn, … By default the one in the settings, or English."),
]
Model = Annotated[str | None, typer.Option("--model", help="A size, a hub id or a checkpoint's folder.")]
Script = Annotated[
    Path | None, typer.Option("--script", help="The text being read (.txt, .docx, .odt), to score against.")
]
Domains = Annotated[
    list[str] | None,
    typer.Option(
        "--domain", help="Terms that count as entities: legal, medical, technical, a file, or none."
    ),
]
Server = Annotated[str | None, typer.Option("--server", help="The address of a running `scribe-live serve`.")]


def chosen(language: str | None, model: str | None) -> tuple[str, str | None]:
    """The language and the model, with the settings filling in what the options leave out."""
    from dictation.settings import load_settings
    from models.languages import code_of

    settings = load_settings()
    language = code_of(language or settings.language)
    return language, model or settings.models.get(language)


def load_engines(language: str | None, model: str | None) -> "Engines":
    from dictation.engine import Engines
    from dictation.settings import load_settings

    return Engines(*chosen(language, model), load_settings().models)


def start_message(
    language: str | None, script: Path | None, domains: list[str] | None, sample_rate: int
) -> "Start":
    """Files are read and checked here, before any model loads."""
    from scribe_live import LiveScorer, bundled_domains, load_domain, read_script, read_text
    from server.messages import Start

    names = [name for name in domains or ["legal"] if name.lower() != "none"]
    language, text = chosen(language, None)[0], read_script(script) if script else None
    load_domain(names)
    if text is not None:
        LiveScorer(text, language)
    return Start(
        sample_rate=sample_rate,
        language=language,
        script=text,
        domains=tuple(name.lower() for name in names if name.lower() in bundled_domains()),
        domain_files=tuple(read_text(Path(name)) for name in names if name.lower() not in bundled_domains()),
    )


@contextmanager
def server_at(url: str | None, language: str | None, model: str | None) -> Iterator[str]:
    """The address of the server that the user named, or of one of our own for the length of the block."""
    from scribe_live.errors import ScribeError

    if url and model:
        raise ScribeError(
            "The server chooses the model. Leave out --model, or give it to `scribe-live serve`."
        )
    if url:
        yield url
        return

    from server.access import local_token
    from server.app import create_app
    from server.running import in_background

    with in_background(create_app(load_engines(language, model), local_token())) as own:
        yield own
