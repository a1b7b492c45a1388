"""Who may connect: the holder of the token, and no web page that the user has not named."""

import os
import secrets
from collections.abc import Collection

from filelock import FileLock
from starlette.datastructures import Headers

from dictation.settings import home_folder


def local_token() -> str:
    """`SCRIBE_LIVE_TOKEN`, or else the token in the home folder, which is made on first use."""
    if token := os.environ.get("SCRIBE_LIVE_TOKEN"):
        return token
    path = home_folder() / "token"
    with FileLock(path.with_suffix(".lock")):
        path.touch(0o600)
        path.chmod(0o600)
        if not path.read_text().strip():
            path.write_text(secrets.token_urlsafe(32))
        return path.read_text().strip()


def refusal(headers: Headers, token: str, origins: Collection[str]) -> tuple[int, str] | None:
    """The status and the reason, if this request is not to be served."""
    # A browser always says which page is asking. Other programs send no origin.
    if "origin" in headers and headers["origin"] not in origins:
        return 403, "This web page may not use the server. Start the server with --allow-origin to let it."
    scheme, _, offered = headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not secrets.compare_digest(offered.encode(), token.encode()):
        return 401, "The token is missing or wrong. Set SCRIBE_LIVE_TOKEN to the server's token."
    return None
