"""The client for our own protocol."""

import ipaddress
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from urllib.parse import urlsplit

import msgspec
from websockets import ConnectionClosed, InvalidStatus, WebSocketException
from websockets.asyncio.client import ClientConnection, connect
from websockets.frames import CloseCode

from dictation.events import Done, Error, Event, Ready
from dictation.sources import to_pcm
from models.recogniser import Audio
from scribe_live.errors import ScribeError
from server.access import local_token
from server.messages import MOST_MESSAGE_BYTES, PATH, Message, Start

_decoder = msgspec.json.Decoder(Event)


class Client:
    """One dictation. What is sent on a lost connection is ignored here, and `events` reports the loss."""

    ready: Ready

    def __init__(self, socket: ClientConnection) -> None:
        self._socket = socket

    async def send_audio(self, audio: Audio) -> None:
        with suppress(ConnectionClosed):
            await self._socket.send(to_pcm(audio))

    async def send(self, message: Message) -> None:
        with suppress(ConnectionClosed):
            await self._socket.send(msgspec.json.encode(message), text=True)

    async def events(self) -> AsyncIterator[Event]:
        """Every event up to and including `done`. The server's `error` is raised."""
        while not isinstance(event := await self.receive(), Done):
            yield event
        yield event

    async def receive(self) -> Event:
        try:
            event: Event = _decoder.decode(await self._socket.recv())
        except ConnectionClosed as closed:
            if closed.rcvd and closed.rcvd.code == CloseCode.MESSAGE_TOO_BIG:
                raise ScribeError(
                    f"A message was over {MOST_MESSAGE_BYTES // 2**20} MiB. Use a shorter script, "
                    "or smaller pieces of audio. The words so far are kept."
                ) from None
            raise ScribeError(
                "The connection to the server was lost. The words so far are kept there. Check that it runs."
            ) from None
        except msgspec.DecodeError as error:
            raise ScribeError(
                f"The server's answer was not understood ({error}). Upgrade scribe-live."
            ) from None
        if isinstance(event, Error):
            raise ScribeError(event.message)
        return event


@asynccontextmanager
async def open_dictation(url: str, start: Start) -> AsyncIterator[Client]:
    async with await _connect(url) as socket:
        client = Client(socket)
        await client.send(start)
        ready = await client.receive()
        if not isinstance(ready, Ready):
            raise ScribeError(f"{url} did not answer as a scribe-live server does. Check the address.")
        client.ready = ready
        yield client


async def _connect(url: str) -> ClientConnection:
    try:
        parts = urlsplit(url if "://" in url else f"ws://{url}")
        address = parts._replace(
            scheme=parts.scheme.replace("http", "ws"), path=parts.path.rstrip("/") or PATH
        )
        return await connect(
            address.geturl(),
            additional_headers={"Authorization": f"Bearer {_token_for(parts.hostname or '')}"},
            proxy=None,  # Audio goes to the server that the user named, and nowhere else.
            compression=None,
            max_size=None,
            ping_timeout=None,
            close_timeout=1,
        )
    except InvalidStatus as error:
        reason = bytes(error.response.body).decode(errors="replace")[:200]
        raise ScribeError(f"{url} refused the connection ({error.response.status_code}). {reason}") from None
    except (OSError, ValueError, WebSocketException) as error:
        raise ScribeError(
            f"No server answers at {url} ({error}). "
            "Check the address, and that `scribe-live serve` runs there."
        ) from None


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    return False


def _token_for(host: str) -> str:
    """This machine's own token is never shown to another machine."""
    if is_loopback(host):
        return local_token()
    if token := os.environ.get("SCRIBE_LIVE_TOKEN"):
        return token
    raise ScribeError(f"The server at {host} needs its token. Set SCRIBE_LIVE_TOKEN to it.")
