"""`scribe-live writer`."""

from pathlib import Path
from typing import Annotated

import typer

from tui.options import dictation as options
from tui.options import scoring as scoring_options


def writer(
    document: Annotated[
        Path | None, typer.Argument(help="By default the document in front, or else a new one.")
    ] = None,
    recording: Annotated[Path | None, typer.Option("--input", help="A recording to dictate from.")] = None,
    device: Annotated[str | None, typer.Option("--device", help="One of `scribe-live devices`.")] = None,
    paused: Annotated[bool, typer.Option("--paused", help="Wait for the shortcut before starting.")] = False,
    key: Annotated[
        str | None, typer.Option("--key", help="The shortcut that starts and pauses. By default F8.")
    ] = None,
    follow: Annotated[
        str | None, typer.Option("--follow", help="The id of a dictation on --server, to mirror in Writer.")
    ] = None,
    server: options.Server = None,
    language: options.Language = None,
    other_language: options.OtherLanguage = None,
    model: options.Model = None,
    mode: options.Mode = None,
    vocabulary: options.Vocabulary = None,
    style: options.Style = None,
    resume: options.Resume = None,
    name: options.Name = None,
    heading: options.Heading = None,
    script: options.Script = None,
    domain: options.Domains = None,
    costs: scoring_options.Costs = None,
    typing_speed: scoring_options.TypingSpeed = None,
) -> None:
    """Dictate at the cursor in LibreOffice Writer."""
    from scribe_live.errors import ScribeError
    from server.libreoffice.launch import key_named
    from server.libreoffice.messages import Begin
    from server.protocol.messages import Start
    from tui.libreoffice import Setup, run_in_writer

    if document and not document.is_file():
        raise ScribeError(f"There is no document {document}. Check its name, or leave it out for a new one.")
    url = document.resolve().as_uri() if document else None
    begin = Begin(url, key_named(key) if key else None, follows=bool(follow))
    case = options.Case.of(locals())
    if follow:
        if not server:
            raise ScribeError("--follow needs --server: the address at which that dictation runs.")
        if case != options.Case(server=server):
            raise ScribeError(
                "With --follow, whoever dictates sets the options. Give only --server, --key and --paused."
            )
        source, start = None, Start(follow=follow)
    else:
        source = options.open_source(case)
        start = options.start_message(case, source.sample_rate)
    setup = Setup(begin=begin, source=source, paused=paused, server=server, model=options.model_for(case))
    run_in_writer(start, setup)
