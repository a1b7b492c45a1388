"""`scribe-live history`."""

import json

import typer

from tui import options
from tui.scoring_options import AsJson, print_json


def history(dictation: options.Stored, as_json: AsJson = False) -> None:
    """Show what was heard, and each change with its time."""
    from dictation.record.history import history_of
    from dictation.record.store import Store

    happenings = history_of(Store().folder(dictation))
    if as_json:
        print_json(list(happenings))
        return
    for each in happenings:
        was, text = (json.dumps(text.strip(" "), ensure_ascii=False) for text in (each.was, each.text))
        change = text if each.kind in ("heard", "reviewed") else f"{was} → {text}"
        typer.echo(f"{each.time:%d.%m.%Y %H:%M:%S}  {each.kind:8}  {change}".encode())
