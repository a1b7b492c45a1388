"""`scribe-live transcribe`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tui import options

if TYPE_CHECKING:
    from dictation.events import Event
    from server.messages import Start


def transcribe(
    audio: Annotated[Path, typer.Argument(help="Any audio or video file.")],
    realtime: Annotated[bool, typer.Option("--realtime", help="Dictate it, at the pace of speech.")] = False,
    script: options.Script = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print each event as a line of JSON.")] = False,
    language: options.Language = None,
    model: options.Model = None,
    domain: options.Domains = None,
    server: options.Server = None,
    beam: Annotated[int, typer.Option(min=1, max=10, help="The beam's width, without --realtime.")] = 1,
) -> None:
    """Turn a recording into text."""
    from dictation.sources import Playback
    from scribe_live.errors import ScribeError
    from tui.streaming import PlainPrinter, print_json, stream

    if server and not realtime:
        raise ScribeError("A server takes live dictation only. Add --realtime, or leave out --server.")
    source = Playback(audio)
    start = options.start_message(language, script, domain, source.sample_rate)
    show = print_json if as_json else PlainPrinter()
    if realtime:
        with options.server_at(server, language, model) as url:
            stream(url, start, source, show)
    else:
        _at_full_speed(audio, start, model, beam, show)


def _at_full_speed(
    audio: Path, start: "Start", model: str | None, beam: int, show: Callable[["Event"], None]
) -> None:
    import numpy as np
    from rich.console import Console
    from rich.progress import Progress

    from dictation import recording
    from dictation.events import Ready
    from dictation.session import Brief, Session
    from dictation.sources import seconds_in, stream_audio
    from models.recogniser import Request, to_seconds
    from models.selection import choose_model, for_recordings

    language, model = options.chosen(start.language, model)
    session = Session(Brief(language, start.script, start.domains, start.domain_files))
    lineup = for_recordings(choose_model(language, model))
    show(Ready(id="", model=lineup.final.name, draft_model=None, language=language))
    asking = Request(audio=np.zeros(0, np.float32), language=language, beam=beam)
    console = Console(stderr=True)
    try:
        with Progress(
            console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal
        ) as progress:
            bar = progress.add_task("Transcribing", total=seconds_in(audio))
            for heard in recording.transcribe(stream_audio(audio), lineup, asking):
                progress.update(bar, completed=to_seconds(heard.span.end))
                for event in session.hear(heard):
                    show(event)
    finally:  # The words before a damaged stretch still come out.
        for event in session.finish():
            show(event)
