"""One live stream, from its first audio to its last words. Nothing of it is stored."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress

import msgspec
from starlette.websockets import WebSocket

from dictation.formatting import Term
from dictation.formatting.conventions import conventions_for
from dictation.recognition.commit_policy import NO_AUDIO
from dictation.recognition.modes import check_mode
from dictation.session.append_only import AppendOnlyStream, StreamEvent
from dictation.session.stable_prefix import without_retraction
from dictation.vocabulary import with_terms
from models.languages import code_of
from models.recogniser import SAMPLE_RATE, Audio, Request
from scribe_live.errors import ScribeError
from server.auth.access import subprotocol_of
from server.core.limits import Throttle
from server.core.services import FAULT, Services
from server.deepgram.audio import Container, Raw, UndecodableError, decoder_for
from server.deepgram.options import Options
from server.deepgram.queues import Incoming, Outgoing
from server.deepgram.responses import Json, Responses, error

REST_SECONDS = 3.0
IDLE_SECONDS = 30.0
_LAST_MESSAGES_SECONDS = 30
_LONGEST_CONTROL = 2**16

_Ending = tuple[int, str]
_NORMAL = 1000, ""
_UNDECODABLE = 1008, "DATA-0000"
_IDLE = 1011, "NET-0001: No audio and no KeepAlive came in time."
_FAILED = 1011, "NET-0000"
_STOPPING = 1012, "The server is stopping. Connect again once it is back."


class _Control(msgspec.Struct, frozen=True):
    type: str
    keyterms: list[str] | None = None
    features: dict[str, bool] | None = None


class Stream:
    def __init__(self, socket: WebSocket, services: Services, options: Options) -> None:
        """This may load a model, so call it in a thread."""
        self._socket, self._services, self._options = socket, services, options
        terms = options.terms
        engine = services.engines.get(code_of(options.language) if options.language else None)
        check_mode(engine.model, options.mode)
        conventions = conventions_for(engine.language, "", options.mode, engine.model)
        self._speech = AppendOnlyStream(
            engine,
            Request(audio=NO_AUDIO, language=engine.language, digits=options.digits),
            without_retraction(conventions, forms=options.forms, commands=options.commands),
            options.pauses,
            self._report,
        )
        self._speech.set_terms(terms)
        self._responses = Responses(options, engine.model)
        self._out = Outgoing(socket)
        self._decoder: Raw | Container | None = None
        self._throttle = Throttle(services.limits)
        self._seconds = services.metrics.audio.labels("deepgram")
        self._samples = 0
        self._in = Incoming(socket)

    async def serve(self) -> None:
        request_id = (b"dg-request-id", self._responses.request_id.encode())
        await self._socket.accept(subprotocol_of(self._socket), [request_id])
        self._sending = asyncio.create_task(self._out.send_all())
        try:
            async with asyncio.TaskGroup() as tasks:
                work = self._speech.run(), self._receive_all(), self._run_protocol(), self._end_with_server()
                jobs = list(map(tasks.create_task, work))
                await self._out.closed.wait()
                for job in jobs:
                    job.cancel()
        except* Exception as faults:
            if not (is_known := isinstance(fault := faults.exceptions[0], ScribeError)):
                self._services.report(fault)
            self._out.send(error("InternalError", str(fault) if is_known else FAULT))
            self._out.close(*_FAILED)
        finally:
            self._out.close(*_FAILED)
            if self._decoder:
                self._decoder.close()

    async def finish_sending(self) -> None:
        """Give the client time to read the rest."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._sending, _LAST_MESSAGES_SECONDS)

    async def _receive_all(self) -> None:
        await self._in.receive_all()
        self._out.close(*_NORMAL)

    async def _end_with_server(self) -> None:
        await self._services.stopping.wait()
        self._in.end()

    async def _run_protocol(self) -> None:
        try:
            ending = await self._read_messages()
            await self._drain(at_end=True)
        except UndecodableError as fault:
            advice = "" if self._options.encoding else " Raw audio needs `encoding` and `sample_rate`."
            self._out.send(error("DataError", f"{fault}{advice}"))
            ending = _UNDECODABLE
        await self._speech.flush(requested=False)
        self._out.send(self._responses.metadata(self._samples))
        self._out.close(*ending)

    async def _read_messages(self) -> _Ending:
        clock = asyncio.get_running_loop().time
        last_audio = last_message = clock()
        while clock() - last_message < IDLE_SECONDS:
            if clock() - last_audio >= REST_SECONDS and self._in.empty:
                self._speech.rest()
            try:
                async with asyncio.timeout(REST_SECONDS / 4):
                    message = await self._in.take()
            except TimeoutError:
                continue
            if message is None:
                return _STOPPING
            if not message:  # Older SDKs close the stream with an empty message.
                return _NORMAL
            if isinstance(message, bytes):
                self._responses.digest.update(message)
                self._decoder = self._decoder or decoder_for(self._options, message)
                await self._add_audio(self._decoder.take(message))
                last_audio = clock()
            elif not await self._handle_control(message):
                return _NORMAL
            last_message = clock()
        return _IDLE

    async def _add_audio(self, blocks: AsyncIterator[Audio]) -> None:
        async for block in blocks:
            await self._speech.wait_for_capacity()
            self._speech.add(block)
            self._samples += len(block)
            self._seconds.inc(seconds := len(block) / SAMPLE_RATE)
            await self._throttle.take(seconds)
            await asyncio.sleep(0)  # One large message must not hold up the other streams.

    async def _drain(self, *, at_end: bool) -> None:
        if self._decoder:
            await self._add_audio(self._decoder.drain(at_end=at_end))

    async def _handle_control(self, text: str) -> bool:
        """Carry out a control message, and return whether the stream goes on."""
        control = _Control("")
        with suppress(msgspec.DecodeError, RecursionError):
            control = msgspec.json.decode(text[:_LONGEST_CONTROL], type=_Control)
        if control.type == "Finalize":
            await self._drain(at_end=False)
            await self._speech.flush(requested=True)
        elif control.type == "Configure":
            self._out.send({"request_id": self._responses.request_id} | self._configure(control))
        elif control.type not in ("KeepAlive", "CloseStream"):
            kinds = "KeepAlive, Finalize, CloseStream or Configure"
            self._out.send(error("SchemaError", f"A text message must be JSON whose `type` is {kinds}."))
        return control.type != "CloseStream"

    def _configure(self, control: _Control) -> Json:
        def failure(code: str, description: str) -> Json:
            return {"type": "ConfigureFailure", "code": f"CONFIGURE_{code}", "description": description}

        if control.features:
            return failure("INTERNAL_ERROR", "This server cannot change `features`. Open a new stream.")
        if control.keyterms is None:
            return {"type": "ConfigureSuccess"}
        try:
            self._speech.set_terms(with_terms((), map(Term, control.keyterms)))
        except ScribeError as refusal:
            return failure("KEYTERM_LIMIT_EXCEEDED", str(refusal))
        return {"type": "ConfigureSuccess", "keyterms": control.keyterms}

    def _report(self, update: StreamEvent) -> None:
        if message := self._responses.message_for(update):
            self._out.send(message)
