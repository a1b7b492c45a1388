"""The `scribe-live` command."""

import logging
import os
import sys
from collections.abc import Callable
from importlib import metadata
from typing import Annotated

import typer

from scribe_live.errors import ScribeError
from tui.commands.browser import browser
from tui.commands.calibrate import calibrate
from tui.commands.curate import curate
from tui.commands.dictate import day, demo, devices, dictate, doctor, toggle
from tui.commands.evaluate import evaluate
from tui.commands.format import format_lines
from tui.commands.models import install_models, models, pack_models
from tui.commands.papers import export, lock, template
from tui.commands.records import delete, history, list_dictations, rename
from tui.commands.score import score
from tui.commands.serve import serve, token
from tui.commands.train import train
from tui.commands.transcribe import transcribe
from tui.commands.writer import writer
from tui.output.console import has_terminal
from tui.output.errors import explain
from tui.output.help import Command, Group

_INTERRUPTED = 130  # The exit status after Ctrl+C.
_SERVING = "Serve and set up"
_COMMANDS: dict[str, dict[str, Callable[..., None]]] = {
    "Dictate": {
        "day": day,
        "dictate": dictate,
        "demo": demo,
        "writer": writer,
        "browser": browser,
        "toggle": toggle,
    },
    "Recordings and stored dictations": {
        "transcribe": transcribe,
        "list": list_dictations,
        "export": export,
        "lock": lock,
        "template": template,
        "history": history,
        "rename": rename,
        "delete": delete,
    },
    _SERVING: {
        "doctor": doctor,
        "serve": serve,
        "models": models,
        "pack-models": pack_models,
        "install-models": install_models,
        "devices": devices,
        "format": format_lines,
    },
    "Measure accuracy": {"score": score, "evaluate": evaluate, "calibrate": calibrate},
    "Train a model": {"curate": curate, "train": train},
}
"""The commands by name, under the headings of `--help` and in its order."""
_EXAMPLES = {
    "day": "cause-list.xlsx",
    "list": '--search "Sreelatha 199/2000"',
    "dictate": '--language ml --name "PW1, chief examination"',
    "writer": "order.odt --language hi",
    "browser": "--language kn",
    "transcribe": "hearing.mp3 --vocabulary names.txt",
    "export": "last deposition.pdf --template deposition",
    "doctor": "--language hi",
    "serve": "--port 8765 --language hi",
    "models": "--language ml",
    "pack-models": "models.zip --language en --language ml",
    "score": "correct.txt recognised.txt",
    "evaluate": "set.csv --html report.html",
    "curate": "manifest.jsonl --out data",
    "train": "data --out my-model",
}

app = typer.Typer(
    cls=Group,
    epilog="To see it work with no microphone, run: scribe-live demo",
    add_completion=False,
    pretty_exceptions_enable=False,
)
for heading, commands in _COMMANDS.items():
    for name, command in commands.items():
        example = f"Example: scribe-live {name} {_EXAMPLES[name]}" if name in _EXAMPLES else None
        app.command(name, cls=Command, rich_help_panel=heading, epilog=example)(command)
app.add_typer(token, name="token", rich_help_panel=_SERVING)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"scribe-live {metadata.version('scribe-live')}")
        raise typer.Exit


@app.callback(invoke_without_command=True)
def _options(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Offline live dictation for courts. With no command, it opens on today's list and recent dictations."""
    if context.invoked_subcommand:
        return
    if has_terminal():
        day()
    else:
        typer.echo(context.get_help())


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
        if ending.code == _INTERRUPTED:  # Python would first wait for the recogniser to finish decoding.
            sys.stdout.flush()
            os._exit(_INTERRUPTED)
        raise
