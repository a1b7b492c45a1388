"""Run one dictation into LibreOffice Writer, and report in the terminal how it ended."""

import asyncio
import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass

import msgspec
from filelock import FileLock, Timeout

from dictation.audio.sources import Source
from scribe_live.errors import ScribeError
from scribe_live.paths import home_folder
from server.client.client import ATTENDED_RETRY_SECONDS, open_dictation
from server.client.downloads import keep_text
from server.libreoffice.launch import connect_to_office
from server.libreoffice.messages import Begin, End, Reply, line
from server.libreoffice.relay import Relay
from server.protocol.messages import Start
from tui.options.dictation import server_at
from tui.output.console import printable
from tui.output.events import PlainPrinter
from tui.toggle import answer_toggles, toggle_socket


@dataclass(frozen=True, kw_only=True)
class Setup:
    begin: Begin
    source: Source | None
    paused: bool = False
    server: str | None = None
    model: str | None = None


def run_in_writer(start: Start, setup: Setup) -> None:
    with _only_instance(), toggle_socket() as toggles, connect_to_office() as connection:
        print(printable(begin(connection, setup.begin)), "Ctrl+C here ends it.", file=sys.stderr, flush=True)
        try:
            with server_at(setup.server, start.language, setup.model) as url:
                asyncio.run(_dictate(url, start, setup, connection.dup(), toggles))
        except ScribeError as error:
            with suppress(OSError):
                connection.send(line(End(str(error))))
            raise


def begin(connection: socket.socket, message: Begin) -> str:
    """Ask Writer to open the document, and return its greeting for the user."""
    connection.sendall(line(message))
    with connection.makefile("rb", buffering=0) as replies:
        received = replies.readline()
    if not received:
        raise ScribeError("LibreOffice closed before dictation began. Try again.")
    if (reply := msgspec.json.decode(received, type=Reply)).type != "begun":
        raise ScribeError(printable(reply.message))
    return reply.message


@contextmanager
def _only_instance() -> Iterator[None]:
    try:
        held = FileLock(home_folder() / "writer.lock").acquire(blocking=False)
    except Timeout:
        raise ScribeError(
            "`scribe-live writer` is running already. Use its shortcut in Writer, or end it with Ctrl+C."
        ) from None
    with held:
        yield


async def _dictate(
    url: str, start: Start, setup: Setup, connection: socket.socket, toggles: socket.socket
) -> None:
    async with open_dictation(url, start, ATTENDED_RETRY_SECONDS) as client:
        streams = await asyncio.open_unix_connection(sock=connection)
        relay = Relay(client, streams, setup.source, PlainPrinter())
        relay.set_paused(setup.paused)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, relay.interrupt)
        answering = asyncio.create_task(answer_toggles(toggles, relay.toggle))
        with closing(streams[1]):
            await relay.run()
        answering.cancel()
    remarks = [relay.failure or client.rescued]
    if setup.source and relay.text and not relay.is_written:
        remarks += [
            f"Writer may lack the last words. The whole text is in {keep_text(client.ready, relay.text)}"
        ]
    remark = printable(" ".join(remarks).strip())
    if relay.failure:
        raise ScribeError(remark)
    if remark:
        print(remark, file=sys.stderr)
