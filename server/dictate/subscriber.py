"""The outgoing events of one client. Each client has its own queue, so a slow one delays no other."""

import asyncio
import secrets
from contextlib import suppress

import msgspec
from starlette.websockets import WebSocket, WebSocketDisconnect

from dictation.protocol.events import Ack, Clip, Done, Edit, Error, Event, Final, Notice, Offered, Ready
from dictation.protocol.operations import Operation
from server.auth.access import is_loopback

MOST_UNSENT_BYTES = 32 * 2**20
_NORMAL, _REFUSED, _RECONNECT = 1000, 1008, 1012


class Subscriber:
    def __init__(self, socket: WebSocket) -> None:
        self.key: str | None = None
        self.revision: int | None = None
        """The last revision that the client has, or will have once it has read its queue."""
        self.closed = asyncio.Event()
        """Set once the last event is in the queue."""
        self._socket = socket
        self._name = secrets.token_hex(8)
        self._unsent_events: asyncio.Queue[bytes | int] = asyncio.Queue()
        self._unsent_bytes = 0
        self.got_ready = False

    def tagged(self, operation: Operation) -> Operation:
        """Put the sender into the ref. A client with a key may resend an operation, which counts once."""
        serial = "" if self.key and operation.ref is not None else secrets.token_hex(8)
        ref = msgspec.json.encode([self.key or self._name, serial, operation.ref]).decode()
        return msgspec.structs.replace(operation, ref=ref)

    def send(self, *events: Event) -> None:
        for event in events:
            if not self.closed.is_set() and (shown := self._for_this_client(event)):
                self._queue(shown)

    def close(self, code: int = _NORMAL) -> None:
        if not self.closed.is_set():
            self._unsent_events.put_nowait(code)
            self.closed.set()

    async def send_all(self) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):  # Starlette raises these once it is closed.
            while isinstance(item := await self._unsent_events.get(), bytes):
                await self._socket.send_text(item.decode())
                self._unsent_bytes -= len(item)
            await self._socket.close(item)

    def _for_this_client(self, event: Event) -> Event | None:
        match event:
            case Ready() if self.got_ready:
                return None
            case Ready():
                self.got_ready = True
                is_local = self._socket.client and is_loopback(self._socket.client.host)
                return event if is_local else msgspec.structs.replace(event, text_file=None)
            case Ack() if not self.key:
                return None
            case Final() | Edit():
                if event.revision <= (self.revision or 0):
                    return None
                self.revision = event.revision
        if not (tagged := getattr(event, "ref", None)):
            return event
        sender, _, ref = msgspec.json.decode(tagged)
        if sender == (self.key or self._name):
            return msgspec.structs.replace(event, ref=ref)
        return (
            None if isinstance(event, Notice | Clip | Offered) else msgspec.structs.replace(event, ref=None)
        )

    def _queue(self, event: Event) -> None:
        if self._unsent_bytes > MOST_UNSENT_BYTES:
            event = Error("The client did not read its events. The dictation is stored.", retry=True)
        self._unsent_bytes += len(encoded := msgspec.json.encode(event))
        self._unsent_events.put_nowait(encoded)
        if isinstance(event, Error):
            self.close(_RECONNECT if event.retry else _REFUSED)
        elif isinstance(event, Done):
            self.close()
