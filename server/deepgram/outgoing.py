"""One stream's messages on their way out. A client that does not read delays nobody, and costs little."""

import asyncio
from collections import deque
from contextlib import suppress

import msgspec
from starlette.websockets import WebSocket, WebSocketDisconnect

from server.deepgram.answers import Json

MOST_UNSENT_BYTES = 8 * 2**20
_TIMED_OUT = 1011


class Outgoing:
    def __init__(self, socket: WebSocket) -> None:
        self.over = asyncio.Event()
        """Nothing more is taken."""
        self._socket = socket
        self._unsent: deque[bytes] = deque()
        self._size = 0
        self._interim: bytes | None = None
        """Only the latest one is worth sending."""
        self._closing: tuple[int, str] | None = None
        self._changed = asyncio.Event()

    def tell(self, message: Json) -> None:
        if self._closing:
            return
        encoded = msgspec.json.encode(message)
        if message["type"] == "Results":
            self._interim = None if message["is_final"] else encoded
        if message.get("is_final", True):
            self._unsent.append(encoded)
            self._size += len(encoded)
        self._changed.set()
        if self._size > MOST_UNSENT_BYTES:
            self.close(_TIMED_OUT, "NET-0000: The client did not read its results.")

    def close(self, code: int, reason: str = "") -> None:
        """After the messages so far."""
        self._closing = self._closing or (code, reason)
        self._changed.set()
        self.over.set()

    async def send_all(self) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):  # Starlette's word for a socket that has closed.
            while self._unsent or not self._closing:
                if self._unsent:
                    self._size -= len(message := self._unsent.popleft())
                    await self._socket.send_text(message.decode())
                elif self._interim:
                    message, self._interim = self._interim, None
                    await self._socket.send_text(message.decode())
                else:
                    self._changed.clear()
                    await self._changed.wait()
            await self._socket.close(*self._closing)
        self.over.set()
