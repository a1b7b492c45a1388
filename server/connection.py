"""One client of our own protocol, from its handshake to `done`."""

import asyncio
from contextlib import closing, suppress

import msgspec
import soxr
from starlette.websockets import WebSocket, WebSocketDisconnect

from dictation.engine import Engines
from dictation.events import PROTOCOL_VERSION, Done, Error, Event, Ready
from dictation.keeper import Opening
from dictation.live import LiveDictation
from dictation.record.store import Store
from dictation.sources import from_pcm
from models.recogniser import SAMPLE_RATE
from scribe_live.errors import ScribeError
from server.client import is_loopback
from server.messages import Message, Pause, Start, Stop, parse_message

_HANDSHAKE_SECONDS = 30
_MOST_UNSENT_BYTES = 32 * 2**20
_NORMAL, _REFUSED = 1000, 1008


class Connection:
    def __init__(self, socket: WebSocket, engines: Engines) -> None:
        self._socket = socket
        self._engines = engines
        self._outbox: asyncio.Queue[bytes | None] = asyncio.Queue()
        self._unsent = 0
        self._cut_off = False
        self._fault: Error | None = None

    async def serve(self) -> None:
        await self._socket.accept()
        sending = asyncio.create_task(self._send_all())
        try:
            await self._dictate(await self._handshake())
        except* ScribeError as errors:
            self._emit(Error(str(errors.exceptions[0])))
        except* WebSocketDisconnect:
            pass
        finally:
            self._outbox.put_nowait(None)
            await sending

    async def _handshake(self) -> Start:
        try:
            start = await asyncio.wait_for(self._receive(), _HANDSHAKE_SECONDS)
        except TimeoutError:
            start = b""
        if not isinstance(start, Start):
            raise ScribeError(
                'The first message must be {"type": "start"}. See the protocol page of the docs.'
            )
        if start.protocol != PROTOCOL_VERSION:
            raise ScribeError(
                f"This server speaks protocol {PROTOCOL_VERSION}, not {start.protocol}. Upgrade one."
            )
        return start

    async def _dictate(self, start: Start) -> None:
        dictation = await asyncio.to_thread(self._open, start)
        with closing(dictation):
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(dictation.run())
                try:
                    await self._listen(dictation, start.sample_rate)
                except WebSocketDisconnect:
                    pass  # The audio that did arrive is still transcribed and stored.
                except ScribeError as error:
                    self._fault = Error(str(error))
                await dictation.stop()

    def _open(self, start: Start) -> LiveDictation:
        language = start.language
        if start.resume is not None:
            language = language or Store().folder(start.resume).details().language
        engine = self._engines.get(language)
        opening = Opening(
            language=engine.language,
            model=engine.model,
            resume=start.resume,
            name=start.name,
            heading=start.heading,
            style=start.style,
        )
        return LiveDictation(engine, opening, start.brief(), self._emit)

    async def _listen(self, dictation: LiveDictation, sample_rate: int) -> None:
        resampler = soxr.ResampleStream(sample_rate, SAMPLE_RATE, 1)
        while True:
            match message := await self._receive():
                case bytes():
                    if len(message) % 2:
                        raise ScribeError(
                            "An audio message ended within a sample. Send whole 16-bit samples."
                        )
                    await dictation.add(resampler.resample_chunk(from_pcm(message)))
                case Pause() | Stop():
                    await dictation.add(resampler.resample_chunk(from_pcm(b""), last=True))
                    resampler.clear()
                    if isinstance(message, Stop):
                        return
                    await dictation.pause()
                case Start():
                    raise ScribeError(
                        "This dictation has started already. Open a new connection for another."
                    )
                case _:
                    await dictation.obey(message)

    async def _receive(self) -> Message | bytes:
        received = await self._socket.receive()
        if received["type"] == "websocket.disconnect":
            raise WebSocketDisconnect
        return parse_message(received["text"]) if received.get("text") is not None else received["bytes"]

    def _emit(self, event: Event) -> None:
        """Queue an event. A client that stops reading is cut off, and its dictation is stored as usual."""
        if self._cut_off:
            return
        if isinstance(event, Done) and self._fault:
            event = self._fault  # It comes after the last words, since a client stops reading at an error.
        elif isinstance(event, Ready) and not is_loopback(
            self._socket.client.host if self._socket.client else ""
        ):
            event = msgspec.structs.replace(event, text_file=None)
        elif self._unsent > _MOST_UNSENT_BYTES:
            event = Error("The client did not read its events. The dictation is stored.")
        self._unsent += len(encoded := msgspec.json.encode(event))
        self._outbox.put_nowait(encoded)
        if isinstance(event, Error):
            self._cut_off = True
            self._outbox.put_nowait(None)

    async def _send_all(self) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):  # Starlette's word for a socket that has closed.
            while encoded := await self._outbox.get():
                await self._socket.send_text(encoded.decode())
                self._unsent -= len(encoded)
            await self._socket.close(_REFUSED if self._cut_off else _NORMAL)
