"""The options that the dictation commands share, and how they become a source, a `start` and a server."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from scribe_live.errors import ScribeError

if TYPE_CHECKING:
    from dictation.audio.sources import Source
    from dictation.document.entries import Details
    from dictation.engines.by_language import Engines
    from scribe_live import modes
    from server.protocol.messages import Start

Language = Annotated[
    str | None,
    typer.Option("--language", help="en, hi, ml, kn, … By default the one in the settings, or English."),
]
OtherLanguage = Annotated[
    str | None,
    typer.Option(
        "--other-language", help="The one that a key switches to. By default English, or the court's."
    ),
]
Model = Annotated[str | None, typer.Option("--model", help="A size, koyal, a hub id or a model's folder.")]
Mode = Annotated[
    str | None,
    typer.Option("--mode", help="transcribe (the default), verbatim, translate, translit or codemix."),
]
Input = Annotated[
    Path | None, typer.Option("--input", help="An audio or video file, in place of the microphone.")
]
Device = Annotated[
    str | None, typer.Option("--device", help="A microphone's number or name, from `scribe-live devices`.")
]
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
Resume = Annotated[
    str | None, typer.Option("--resume", help="A stored dictation to go on with: an id, or last.")
]
Name = Annotated[str | None, typer.Option("--name", help="What `scribe-live list` calls this dictation.")]
Heading = Annotated[
    list[str] | None, typer.Option("--heading", help="A line of the case heading. May be repeated.")
]
Vocabulary = Annotated[
    Path | None,
    typer.Option("--vocabulary", help="This case's names, one a line: Written, or Written = spoken, spoken."),
]
Style = Annotated[Path | None, typer.Option("--style", help="A TOML style file, laid over your own.")]
Stored = Annotated[str, typer.Argument(metavar="ID", help="A dictation's id or its beginning, or `last`.")]


@dataclass(frozen=True, kw_only=True)
class Case:
    """The values of a dictation command's options, under the names of its parameters."""

    recording: Path | None = None
    device: str | None = None
    language: str | None = None
    other_language: str | None = None
    script: Path | None = None
    domain: list[str] | None = None
    server: str | None = None
    model: str | None = None
    mode: str | None = None
    resume: str | None = None
    name: str | None = None
    heading: list[str] | None = None
    paper: str | None = None
    field: list[str] | None = None
    vocabulary: Path | None = None
    style: Path | None = None
    costs: Path | None = None
    typing_speed: float | None = None

    @classmethod
    def of(cls, arguments: Mapping[str, Any]) -> "Case":
        """Pick the shared options out of a command's `locals()`."""
        return cls(**{each.name: arguments[each.name] for each in fields(cls) if each.name in arguments})


def load_engines(language: str | None, model: str | None) -> "Engines":
    from dictation.engines.by_language import Engines
    from dictation.settings import chosen, load_settings

    return Engines(*chosen(language, model), load_settings().models)


def open_source(case: Case, *, to_read_back: bool = False) -> "Source":
    from dictation.audio.microphone import Microphone
    from dictation.audio.sources import NoMicrophone, Playback
    from dictation.settings import load_settings

    if case.recording and case.device:
        raise ScribeError("Give --input or --device, not both.")
    if case.recording:
        return Playback(case.recording)
    device = case.device or load_settings().device
    try:
        return Microphone(device)
    except ScribeError:
        if to_read_back and not case.device:
            return NoMicrophone()
        raise


def start_message(case: Case, sample_rate: int) -> "Start":
    """Read and check every file that the options name, so that a mistake is told before any model loads."""
    from dictation.formatting import load_conventions
    from dictation.journal.store import Store
    from dictation.protocol.fields import Fields
    from dictation.settings import chosen, load_settings
    from dictation.vocabulary import read_terms
    from models.languages import code_of
    from scribe_live import LiveScorer, bundled_domains, load_domain, read_script, read_text
    from scribe_live.modes import mode_named, written_language
    from scribe_live.paths import home_folder
    from server.protocol.messages import Start
    from tui.options.papers import fields_from
    from tui.options.scoring import cost_model

    language = case.language
    names = [name for name in case.domain or ["legal"] if name.lower() != "none"]
    stored = _stored(case.resume, case.server) if case.resume else None
    if language or not case.resume:
        language = chosen(language, None)[0]
    elif stored:
        language = stored.language
    mode = mode_named(case.mode) if case.mode is not None else stored.mode if stored else None
    if mode and not case.server:
        _check_model(language, model_for(case), mode)
    text = read_script(case.script) if case.script else None
    load_domain(names)
    if text is not None:
        LiveScorer(text, language and written_language(language, mode or "transcribe"))
    if case.style or case.mode:
        load_conventions(language or "en", home_folder(), case.style, mode or "transcribe")
    other = case.other_language
    if language == "en" and not case.resume:  # A server on another machine does not have these settings.
        other = other or load_settings().other_language
    return Start(
        sample_rate=sample_rate,
        language=language,
        other_language=code_of(other) if other else None,
        mode=mode,
        script=text,
        domains=tuple(name.lower() for name in names if name.lower() in bundled_domains()),
        domain_files=tuple(read_text(Path(name)) for name in names if name.lower() not in bundled_domains()),
        resume=Store().resolve(case.resume) if case.resume and not case.server else case.resume,
        name=case.name,
        heading="\n".join(case.heading) if case.heading else None,
        fields=fields_from(case.paper, case.field).over(Fields() if case.resume else load_settings().fields),
        terms=read_terms(case.vocabulary) if case.vocabulary else (),
        style=read_text(case.style) if case.style else None,
        costs=cost_model(case.costs, case.typing_speed),
    )


def model_for(case: Case) -> str | None:
    """A translation is resumed with its own model, since the language's usual one may not translate."""
    if case.resume and not (case.model or case.server):
        stored = _stored(case.resume, None)
        return stored.model if stored and stored.mode == "translate" else None
    return case.model


def _stored(wanted: str, server: str | None) -> "Details | None":
    """None for a dictation that only its server knows. Otherwise a mistyped id is refused."""
    from dictation.journal.store import Store

    store = Store()
    return None if server and not store.has(wanted) else store.folder(wanted).details()


def _check_model(language: str | None, model: str | None, mode: "modes.Mode") -> None:
    """Check by name that the model suits the mode, so that an unsuitable one is never downloaded."""
    from dictation.recognition.modes import check_mode
    from dictation.settings import chosen
    from models.lineup import default_model
    from models.store.cache import canonical

    language, model = chosen(language, model)
    check_mode(canonical(model or default_model(language)), mode)


@contextmanager
def server_at(url: str | None, language: str | None, model: str | None) -> Iterator[str]:
    """The address of the server that the user named, or of one of our own for the length of the block."""
    if url and model:
        raise ScribeError(
            "The server chooses the model. Leave out --model, or give it to `scribe-live serve`."
        )
    if url:
        yield url
        return

    from server.app import create_app
    from server.auth.tokens import local_token
    from server.runner import in_background

    with in_background(create_app(load_engines(language, model), local_token())) as own:
        yield own
