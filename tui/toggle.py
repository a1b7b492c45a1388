"""How `scribe-live toggle` reaches a screen or Writer: a Unix socket that only its owner can open."""

import asyncio
import os
import socket
from collections.abc import Callable, Iterator
from contextlib import chdir, closing, contextmanager, suppress
from pathlib import Path

from scribe_live.errors import ScribeError
from scribe_live.paths import home_folder

_REQUEST = b"toggle\n"
_ANSWER_SECONDS = 10


def _folder() -> Path:
    folder = home_folder().resolve() / "screens"
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder


@contextmanager
def toggle_socket() -> Iterator[socket.socket]:
    """Bind this process's socket. Call it before any thread starts, since it changes folder briefly."""
    path = _folder() / f"{os.getpid()}.sock"
    with socket.socket(socket.AF_UNIX) as listener:
        path.unlink(missing_ok=True)
        with chdir(path.parent):  # A socket's address holds only about 100 bytes.
            listener.bind(path.name)
        path.chmod(0o600)
        try:
            yield listener
        finally:
            path.unlink(missing_ok=True)


async def answer_toggles(listener: socket.socket, toggle: Callable[[], str]) -> None:
    """Call `toggle` for each request, and reply with the state that it returns. Runs until cancelled."""

    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(ConnectionError):
            if await reader.read(len(_REQUEST)) == _REQUEST:
                writer.write(toggle().encode())

    with closing(await asyncio.start_unix_server(answer, sock=listener)):
        await asyncio.Future()


def toggle_screen() -> str:
    """Pause or resume the screen that was opened last, and return what it says."""
    folder = _folder()
    for path in sorted(folder.glob("*.sock"), key=lambda each: -each.stat().st_mtime_ns):
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(_ANSWER_SECONDS)
            try:
                with chdir(folder):
                    connection.connect(path.name)
                connection.sendall(_REQUEST)
                return connection.recv(4096).decode()
            except (ConnectionError, FileNotFoundError):
                continue  # That screen is still starting, or it was killed.
            except TimeoutError:
                raise ScribeError("The screen does not answer. Pause it in its own window.") from None
    raise ScribeError("No dictation screen is open. Start one with `scribe-live dictate`.")
