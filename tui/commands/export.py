"""`scribe-live export`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from tui import options

log = logging.getLogger(__name__)


def export(
    dictation: options.Stored,
    file: Annotated[Path, typer.Argument(help="Ends in .odt, .docx, .txt, .json, .srt or .vtt.")],
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
    heading: options.Heading = None,
    model: options.Model = None,
) -> None:
    """Write a stored dictation to a file. Audio that a crash left untranscribed is transcribed first."""
    from dictation.export import Paper, check_target, write_export
    from dictation.record.journal import BusyError
    from dictation.record.store import Store

    folder = Store().folder(dictation)
    check_target(file, overwrite=force)
    if folder.audio_length() > folder.heard_to():
        from dictation.recovery import catch_up

        try:
            catch_up(folder, model)
        except BusyError:
            log.warning("This dictation is still going on. The file has only the words that are final now.")
    write_export(Paper.of(folder, "\n".join(heading or ())), file, overwrite=force)
    log.info("Written to %s", file)
