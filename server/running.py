"""Listen on a port, in the foreground or beside the operator's screen."""

import errno
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from starlette.applications import Starlette

from scribe_live.errors import ScribeError
from server.messages import MOST_MESSAGE_BYTES


def bind(host: str, port: int) -> socket.socket:
    """Take the port. That is done before the models load, so that a clash is reported at once."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise ScribeError(
                f"Port {port} is in use. Stop the program that has it, or choose another with --port."
            ) from None
        raise ScribeError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Check --host and --port."
        ) from None


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"ws://[{host}]:{port}" if ":" in host else f"ws://{host}:{port}"


def server_for(app: Starlette) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        ws="websockets-sansio",
        ws_max_size=MOST_MESSAGE_BYTES,
        ws_per_message_deflate=False,
        # The answer to a ping waits behind audio, and a full backlog leaves audio unread for a while.
        ws_ping_timeout=None,
        lifespan="off",
        log_config=None,
        access_log=False,
        timeout_graceful_shutdown=1,
    )
    return uvicorn.Server(config)


@contextmanager
def in_background(app: Starlette) -> Iterator[str]:
    """Serve on a free loopback port for the length of the block, and give the address."""
    server = server_for(app)
    with bind("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), name="server", daemon=True)
        thread.start()
        waits = True
        try:
            yield url_of(listener)
        except KeyboardInterrupt:
            waits = False  # Ctrl-C does not wait for the recogniser. The journal has the audio.
            raise
        finally:
            if waits:
                server.should_exit = True
                thread.join()
