"""The commands around the operator's screen: `dictate`, `demo`, `devices` and `toggle`."""

from pathlib import Path
from typing import Annotated

import typer

from scribe_live.errors import ScribeError
from tui.options import dictation as options
from tui.options import scoring as scoring_options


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
    from tui.screen.app import Setup
    from tui.screen.run import run_dictation

    source = options.open_source(case := options.Case.of(locals()))
    start = options.start_message(case, source.sample_rate)
    run_dictation(start, Setup(source=source, paused=paused), server, options.model_for(case))


_NOTE = "This demo's voice is synthetic. The model was trained on neither the voice nor the sentences."


def demo(model: options.Model = None) -> None:
    """Dictate a bundled, synthetic recording against its script. It needs no microphone."""
    from dictation.audio.sources import Playback
    from dictation.demo import RECORDING, SCRIPT
    from tui.screen.app import Setup
    from tui.screen.run import run_dictation

    print(_NOTE, flush=True)
    source = Playback(RECORDING)
    case = options.Case(language="en", script=SCRIPT, name="Demo, synthetic voice")
    start = options.start_message(case, source.sample_rate)
    run_dictation(start, Setup(source=source, note=_NOTE), None, model)


def devices() -> None:
    """List the microphones, for --device."""
    from dictation.audio.microphone import input_devices

    found = input_devices()
    if not found:
        raise ScribeError("No microphone was found. Plug one in, and check the system's sound settings.")
    for device in found:
        print(f"{device.number:3}  {device.name}, {device.sample_rate} Hz{' (default)' * device.default}")


def toggle() -> None:
    """Pause or resume the open dictation screen. Give it a desktop shortcut."""
    from tui.toggle import toggle_screen

    print(toggle_screen())
