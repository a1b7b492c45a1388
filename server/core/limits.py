"""What one server takes on. docs/guides/server.md states these."""

import asyncio
import time

import msgspec
from starlette.requests import Request

from models.hardware import usable_cores
from scribe_live.errors import ScribeError

MOST_MESSAGE_BYTES = 8 * 2**20


class Refusal(ScribeError):
    """A request that is not served, with its HTTP status."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status

    @property
    def retryable(self) -> bool:
        """The same request may succeed later."""
        return self.status in (429, 503)


class Limits(msgspec.Struct, frozen=True, kw_only=True):
    streams: int = max(8, usable_cores())
    """Live streams of audio, on any protocol."""
    clients: int = 256
    """Open connections and requests under way, followers included."""
    upload_bytes: int = 2**30
    audio_rate: float = 20
    """Seconds of live audio a second, once `audio_burst` seconds are used up."""
    audio_burst: float = 600


class Throttle:
    """Holds one stream to the audio rate. A quicker sender is slowed down, so nothing is lost."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._credit = limits.audio_burst
        self._at = time.monotonic()

    async def take(self, seconds: float) -> None:
        earned = ((now := time.monotonic()) - self._at) * self._limits.audio_rate
        self._credit, self._at = min(self._limits.audio_burst, self._credit + earned) - seconds, now
        if self._credit < 0:
            await asyncio.sleep(-self._credit / self._limits.audio_rate)


async def read_body(request: Request, most: int) -> bytes:
    body = bytearray()
    async for piece in request.stream():
        body += piece
        if len(body) > most:
            raise Refusal(413, f"That is over {most:,} bytes. Send a smaller file, or only its text.")
    return bytes(body)
