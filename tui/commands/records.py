"""The commands for stored dictations: `list`, `history`, `rename` and `delete`."""

import json
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from scribe_live.errors import ScribeError
from tui.options import dictation as options
from tui.options.scoring import AsJson
from tui.output.console import print_json, printable

if TYPE_CHECKING:
    from dictation.journal.store import Summary


def list_dictations(
    search: Annotated[
        str,
        typer.Option("--search", help="Only those with this name, case number or words."),
    ] = "",
    as_json: AsJson = False,
) -> None:
    """List the stored dictations, newest first."""
    from dictation.journal.store import Store

    summaries = Store().summaries(search=search)
    if as_json:
        print_json(summaries)
    elif summaries:
        # Plain lines, since Rich takes seconds to lay out a table of thousands.
        head = f"{'Id':8}  {'Started':16}  Language  Length  {'Audio':13}  Name"
        typer.echo("\n".join([head, *map(_line_for, summaries)]).encode())
    else:
        print("No dictation has all those words." if search else "No dictations are stored yet.")


def _line_for(each: "Summary") -> str:
    audio = "to transcribe" if each.untranscribed_seconds else "kept" if each.has_audio else "none"
    length = "{}:{:02}".format(*divmod(round(each.seconds), 60))
    started = f"{each.created:%d.%m.%Y %H:%M}"
    return f"{each.id}  {started}  {each.language:8}  {length:>6}  {audio:13}  {printable(each.title)}"


def history(dictation: options.Stored, as_json: AsJson = False) -> None:
    """Show what was heard, and each change with its time."""
    from dictation.journal.history import history_of
    from dictation.journal.store import Store

    entries = history_of(Store().folder(dictation))
    if as_json:
        print_json(list(entries))
        return
    for each in entries:
        was, text = (json.dumps(text.strip(" "), ensure_ascii=False) for text in (each.was, each.text))
        change = text if each.kind in ("heard", "gap", "reviewed") else f"{was} → {text}"
        typer.echo(f"{each.time:%d.%m.%Y %H:%M:%S}  {each.kind:8}  {printable(change)}".encode())


def rename(
    dictation: options.Stored,
    name: Annotated[str, typer.Argument(help="What `scribe-live list` is to call it.")],
    heading: options.Heading = None,
) -> None:
    """Name a stored dictation, and set the case heading of its exports."""
    from dictation.journal.store import Store

    if len(name) > 200:
        raise ScribeError("A name may have 200 letters. Put the rest in --heading.")
    Store().rename(dictation, name, "\n".join(heading) if heading else None)


def delete(
    dictation: options.Stored,
    audio: Annotated[bool, typer.Option("--audio", help="Drop only the audio. The text stays.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Delete a stored dictation, or its audio. It cannot be undone."""
    from dictation.journal.store import Store

    store = Store()
    folder = store.folder(dictation)
    what = f"the audio of dictation {folder.id}" if audio else f"dictation {folder.id}"
    if not yes and not sys.stdin.isatty():
        raise ScribeError(f"Deleting {what} cannot be undone. Add --yes to do it.")
    if not yes:
        typer.confirm(f"Delete {what} for good?", abort=True)
    if audio:
        store.drop_audio(folder.id)
    else:
        store.delete(folder.id)
