"""`scribe-live dictate`."""

from pathlib import Path
from typing import Annotated

import typer

from tui import options, scoring_options


def dictate(
    script: options.Script = None,
    recording: Annotated[
        Path | None, typer.Option("--input", help="An audio or video file, in place of the microphone.")
    ] = None,
    device: Annotated[
        str | None,
        typer.Option("--device", help="A microphone's number or name, from `scribe-live devices`."),
    ] = None,
    paused: Annotated[
        bool, typer.Option("--paused", help="Open off the record, as for reading back.")
    ] = False,
    resume: options.Resume = None,
    name: options.Name = None,
    heading: options.Heading = None,
    vocabulary: options.Vocabulary = None,
    style: options.Style = None,
    language: options.Language = None,
    model: options.Model = None,
    mode: options.Mode = None,
    domain: options.Domains = None,
    server: options.Server = None,
    typing_speed: scoring_options.TypingSpeed = None,
    costs: scoring_options.Costs = None,
) -> None:
    """Dictate, correct and export, on the operator's screen."""
    from dictation.microphone import Microphone
    from dictation.settings import load_settings
    from dictation.sources import Playback
    from scribe_live.errors import ScribeError
    from tui.screen.app import Setup
    from tui.screen.running import run_dictation

    if recording and device:
        raise ScribeError("--input takes the place of the microphone. Leave out --device, or --input.")
    source = Playback(recording) if recording else Microphone(device or load_settings().device)
    case = options.Case(
        server=server,
        model=model,
        mode=mode,
        resume=resume,
        name=name,
        heading=heading,
        vocabulary=vocabulary,
        style=style,
        costs=costs,
        typing_speed=typing_speed,
    )
    start = options.start_message(language, script, domain, source.sample_rate, case)
    run_dictation(start, Setup(source=source, paused=paused), server, options.model_for(case))
