"""The `scribe-live` command."""

import logging
import os
import sys

import typer

from scribe_live.errors import ScribeError
from tui.commands.browser import browser
from tui.commands.calibrate import calibrate
from tui.commands.curate import curate
from tui.commands.dictate import demo, devices, dictate, toggle
from tui.commands.evaluate import evaluate
from tui.commands.format import format_lines
from tui.commands.models import models
from tui.commands.records import delete, export, history, list_dictations, rename
from tui.commands.score import score
from tui.commands.serve import serve, token
from tui.commands.train import train
from tui.commands.transcribe import transcribe
from tui.commands.writer import writer
from tui.output.errors import explain

_INTERRUPTED = 130

app = typer.Typer(
    help="Offline live dictation for courts.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(demo)
app.command()(dictate)
app.command()(writer)
app.command()(browser)
app.command()(toggle)
app.command()(transcribe)
app.command("list")(list_dictations)
app.command()(export)
app.command()(history)
app.command()(rename)
app.command()(delete)
app.command()(serve)
app.add_typer(token, name="token")
app.command()(models)
app.command()(devices)
app.command()(score)
app.command()(evaluate)
app.command()(calibrate)
app.command()(curate)
app.command()(train)
app.command("format")(format_lines)


def main() -> None:
    logging.basicConfig(format="%(message)s")
    for package in ("models", "dictation", "server", "tui"):
        logging.getLogger(package).setLevel(logging.INFO)
    try:
        app()
    except (ScribeError, OSError) as error:
        print(f"scribe-live: {explain(error) if isinstance(error, OSError) else error}", file=sys.stderr)
        sys.exit(1)
    except SystemExit as ending:
        if ending.code == _INTERRUPTED:  # Python would first wait for the recogniser to finish its pass.
            sys.stdout.flush()
            os._exit(_INTERRUPTED)
        raise
