"""One stream's messages on their way in.

They are read ahead of the recogniser. A ping or a disconnection would otherwise wait behind the audio, and
the SDKs give up on a server that leaves a ping unanswered for 20 seconds.
"""

import asyncio
import sys

from starlette.websockets import WebSocket

MOST_UNHEARD_BYTES = 16 * 2**20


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
        """Until the client goes."""
        while (received := await self._socket.receive())["type"] != "websocket.disconnect":
            self._put(received.get("bytes") or received.get("text") or "")
            while self._size > MOST_UNHEARD_BYTES:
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
