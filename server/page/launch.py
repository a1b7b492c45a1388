"""Open the page in the user's browser, signed in, with no secret on any command line."""

import html
import http.client
import json
import ssl
import sys
import threading
import time
import webbrowser
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any
from urllib.parse import urlencode

from scribe_live.errors import ScribeError

_POLL_SECONDS = 0.3
_FORWARD = '<!doctype html><meta http-equiv="refresh" content="0;url={}">'


def open_page(server: str, token: str, language: str | None = None) -> bool:
    """Waits for a browser to use the address, and tells whether one did in time."""
    origin = _origin_of(server)
    issued = _ask(origin, token, "POST", "/v1/tickets")
    deadline: float = time.monotonic() + issued["seconds"] - 1
    query = {"ticket": issued["ticket"]} | ({"language": language} if language else {})
    address = f"{origin}/?{urlencode(query)}"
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
        while _ask(origin, token, "GET", f"/v1/tickets/{issued['ticket']}")["unused"]:
            time.sleep(_POLL_SECONDS)
    return time.monotonic() < deadline


def _origin_of(server: str) -> str:
    scheme, _, rest = server.lower().rpartition("://")
    return f"{'https' if scheme in ('wss', 'https') else 'http'}://{rest.partition('/')[0]}"


def _ask(origin: str, token: str, method: str, path: str) -> Any:
    """It uses no proxy and follows no redirect, so the token goes nowhere else."""
    scheme, _, host = origin.partition("://")
    kind = http.client.HTTPSConnection if scheme == "https" else http.client.HTTPConnection
    try:
        with closing(kind(host, timeout=30)) as connection:
            body = token.encode() if method == "POST" else None
            connection.request(method, path, body, {"Authorization": f"Bearer {token}"})
            response = connection.getresponse()
            answer = response.read().decode(errors="replace")
        if response.status != 200:
            raise ScribeError(f"{origin} refused ({response.status}). {answer[:200]}")
        return json.loads(answer)
    except ssl.SSLCertVerificationError as error:
        raise ScribeError(
            f"The certificate of {origin} is not trusted ({error.verify_message}). Set SSL_CERT_FILE to that "
            f"of its authority, or open {origin} in a browser that trusts it and give the token there."
        ) from None
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise ScribeError(
            f"No scribe-live server answers at {origin} ({error}). Check the address, and that it runs."
        ) from None
