"""One client of our own protocol, from its handshake to `done`."""

import asyncio
from contextlib import suppress

import msgspec
import soxr
from starlette.websockets import WebSocket, WebSocketDisconnect

from dictation.engine import Engines
from dictation.events import PROTOCOL_VERSION, Error, Event
from dictation.live import LiveDictation
from dictation.session import Brief
from dictation.sources import from_pcm
from models.recogniser import SAMPLE_RATE
from scribe_live.errors import ScribeError
from server.messages import Message, Pause, Start, Stop, parse_message

_HANDSHAKE_SECONDS = 30
_MOST_UNSENT = 10_000
_NORMAL, _REFUSED = 1000, 1008


class Connection:
    def __init__(self, socket: WebSocket, engines: Engines) -> None:
        self._socket = socket
        self._engines = engines
        self._outbox: asyncio.Queue[Event | None] = asyncio.Queue()
        self._cut_off = False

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
            raise ScribeError('The first message must be {"type": "start"}. See docs/protocol.md.')
        if start.protocol != PROTOCOL_VERSION:
            raise ScribeError(
                f"This server speaks protocol {PROTOCOL_VERSION}, not {start.protocol}. Upgrade one."
            )
        return start

    async def _dictate(self, start: Start) -> None:
        engine = await asyncio.to_thread(self._engines.get, start.language)
        brief = Brief(engine.language, start.script, start.domains, start.domain_files)
        dictation = await asyncio.to_thread(LiveDictation, engine, brief, self._emit)
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(dictation.run())
            try:
                await self._listen(dictation, start.sample_rate)
            except WebSocketDisconnect:
                pass  # The audio that did arrive is still transcribed and stored.
            except ScribeError as error:
                self._emit(Error(str(error)))
            dictation.stop()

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
                    dictation.pause()
                case Start():
                    raise ScribeError(
                        "This dictation has started already. Open a new connection for another."
                    )

    async def _receive(self) -> Message | bytes:
        received = await self._socket.receive()
        if received["type"] == "websocket.disconnect":
            raise WebSocketDisconnect
        return parse_message(received["text"]) if received.get("text") is not None else received["bytes"]

    def _emit(self, event: Event) -> None:
        """Queue an event. A client that stops reading is cut off, and its dictation is stored as usual."""
        if self._outbox.qsize() < _MOST_UNSENT and not self._cut_off:
            self._outbox.put_nowait(event)
        elif not self._cut_off:
            self._cut_off = True
            self._outbox.put_nowait(Error("The client did not read its events. The dictation is stored."))
            self._outbox.put_nowait(None)

    async def _send_all(self) -> None:
        code = _NORMAL
        with suppress(WebSocketDisconnect, RuntimeError):  # Starlette's word for a socket that has closed.
            while event := await self._outbox.get():
                code = _REFUSED if isinstance(event, Error) else code
                await self._socket.send_text(msgspec.json.encode(event).decode())
            await self._socket.close(code)
