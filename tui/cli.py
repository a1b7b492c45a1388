"""The `scribe-live` command."""

import sys

import typer

from scribe_live.errors import ScribeError

app = typer.Typer(
    help="Offline live dictation for courts.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def main() -> None:
    try:
        app()
    except ScribeError as error:
        print(f"scribe-live: {error}", file=sys.stderr)
        sys.exit(1)
