"""`scribe-live rename`."""

from typing import Annotated

import typer

from tui import options


def rename(
    dictation: options.Stored,
    name: Annotated[str, typer.Argument(help="What `scribe-live list` is to call it.")],
    heading: options.Heading = None,
) -> None:
    """Name a stored dictation, and set the case heading of its exports."""
    from dictation.record.store import Store
    from scribe_live.errors import ScribeError

    if len(name) > 200:
        raise ScribeError("A name may have 200 letters. Put the rest in --heading.")
    Store().rename(dictation, name, "\n".join(heading) if heading else None)
