"""Reach the server that the user named, and show the token to no one else."""

import http.client
import os
import ssl
from contextlib import closing
from pathlib import Path
from urllib.parse import SplitResult, urlsplit

from websockets import InvalidStatus, InvalidURI, WebSocketException
from websockets.asyncio.client import ClientConnection, connect

from scribe_live.errors import ScribeError
from server.auth.access import is_loopback
from server.auth.tokens import local_token
from server.protocol.messages import PATH

_LISTENING = "0A"  # A socket's state, as /proc/net/tcp writes it.
_IN_CLEAR = (
    "For a server with --no-tls, on a network that is already encrypted, begin the address with ws://."
)


class Unreachable(ScribeError):
    """Another try may succeed."""


class _NoRedirects(connect):
    def process_redirect(self, exc: Exception) -> Exception | str:
        return exc  # Audio goes to the server that the user named, and nowhere else.


async def open_socket(url: str) -> ClientConnection:
    try:
        parts = _parts_of(url)
        address = parts._replace(
            scheme=parts.scheme.replace("http", "ws"), path=parts.path.rstrip("/") or PATH
        )
        return await _NoRedirects(
            address.geturl(),
            additional_headers={"Authorization": f"Bearer {token_for(url)}"},
            proxy=None,
            compression=None,
            max_size=None,
            ping_interval=None,
            close_timeout=1,
        )
    except InvalidStatus as error:
        raise _refused(url, error.response.status_code, bytes(error.response.body)) from None
    except (OSError, ValueError, WebSocketException) as error:
        raise _explained(url, error) from None


def http_origin(url: str) -> str:
    parts = _parts_of(url.lower())
    return f"{'https' if parts.scheme in ('wss', 'https') else 'http'}://{parts.netloc}"


def http_request(url: str, token: str, path: str, body: bytes | None = None) -> bytes:
    """GET `path`, or POST `body` to it. No proxy or redirect is followed, so the token goes nowhere else."""
    try:
        scheme, _, host = http_origin(url).partition("://")
        kind = http.client.HTTPSConnection if scheme == "https" else http.client.HTTPConnection
        with closing(kind(host, timeout=30)) as connection:
            method = "GET" if body is None else "POST"
            connection.request(method, path, body, {"Authorization": f"Bearer {token}"})
            response = connection.getresponse()
            content = response.read()
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise _explained(url, error) from None
    if response.status != 200:
        raise _refused(url, response.status, content)
    return content


def _refused(url: str, status: int, body: bytes) -> ScribeError:
    kind = Unreachable if status in (502, 503, 504) else ScribeError
    return kind(f"{url} refused the connection ({status}). {body.decode(errors='replace')[:200]}")


def _explained(url: str, error: Exception) -> ScribeError:
    if isinstance(error, ssl.SSLCertVerificationError):
        return ScribeError(
            f"The certificate of {url} is not trusted ({error.verify_message}). Check the address, "
            "or set SSL_CERT_FILE to the certificate of the authority that signed it."
        )
    if isinstance(error, ssl.SSLError) and error.reason in ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE"):
        return ScribeError(f"The server at {url} does not encrypt, so nothing was sent to it. {_IN_CLEAR}")
    kind = ScribeError if isinstance(error, ValueError | InvalidURI) else Unreachable
    return kind(
        f"No server answers at {url} ({error}). Check the address, and that `scribe-live serve` runs there."
    )


def token_for(url: str) -> str:
    """This machine's own token is never shown to another machine, or to another account's program."""
    if token := os.environ.get("SCRIBE_LIVE_TOKEN"):
        return token
    parts = _parts_of(url)
    if not is_loopback(parts.hostname or ""):
        raise ScribeError(f"The server at {parts.hostname} needs its token. Set SCRIBE_LIVE_TOKEN to it.")
    port = parts.port or (443 if parts.scheme in ("wss", "https") else 80)
    if any(account not in (0, os.geteuid()) for account in _accounts_listening_on(port)):
        raise ScribeError(
            f"Port {port} is held by another account on this machine, so nothing was sent to it. "
            "If that is the court's server, set SCRIBE_LIVE_TOKEN to a token that it issued."
        )
    return local_token()


def _parts_of(url: str) -> SplitResult:
    """Beyond this machine, the token and the audio go unencrypted only if the user wrote ws://."""
    parts = urlsplit(url if "://" in url else f"//{url}")
    is_local = is_loopback(parts.hostname or "")
    if parts.scheme == "http" and not is_local:
        raise ScribeError(f"{url} would send the token unencrypted. Write wss://{parts.netloc}. {_IN_CLEAR}")
    return parts._replace(scheme=parts.scheme or ("ws" if is_local else "wss"))


def _accounts_listening_on(port: int) -> list[int]:
    """Only Linux tells an ordinary user this."""
    tables = (path.read_text().splitlines()[1:] for path in Path("/proc/net").glob("tcp*"))
    rows = (line.split() for table in tables for line in table)
    return [int(row[7]) for row in rows if row[1].endswith(f":{port:04X}") and row[3] == _LISTENING]
