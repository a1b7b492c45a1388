"""The commands for finished papers: `export`, `lock` and `template`."""

import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scribe_live.errors import ScribeError
from tui.options import dictation as options
from tui.options import papers as paper_options

if TYPE_CHECKING:
    from dictation.export import Transcript
    from dictation.journal.journal import Folder

log = logging.getLogger(__name__)

Force = Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")]


def export(
    dictation: options.Stored,
    file: Annotated[
        Path,
        typer.Argument(
            help="Ends in .odt, .docx, .pdf, .txt, .json, .srt or .vtt. "
            "A folder gets a PDF, and an ending alone that format, named after the case."
        ),
    ],
    template: Annotated[
        Path | None,
        typer.Option("--template", help="Your own .odt or .docx, or deposition, order or judgment."),
    ] = None,
    paper: paper_options.Paper = None,
    field: paper_options.Field = None,
    style: options.Style = None,
    force: Force = False,
    heading: options.Heading = None,
    model: options.Model = None,
) -> None:
    """Write a stored dictation to a file. Audio that a crash left untranscribed is transcribed first."""
    from dictation.export import FORMATS, Transcript, check_target, write_export
    from dictation.export.incomplete import from_plain_copy
    from dictation.export.unchecked import unchecked_in
    from dictation.journal.journal import TEXT
    from dictation.journal.sqlite import DamagedError
    from dictation.journal.store import Store
    from scribe_live import read_text

    folder = Store().folder(dictation)
    if template and str(template).lower() in paper_options.PAPERS:
        paper, template = str(template), None
    ending = ".pdf" if file.is_dir() else file.name.lower() if file.name.lower() in FORMATS else None
    if not ending:
        check_target(file, overwrite=force)
    lines, fields = "\n".join(heading or ()), paper_options.fields_from(paper, field)
    read = partial(Transcript.of, folder, lines, fields, read_text(style) if style else None)
    try:
        transcript = caught_up(folder, read, model)
    except DamagedError:
        if not (folder.path / TEXT).exists() or (ending or file.suffix.lower()) in (".json", ".srt", ".vtt"):
            raise
        log.warning("The journal is damaged, so this is the plain copy of the text. Check that it is whole.")
        transcript = from_plain_copy(folder, lines, fields)
    if ending:
        file = (file if file.is_dir() else file.parent) / f"{transcript.file_stem}{ending}"
    write_export(transcript, file, overwrite=force, template=template)
    log.info("Written to %s", file)
    if unchecked := unchecked_in(transcript):
        log.warning("%s To go through it: scribe-live dictate --resume %s --paused", unchecked, folder.id)


def caught_up(folder: "Folder", read: Callable[[], "Transcript"], model: str | None) -> "Transcript":
    from dictation.export.incomplete import with_rest_as_gap
    from dictation.journal.journal import BusyError

    if folder.audio_length() > folder.transcribed_to():
        from dictation.session.recovery import catch_up

        try:
            catch_up(folder, model)
        except BusyError:
            log.warning("This dictation is still going on. The file has only the words that are final now.")
        except ScribeError as error:
            log.warning("The last audio is not transcribed yet, and a note stands for it. %s", error)
            return with_rest_as_gap(read(), folder)
    return read()


def lock(
    dictation: options.Stored, paper: paper_options.Paper = None, field: paper_options.Field = None
) -> None:
    """Lock a finished paper. Later changes are listed in it as corrections, with their times."""
    from dictation.export.corrections import lock_stored
    from dictation.journal.store import Store
    from dictation.settings import load_settings

    folder = Store().folder(dictation)
    lock_stored(folder, paper_options.fields_from(paper, field), load_settings().fields)
    log.info("Dictation %s is locked.", folder.id)


def template(
    paper: Annotated[str, typer.Argument(help="deposition, order or judgment.")],
    file: Annotated[
        Path | None,
        typer.Argument(help="An .odt or .docx file. By default, the one that every export then uses."),
    ] = None,
    language: options.Language = None,
    force: Force = False,
) -> None:
    """Copy a bundled template, to change it in Writer or Word."""
    from dictation.export import check_target, write_target
    from dictation.export.papers.templates import bundled_copy, templates_folder
    from dictation.settings import chosen

    kind = paper_options.fields_from(paper, None).paper
    if file is None:
        templates_folder().mkdir(exist_ok=True)
        file = templates_folder() / f"{kind}.odt"
    content = bundled_copy(kind, file.suffix.lower(), chosen(language, None)[0])
    check_target(file, overwrite=force)
    write_target(content, file, overwrite=force)
    log.info("Written to %s", file)
