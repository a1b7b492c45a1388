"""Run one dictation: on the screen if there is a terminal, and as printed text if not."""

import asyncio
import io
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from dataclasses import replace

from dictation.document.gaps import gap_warning
from dictation.settings import load_settings
from scribe_live.errors import ScribeError
from server.client.client import ATTENDED_RETRY_SECONDS, open_dictation
from server.client.downloads import keep_text
from server.client.sitting import Call, Sitting
from server.protocol.messages import Start
from tui.options.dictation import server_at
from tui.output.console import has_terminal, printable
from tui.output.events import PlainPrinter, stream, summary
from tui.screen.app import DictationApp, Setup
from tui.screen.keys import Keymap
from tui.toggle import toggle_socket


def run_day(sitting: Sitting, call: Call, setup: Setup, server: str | None, model: str | None) -> None:
    start = sitting.start_for(sitting.day(), call)
    run_dictation(start, replace(setup, sitting=sitting, first_call=call), server, model)


def run_dictation(start: Start, setup: Setup, server: str | None, model: str | None) -> None:
    if not has_terminal():
        if setup.paused:
            raise ScribeError("Only the screen can pause. Run it in a terminal, or leave out --paused.")
        with server_at(server, start.language, model) as url:
            stream(url, start, setup.source, PlainPrinter())
        return
    keys = Keymap(load_settings().keys)
    with toggle_socket() as toggles, server_at(server, start.language, model) as url:
        setup = replace(setup, script=start.script, keys=keys, toggles=toggles)
        app = asyncio.run(_on_screen(url, start, setup, server))
        if app.status.failure:
            raise ScribeError(printable(app.status.failure))
        if app.interrupted:
            raise KeyboardInterrupt
    if app.return_code:
        raise SystemExit(app.return_code)


async def _on_screen(url: str, start: Start, setup: Setup, server: str | None) -> DictationApp:
    async with open_dictation(url, start, ATTENDED_RETRY_SECONDS) as client:
        if setup.sitting and setup.first_call:
            setup.sitting.note_opened(setup.sitting.day(), setup.first_call, client.ready.id)
        app = DictationApp(client, setup)
        try:
            with _stderr_deferred():
                await app.run_async()
        finally:
            _report(app, server)
            if app.calling:
                await app.calling.close()
                print(*map(printable, app.calling.faults), sep="\n", end="\n" * bool(app.calling.faults))
    if client.rescued and not (app.status.failure or app.calling):
        print(printable(client.rescued), flush=True)
    return app


def _report(app: DictationApp, server: str | None) -> None:
    ready, score, text = app.client.ready, app.scoreboard.score, app.buffer.text
    try:  # First, since the terminal may be gone.
        place = f"The text is in {keep_text(ready, text)}"
    except OSError as error:
        place = f"{text}\n\nThat text could not be saved ({error.strerror}). Copy it from here."
    title = "Against the script" if app.teleprompter else "From your corrections"
    lines = [f"{title}:", summary(score)] if score and score.tokens else []
    where = f" --server {server}" if server else ""
    lines += filter(None, [gap_warning(app.buffer.gap_notes)])
    command = f"day --date {app.calling.date:%d.%m.%Y}" if app.calling else f"dictate --resume {ready.id}"
    lines += [place, f"To go on: scribe-live {command}{where}"]
    print(*map(printable, "\n".join(lines).split("\n")), sep="\n", flush=True)


@contextmanager
def _stderr_deferred() -> Iterator[None]:
    """ALSA writes its complaints to standard error, where Textual draws. So draw on standard output.

    Python's own messages are printed afterwards.
    """
    held, original, terminal = io.StringIO(), sys.__stderr__, os.dup(2)
    logger = logging.getLogger()
    handlers, logger.handlers = logger.handlers, [logging.StreamHandler(held)]
    with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), 2)
    sys.__stderr__ = sys.__stdout__  # type: ignore[misc]
    try:
        with redirect_stderr(held):
            yield
    finally:
        sys.__stderr__, logger.handlers = original, handlers  # type: ignore[misc]
        os.dup2(terminal, 2)
        os.close(terminal)
        sys.stderr.write(held.getvalue())
