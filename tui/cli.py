"""The `scribe-live` command."""

import sys

import typer

from scribe_live.errors import ScribeError
from tui.commands.evaluate import evaluate
from tui.commands.format import format_lines
from tui.commands.score import score

app = typer.Typer(
    help="Offline live dictation for courts.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(score)
app.command()(evaluate)
app.command("format")(format_lines)


def main() -> None:
    try:
        app()
    except ScribeError as error:
        print(f"scribe-live: {error}", file=sys.stderr)
        sys.exit(1)
