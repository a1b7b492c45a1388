"""The commands around the operator's screen: `dictate`, `demo`, `day`, `doctor`, `devices` and `toggle`."""

from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scribe_live.errors import ScribeError
from tui.options import dictation as options
from tui.options import papers as paper_options
from tui.options import scoring as scoring_options
from tui.output.console import has_terminal, notice, print_json, printable, stdout_console

if TYPE_CHECKING:
    from dictation.day.day import Day


_Paused = Annotated[bool, typer.Option("--paused", help="Open off the record, as for reading back.")]
_DATES = ["%d.%m.%Y", "%d/%m/%Y", "%d-%m-%Y", "%Y-%m-%d"]


def dictate(
    script: options.Script = None,
    recording: options.Input = None,
    device: options.Device = None,
    paused: _Paused = False,
    resume: options.Resume = None,
    name: options.Name = None,
    heading: options.Heading = None,
    paper: paper_options.Paper = None,
    field: paper_options.Field = None,
    vocabulary: options.Vocabulary = None,
    style: options.Style = None,
    language: options.Language = None,
    other_language: options.OtherLanguage = None,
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

    source = options.open_source(
        case := options.Case.of(locals()), to_read_back=bool(resume) and has_terminal()
    )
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


def day(
    cause_list: Annotated[
        Path | None, typer.Argument(metavar="FILE", help="A cause list to load: .xlsx or CSV.")
    ] = None,
    add: Annotated[bool, typer.Option("--add", help="FILE is a supplementary list.")] = False,
    date: Annotated[
        datetime | None,
        typer.Option("--date", formats=_DATES, metavar="DD.MM.YYYY", help="Another day than today."),
    ] = None,
    export: Annotated[
        Path | None, typer.Option("--export", help="Write the day to a .pdf, .odt, .docx or .txt file.")
    ] = None,
    each: Annotated[
        bool, typer.Option("--each", help="Export one file for each case, into a folder of that name.")
    ] = False,
    template: Annotated[Path | None, typer.Option("--template", help="Your own .odt or .docx.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace files that exist.")] = False,
    as_json: scoring_options.AsJson = False,
    recording: options.Input = None,
    device: options.Device = None,
    paused: _Paused = False,
    vocabulary: options.Vocabulary = None,
    style: options.Style = None,
    language: options.Language = None,
    other_language: options.OtherLanguage = None,
    model: options.Model = None,
    server: options.Server = None,
) -> None:
    """Load the day's cause list, dictate its cases one after another, or export them."""
    from dictation.day.cause_list import read_cause_list
    from dictation.day.day import Day

    case, today = options.Case.of(locals()), Day.load(date.date() if date else None)
    if (each or template) and not export:
        raise ScribeError("--each and --template go with --export, as in --export orders.pdf --each.")
    if cause_list:
        today.take(read_cause_list(cause_list), supplementary=add)
        today.save()
    if export:
        _export_day(today, export, each=each, force=force, template=template)
    elif as_json:
        print_json(today.cases)
    elif has_terminal():
        _open_day(today, case, paused)
    else:
        for one in today.cases:
            listed = one.listed
            cells = (listed.item, listed.number, listed.parties, listed.stage, one.state)
            typer.echo("\t".join(map(printable, cells)).encode())
        if not today.cases:
            notice(f"There is no cause list for {today.date:%d.%m.%Y}. Load one: scribe-live day FILE")


def _open_day(today: "Day", case: options.Case, paused: bool) -> None:
    from server.client.sitting import Call, Sitting
    from tui.screen.app import Setup
    from tui.screen.day import NEW
    from tui.screen.home import HomeApp
    from tui.screen.run import run_day, run_dictation

    if not (choice := HomeApp(today.date).run()):
        return
    is_reopened = isinstance(choice, str) and choice != NEW
    if is_reopened:  # It is most likely opened to be read, so nothing is recorded into it unasked.
        case = replace(case, resume=str(choice), language=None, server=None)
    setup = Setup(source=options.open_source(case, to_read_back=is_reopened), paused=paused or is_reopened)
    start, model = options.start_message(case, setup.source.sample_rate), options.model_for(case)
    if isinstance(choice, Call):
        run_day(Sitting(today.date, start, remote=bool(case.server)), choice, setup, case.server, model)
    else:
        run_dictation(start, setup, case.server, model)


def _export_day(today: "Day", path: Path, *, each: bool, force: bool, template: Path | None) -> None:
    from dictation.day.export import files_for, warnings_about, write_files
    from dictation.export import Transcript
    from tui.commands.papers import caught_up

    files = files_for(
        today, path, each=each, read=lambda folder: caught_up(folder, lambda: Transcript.of(folder), None)
    )
    write_files(files, each=each, overwrite=force, template=template)
    for line in (f"Written to {path.with_suffix('') if each else path}", *warnings_about(files)):
        notice(line)


def doctor(
    language: options.Language = None,
    other_language: options.OtherLanguage = None,
    model: options.Model = None,
    device: options.Device = None,
    recording: options.Input = None,
    script: options.Script = None,
    domain: options.Domains = None,
    typing_speed: scoring_options.TypingSpeed = None,
    costs: scoring_options.Costs = None,
    as_json: scoring_options.AsJson = False,
) -> None:
    """Check the microphone, the models and this computer's speed, and say how to mend each fault."""
    case = options.Case.of(locals())

    from rich.console import Console

    from tui.doctor.checkup import Checkup

    console = Console(quiet=True) if as_json else stdout_console()
    checkup = Checkup(case, console, asks=has_terminal() and not as_json)
    checkup.run()
    failed = checkup.report.names("failed")
    if as_json:
        findings = list(checkup.report.findings.values())
        print_json(
            {"ok": not failed, "language": checkup.language, "model": checkup.model, "findings": findings}
        )
    if failed:
        raise typer.Exit(1)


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
