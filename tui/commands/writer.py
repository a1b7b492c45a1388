"""`scribe-live writer`."""

import asyncio
import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import msgspec
import typer
from filelock import FileLock, Timeout

from dictation.audio.sources import Source
from scribe_live.errors import ScribeError
from scribe_live.paths import home_folder
from server.client.client import open_dictation
from server.client.downloads import keep_text
from server.libreoffice.launch import joined_office
from server.libreoffice.messages import Begin, End, Reply, line
from server.libreoffice.relay import Relay
from server.protocol.messages import Start
from tui.options import dictation as options
from tui.options import scoring as scoring_options
from tui.options.dictation import server_at
from tui.output.alignment import printable
from tui.output.events import PlainPrinter
from tui.toggle import REQUEST, remote_socket


def writer(
    document: Annotated[
        Path | None, typer.Argument(help="By default the document in front, or else a new one.")
    ] = None,
    recording: Annotated[Path | None, typer.Option("--input", help="A recording to dictate from.")] = None,
    device: Annotated[str | None, typer.Option("--device", help="One of `scribe-live devices`.")] = None,
    paused: Annotated[bool, typer.Option("--paused", help="Wait for the shortcut before starting.")] = False,
    key: Annotated[
        str | None, typer.Option("--key", help="The shortcut that starts and pauses. By default F8.")
    ] = None,
    follow: Annotated[
        str | None, typer.Option("--follow", help="The id of a dictation on --server, to mirror in Writer.")
    ] = None,
    server: options.Server = None,
    language: options.Language = None,
    model: options.Model = None,
    mode: options.Mode = None,
    vocabulary: options.Vocabulary = None,
    style: options.Style = None,
    resume: options.Resume = None,
    name: options.Name = None,
    heading: options.Heading = None,
    script: options.Script = None,
    domain: options.Domains = None,
    costs: scoring_options.Costs = None,
    typing_speed: scoring_options.TypingSpeed = None,
) -> None:
    """Dictate at the cursor in LibreOffice Writer."""
    from dictation.audio.microphone import Microphone
    from dictation.audio.sources import Playback
    from dictation.settings import load_settings
    from scribe_live.errors import ScribeError
    from server.libreoffice.launch import key_named
    from server.libreoffice.messages import Begin
    from server.protocol.messages import Start

    if document and not document.is_file():
        raise ScribeError(f"There is no document {document}. Check its name, or leave it out for a new one.")
    url = document.resolve().as_uri() if document else None
    begin = Begin(url, key_named(key) if key else None, follows=bool(follow))
    case = options.Case(
        model=model,
        server=server,
        mode=mode,
        vocabulary=vocabulary,
        style=style,
        resume=resume,
        name=name,
        heading=heading,
        typing_speed=typing_speed,
        costs=costs,
    )
    if follow:
        if not server:
            raise ScribeError("--follow needs --server: the address at which that dictation runs.")
        if case != options.Case(server=server) or any((recording, device, language, script, domain)):
            raise ScribeError(
                "With --follow, whoever dictates sets the options. Give only --server, --key and --paused."
            )
        source, start = None, Start(follow=follow)
    elif recording and device:
        raise ScribeError("Give --input or --device, not both.")
    else:
        source = Playback(recording) if recording else Microphone(device or load_settings().device)
        start = options.start_message(language, script, domain, source.sample_rate, case)
    setup = Setup(begin=begin, source=source, paused=paused, server=server, model=options.model_for(case))
    run_in_writer(start, setup)


_PATIENCE_SECONDS = 600


@dataclass(frozen=True, kw_only=True)
class Setup:
    begin: Begin
    source: Source | None
    paused: bool = False
    server: str | None = None
    model: str | None = None


def run_in_writer(start: Start, setup: Setup) -> None:
    with _alone(), remote_socket() as remote, joined_office() as link:
        print(printable(begin(link, setup.begin)), "Ctrl+C here ends it.", file=sys.stderr, flush=True)
        try:
            with server_at(setup.server, start.language, setup.model) as url:
                asyncio.run(_dictate(url, start, setup, link.dup(), remote))
        except ScribeError as error:
            with suppress(OSError):
                link.send(line(End(str(error))))
            raise


def begin(link: socket.socket, message: Begin) -> str:
    """Returns what the user should be told."""
    link.sendall(line(message))
    with link.makefile("rb", buffering=0) as replies:
        said = replies.readline()
    if not said:
        raise ScribeError("LibreOffice closed before dictation began. Try again.")
    if (reply := msgspec.json.decode(said, type=Reply)).type != "begun":
        raise ScribeError(printable(reply.message))
    return reply.message


@contextmanager
def _alone() -> Iterator[None]:
    try:
        held = FileLock(home_folder() / "writer.lock").acquire(blocking=False)
    except Timeout:
        raise ScribeError(
            "`scribe-live writer` is running already. Use its shortcut in Writer, or end it with Ctrl+C."
        ) from None
    with held:
        yield


async def _dictate(url: str, start: Start, setup: Setup, link: socket.socket, remote: socket.socket) -> None:
    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(ConnectionError):
            if await reader.read(len(REQUEST)) == REQUEST:
                writer.write(relay.toggle().encode())

    async with open_dictation(url, start, _PATIENCE_SECONDS) as client:
        streams = await asyncio.open_unix_connection(sock=link)
        relay = Relay(client, streams, setup.source, PlainPrinter())
        relay.set_paused(setup.paused)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, relay.interrupt)
        with closing(streams[1]), closing(await asyncio.start_unix_server(answer, sock=remote)):
            await relay.run()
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
