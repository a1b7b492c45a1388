"""Listen on a port, in the foreground or beside the operator's screen."""

import asyncio
import errno
import socket
import ssl
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from uvicorn.protocols.http.h11_impl import H11Protocol

from scribe_live.errors import ScribeError
from server.core.limits import MOST_MESSAGE_BYTES

_DEAD_SECONDS = 60
FIRST_REQUEST_SECONDS = 10


def bind(host: str, port: int) -> socket.socket:
    """Take the port. That is done before the models load, so that a clash is reported at once."""
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise ScribeError(
                f"Port {port} is in use. Stop the program that has it, or choose another with --port."
            ) from None
        raise ScribeError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Check --host and --port."
        ) from None
    if hasattr(socket, "TCP_USER_TIMEOUT"):  # Or a client that lost power would hold its dictation for long.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, _DEAD_SECONDS * 1000)
    return listener


def url_of(listener: socket.socket, scheme: str = "ws") -> str:
    host, port = listener.getsockname()[:2]
    return f"{scheme}://[{host}]:{port}" if ":" in host else f"{scheme}://{host}:{port}"


def tls_context(certificate: Path, key: Path | None) -> ssl.SSLContext:
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(certificate, key, password="")
    except OSError as error:
        raise ScribeError(
            f"The certificate {certificate} or its key cannot be used ({error.strerror}). "
            "Give --tls-cert and --tls-key as PEM files that belong together, with no passphrase."
        ) from None
    return context


class _Http(H11Protocol):
    """Closes a connection that sends no request, so that idle ones cannot use up the open files."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.loop.call_later(FIRST_REQUEST_SECONDS, lambda: self.scope or transport.close())


class _Server(uvicorn.Server):
    resumes = True

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        # Uploads, exports and openings share these threads, and must not wait for each other.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(64, "request"))
        services = self.config.app.state.services  # type: ignore[union-attr]
        for resume in services.resumers if self.resumes else ():
            services.spawn(resume())
        await super().startup(sockets)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Finish the work under way first. The port stays open, so that a new client is told why not."""
        await self.config.app.state.services.drain()  # type: ignore[union-attr]
        await super().shutdown(sockets)


def server_for(app: Starlette, tls: ssl.SSLContext | None = None) -> _Server:
    config = uvicorn.Config(
        app,
        http=_Http,
        ws="websockets-sansio",
        ws_max_size=MOST_MESSAGE_BYTES,
        ws_per_message_deflate=False,
        # The answer to a ping waits behind audio, and a full backlog leaves audio unread for a while.
        ws_ping_timeout=None,
        lifespan="off",
        log_config=None,
        log_level="warning",  # Below that, addresses are logged, and a query may hold a token.
        access_log=False,
        proxy_headers=False,
        timeout_graceful_shutdown=1,
    )
    config.load()
    config.ssl = tls
    return _Server(config)


@contextmanager
def in_background(app: Starlette, tls: ssl.SSLContext | None = None, resumes: bool = False) -> Iterator[str]:
    """Serve on a free loopback port for the length of the block, and give the address.

    The server behind one operator's screen leaves stored jobs to `serve`, unless it `resumes` them.
    """
    server = server_for(app, tls)
    server.resumes = resumes
    with bind("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), name="server", daemon=True)
        thread.start()
        waits = True
        try:
            yield url_of(listener, "wss" if tls else "ws")
        except KeyboardInterrupt:
            waits = False  # Ctrl-C does not wait for the recogniser. The journal has the audio.
            raise
        finally:
            if waits:
                server.should_exit = True
                thread.join()
