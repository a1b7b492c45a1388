"""`scribe-live delete`."""

import sys
from typing import Annotated

import typer

from tui import options


def delete(
    dictation: options.Stored,
    audio: Annotated[bool, typer.Option("--audio", help="Drop only the audio. The text stays.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Delete a stored dictation, or its audio. It cannot be undone."""
    from dictation.record.store import Store
    from scribe_live.errors import ScribeError

    store = Store()
    folder = store.folder(dictation)
    what = f"the audio of dictation {folder.id}" if audio else f"dictation {folder.id}"
    if not yes and not sys.stdin.isatty():
        raise ScribeError(f"Deleting {what} cannot be undone. Add --yes to do it.")
    if not yes:
        typer.confirm(f"Delete {what} for good?", abort=True)
    if audio:
        store.drop_audio(dictation)
    else:
        store.delete(dictation)
