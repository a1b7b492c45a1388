"""One client's events on their way out. Each has a queue of its own, so a slow one delays no other."""

import asyncio
import secrets
from contextlib import suppress

import msgspec
from starlette.websockets import WebSocket, WebSocketDisconnect

from dictation.protocol.events import Ack, Clip, Done, Edit, Error, Event, Final, Notice, Ready
from dictation.protocol.operations import Operation
from server.auth.access import is_loopback

MOST_UNSENT_BYTES = 32 * 2**20
_NORMAL, _REFUSED, _COME_BACK = 1000, 1008, 1012


class Subscriber:
    def __init__(self, socket: WebSocket) -> None:
        self.key: str | None = None
        self.revision: int | None = None
        """The last one that the client has, or will have once it has read its events."""
        self.over = asyncio.Event()
        """Its last event is in the queue."""
        self._socket = socket
        self._name = secrets.token_hex(8)
        self._outbox: asyncio.Queue[bytes | int] = asyncio.Queue()
        self._unsent = 0
        self.greeted = False

    def signed(self, order: Operation) -> Operation:
        """Its ref now says whose it is. A client with a key may send an order again, and it counts once."""
        serial = "" if self.key and order.ref is not None else secrets.token_hex(8)
        ref = msgspec.json.encode([self.key or self._name, serial, order.ref]).decode()
        return msgspec.structs.replace(order, ref=ref)

    def tell(self, *news: Event) -> None:
        for event in news:
            if not self.over.is_set() and (shown := self._as_shown(event)):
                self._queue(shown)

    def close(self, code: int = _NORMAL) -> None:
        if not self.over.is_set():
            self._outbox.put_nowait(code)
            self.over.set()

    async def send_all(self) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):  # Starlette's word for a socket that has closed.
            while isinstance(item := await self._outbox.get(), bytes):
                await self._socket.send_text(item.decode())
                self._unsent -= len(item)
            await self._socket.close(item)

    def _as_shown(self, event: Event) -> Event | None:
        match event:
            case Ready() if self.greeted:
                return None
            case Ready():
                self.greeted = True
                is_local = self._socket.client and is_loopback(self._socket.client.host)
                return event if is_local else msgspec.structs.replace(event, text_file=None)
            case Ack() if not self.key:
                return None
            case Final() | Edit():
                if event.revision <= (self.revision or 0):
                    return None
                self.revision = event.revision
        if not (signed := getattr(event, "ref", None)):
            return event
        sender, _, ref = msgspec.json.decode(signed)
        if sender == (self.key or self._name):
            return msgspec.structs.replace(event, ref=ref)
        return None if isinstance(event, Notice | Clip) else msgspec.structs.replace(event, ref=None)

    def _queue(self, event: Event) -> None:
        if self._unsent > MOST_UNSENT_BYTES:
            event = Error("The client did not read its events. The dictation is stored.", retry=True)
        self._unsent += len(encoded := msgspec.json.encode(event))
        self._outbox.put_nowait(encoded)
        if isinstance(event, Error):
            self.close(_COME_BACK if event.retry else _REFUSED)
        elif isinstance(event, Done):
            self.close()
