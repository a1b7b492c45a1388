"""Who may connect: the holder of a token, and no web page or host name that the user has not named."""

import ipaddress
import logging
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection

from scribe_live.errors import ScribeError
from server.auth.tokens import holder
from server.core.limits import Refusal

log = logging.getLogger(__name__)

_SCHEMES = ("token", "bearer")


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    return False


def owner_of(connection: HTTPConnection) -> str:
    """The name of the request's token. A request reaches only what was stored under that name."""
    return str(connection.scope["owner"])


def subprotocol_of(connection: HTTPConnection) -> str | None:
    """The subprotocol to accept. A browser can set no header, so it offers a scheme and the token there."""
    return next((each for each in connection.scope.get("subprotocols", ()) if each.lower() in _SCHEMES), None)


@dataclass(frozen=True)
class Access:
    token: str = field(repr=False)
    origins: Collection[str] = ()
    hosts: Collection[str] = ()

    def check_host_and_origin(self, connection: HTTPConnection) -> None:
        host = connection.headers.get("host", "").lower()
        # A foreign page can point its own name at 127.0.0.1, and would then count as the same origin.
        if is_loopback(connection.scope["server"][0]) and not self._is_ours(host):
            raise Refusal(403, "The server does not go by that name. Start it with --allow-host to let it.")
        # A browser always says which page is asking. Other programs send no origin.
        origin = connection.headers.get("origin")
        if origin is not None and origin not in (*self.origins, f"http://{host}", f"https://{host}"):
            raise Refusal(
                403, "This web page may not use the server. Start the server with --allow-origin to let it."
            )

    def owner(self, connection: HTTPConnection) -> str:
        offered = _token_in(connection)
        try:
            name = holder(offered, self.token) if offered else None
        except ScribeError as error:  # It names a path, and this client is still a stranger.
            log.error("%s", error)
            raise Refusal(500, "The server cannot check tokens. Its log says why.") from None
        if name is None:
            raise Refusal(
                401, "The token is missing, wrong or revoked. Set SCRIBE_LIVE_TOKEN to the server's token."
            )
        return name

    def _is_ours(self, host: str) -> bool:
        with suppress(ValueError):
            name = urlsplit(f"//{host}").hostname or ""
            return is_loopback(name) or name == "0.0.0.0" or name in map(str.lower, self.hosts)
        return False


def _token_in(connection: HTTPConnection) -> str:
    scheme, _, token = connection.headers.get("authorization", "").partition(" ")
    if scheme.lower() in _SCHEMES:
        return token.strip()
    offered = [each for each in connection.scope.get("subprotocols", ()) if each.lower() not in _SCHEMES]
    return offered[0] if offered and subprotocol_of(connection) else connection.query_params.get("token", "")
