"""`scribe-live transcribe`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tui.options import dictation as options
from tui.options import scoring as scoring_options

if TYPE_CHECKING:
    from dictation.protocol.events import Event
    from dictation.session.channels import Channel
    from server.protocol.messages import Start


def transcribe(
    audio: Annotated[Path, typer.Argument(help="Any audio or video file.")],
    realtime: Annotated[bool, typer.Option("--realtime", help="Dictate it, at the pace of speech.")] = False,
    script: options.Script = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print each event as a line of JSON.")] = False,
    language: options.Language = None,
    model: options.Model = None,
    mode: options.Mode = None,
    domain: options.Domains = None,
    server: options.Server = None,
    beam: Annotated[int, typer.Option(min=1, max=10, help="The beam's width, without --realtime.")] = 1,
    channel: Annotated[
        str | None,
        typer.Option(metavar="N|each", help="Take one channel, or label each. Usually they are mixed."),
    ] = None,
    commands: Annotated[
        bool, typer.Option("--commands", help='Let "scratch that" and "undo that" delete words.')
    ] = False,
    vocabulary: options.Vocabulary = None,
    style: options.Style = None,
    resume: options.Resume = None,
    name: options.Name = None,
    heading: options.Heading = None,
    typing_speed: scoring_options.TypingSpeed = None,
    costs: scoring_options.Costs = None,
) -> None:
    """Turn a recording into text."""
    from msgspec.structs import replace

    from dictation.audio.sources import Playback
    from dictation.session.channels import channel_named
    from scribe_live.errors import ScribeError
    from tui.output.console import print_json
    from tui.output.events import PlainPrinter, stream

    if server and not realtime:
        raise ScribeError(
            "This command sends a server live dictation only. Add --realtime, or leave out --server."
        )
    if (resume or name or heading) and not realtime:
        raise ScribeError("Only a dictation is stored, named or resumed. Add --realtime.")
    if (wanted := channel_named(channel)) == "each" and (realtime or script):
        raise ScribeError("--channel each goes with neither --realtime nor --script. Choose one channel.")
    source = Playback(audio, channel=None if wanted == "each" else wanted)
    case = options.Case.of(locals())
    start = options.start_message(case, source.sample_rate)
    show = print_json if as_json else PlainPrinter()
    if realtime:
        if not server:  # No key can switch the language, so no second model is loaded.
            start = replace(start, other_language=start.language)
        with options.server_at(server, start.language, options.model_for(case)) as url:
            stream(url, start, source, _telling_of_silence(show))
    else:
        _at_full_speed(audio, wanted, start, model, show, beam=beam, commands=commands)


def _telling_of_silence(show: Callable[["Event"], None]) -> Callable[["Event"], None]:
    from dictation.protocol.events import Done, Notice
    from dictation.session.offline import NO_SPEECH

    def tell(event: "Event") -> None:
        if isinstance(event, Done) and not event.text:
            show(Notice(NO_SPEECH))
        show(event)

    return tell


def _at_full_speed(
    audio: Path,
    channel: "Channel",
    start: "Start",
    model: str | None,
    show: Callable[["Event"], None],
    *,
    beam: int,
    commands: bool,
) -> None:
    import msgspec
    from rich.console import Console
    from rich.progress import Progress

    from dictation.protocol.events import Done, Notice
    from dictation.recognition.batch import Decoder
    from dictation.session.channels import transcribe_each
    from dictation.session.durable import load_calibration
    from dictation.session.offline import TranscribeOptions, transcribe_file
    from dictation.settings import chosen
    from models.audio import channels_in, seconds_in, stream_audio
    from models.lineup import choose_model, for_recordings

    language, model = chosen(start.language, model)
    case = msgspec.structs.replace(start.case_options(), calibration=load_calibration())
    task = TranscribeOptions(
        language=language,
        mode=start.mode or "transcribe",
        style=start.style or "",
        case=case,
        beam=beam,
        commands=commands,
    )
    decoder = Decoder.of(for_recordings(choose_model(language, model)))
    console = Console(stderr=True)
    progress = Progress(
        console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal
    )

    def emit(event: "Event") -> None:
        if isinstance(event, Done):
            progress.stop()  # The text must not be printed into the bar.
            for message in dict.fromkeys(notices):
                show(Notice(message))
        show(event)

    def reach(seconds: float) -> None:
        progress.update(bar, completed=seconds)

    notices: list[str] = []
    bar = progress.add_task("Transcribing", total=seconds_in(audio))
    with progress:
        if channel == "each":
            numbers = range(1, channels_in(audio) + 1)
            transcribe_each(
                (stream_audio(audio, channel=n, notify=notices.append) for n in numbers),
                decoder,
                task,
                emit,
                reach,
            )
        else:
            transcribe_file(
                stream_audio(audio, channel=channel, notify=notices.append), decoder, task, emit, reach
            )
