"""Open the page in the user's browser, signed in, with no secret on any command line."""

import html
import json
import sys
import threading
import time
import webbrowser
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from urllib.parse import urlencode

from server.client.connect import http_origin, http_request

_POLL_SECONDS = 0.3
_FORWARD = '<!doctype html><meta http-equiv="refresh" content="0;url={}">'


def open_page(server: str, token: str, language: str | None = None) -> bool:
    """Waits for a browser to use the address, and tells whether one did in time."""
    issued = json.loads(http_request(server, token, "/v1/tickets", token.encode()))
    deadline: float = time.monotonic() + issued["seconds"] - 1
    query = {"ticket": issued["ticket"]} | ({"language": language} if language else {})
    address = f"{http_origin(server)}/?{urlencode(query)}"
    print(
        f"Opening the page. If no browser shows it, paste this address into one. "
        f"It works once, within {issued['seconds'] // 60} minutes.\n\n    {address}\n",
        file=sys.stderr,
    )
    with ExitStack() as stack:
        # Browsers in a snap can read neither hidden folders nor the system's temporary one.
        with suppress(OSError):
            file = stack.enter_context(
                NamedTemporaryFile("w", prefix="scribe-live-", suffix=".html", dir=Path.home())
            )
            file.write(_FORWARD.format(html.escape(address)))
            file.flush()
            # Some browsers' commands return only when their window closes.
            threading.Thread(target=webbrowser.open, args=[Path(file.name).as_uri()], daemon=True).start()
        while json.loads(http_request(server, token, f"/v1/tickets/{issued['ticket']}"))["unused"]:
            time.sleep(_POLL_SECONDS)
    return time.monotonic() < deadline
