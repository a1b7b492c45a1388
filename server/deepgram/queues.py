"""One stream's queues of incoming and outgoing messages.

Incoming messages are read ahead of the recogniser. A ping or a disconnection would otherwise wait behind the
audio, and the SDKs give up on a server that leaves a ping unanswered for 20 seconds.
"""

import asyncio
import sys
from collections import deque
from contextlib import suppress

import msgspec
from starlette.websockets import WebSocket, WebSocketDisconnect

from server.deepgram.responses import Json

MOST_QUEUED_BYTES = 16 * 2**20
MOST_UNSENT_BYTES = 8 * 2**20
_TIMED_OUT = 1011


class Incoming:
    def __init__(self, socket: WebSocket) -> None:
        self._socket = socket
        self._messages: asyncio.Queue[bytes | str | None] = asyncio.Queue()
        self._size = 0
        self._taken = asyncio.Event()

    @property
    def empty(self) -> bool:
        return self._messages.empty()

    async def receive_all(self) -> None:
        """Queue the client's messages until it disconnects."""
        while (received := await self._socket.receive())["type"] != "websocket.disconnect":
            self._put(received.get("bytes") or received.get("text") or "")
            while self._size > MOST_QUEUED_BYTES:
                self._taken.clear()
                await self._taken.wait()

    def end(self) -> None:
        """`take` gives None after the messages so far."""
        self._put(None)

    async def take(self) -> bytes | str | None:
        await asyncio.sleep(0)  # A flood of small messages must not hold up the other streams.
        self._size -= sys.getsizeof(message := await self._messages.get())
        self._taken.set()
        return message

    def _put(self, message: bytes | str | None) -> None:
        self._size += sys.getsizeof(message)
        self._messages.put_nowait(message)


class Outgoing:
    def __init__(self, socket: WebSocket) -> None:
        self.closed = asyncio.Event()
        """Set once no more messages are accepted."""
        self._socket = socket
        self._unsent: deque[bytes] = deque()
        self._size = 0
        self._interim: bytes | None = None
        """The latest interim result. It replaces an earlier one that is still unsent."""
        self._closing: tuple[int, str] | None = None
        self._changed = asyncio.Event()

    def send(self, message: Json) -> None:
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
        """Close the socket once the queued messages are sent."""
        self._closing = self._closing or (code, reason)
        self._changed.set()
        self.closed.set()

    async def send_all(self) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):  # Starlette raises these once it is closed.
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
        self.closed.set()
