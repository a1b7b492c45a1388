"""`scribe-live browser`."""

import os
import secrets
import signal
import sys
import threading
from contextlib import suppress

from tui.options import dictation as options


def browser(
    language: options.Language = None, model: options.Model = None, server: options.Server = None
) -> None:
    """Dictate in a web browser, which draws Indic scripts properly."""
    from models.languages import code_of
    from scribe_live.errors import ScribeError
    from server.client.connect import token_for
    from server.page.launch import open_page

    if not server:
        _serve_page(language, model)
        return
    with options.server_at(server, language, model):
        if not open_page(server, token_for(server), language and code_of(language)):
            raise ScribeError("No browser opened the address in time. Run this again for another.")


def _serve_page(language: str | None, model: str | None) -> None:
    from server.app import create_app
    from server.page.launch import open_page
    from server.runner import in_background

    # A tab can outlive the server, and would show a lasting token to whoever takes the port next.
    token = os.environ.get("SCRIBE_LIVE_TOKEN") or secrets.token_urlsafe(32)
    app = create_app(options.load_engines(language, model), token)
    # Ctrl+C is the way out, so the server drains and open pages keep their last words.
    with in_background(app) as own, suppress(KeyboardInterrupt):
        while True:
            open_page(own, token)
            print("Leave this running. Enter opens the page again, and Ctrl+C stops.", file=sys.stderr)
            _wait_for_enter()


def _wait_for_enter() -> None:
    """With no keyboard to read, wait until interrupted."""
    if sys.platform != "win32":
        signal.signal(signal.SIGTTIN, signal.SIG_IGN)  # In the background, reading would freeze the server.
    with suppress(OSError):
        if sys.stdin and sys.stdin.readline():
            return
    threading.Event().wait()
