"""One upload, from its request to its transcript, and the bounds on them all."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO

from starlette.datastructures import UploadFile
from starlette.requests import Request

from dictation.engines.scheduler import AbandonedError
from models.audio import UntrustedFile
from models.store.profile import trained_to_translate
from scribe_live.errors import ScribeError
from server.auth.access import owner_of
from server.core.limits import Refusal
from server.core.services import DRAIN_SECONDS, FAULT, Services
from server.openai.form import FieldRefusal, Fields, ResponseOptions
from server.openai.recording import Recording, Result
from server.openai.upload import check_size, receive_form

MOST_UPLOADS = 32
MOST_UPLOADS_EACH = 24
"""The most uploads that are arriving, queued or running: in all, and for one token."""

_REQUESTS_AT_ONCE, _JOBS_AT_ONCE = 4, 1


class Work:
    """The transcription of one upload. It starts at once, and closes `cleanup` when it ends."""

    def __init__(self, uploads: "UploadQueue", upload: Recording, cleanup: ExitStack, is_job: bool) -> None:
        self.upload = upload
        self.started = False
        self.outcome: Result | Refusal | None = None
        self._services = uploads.services
        self.task = self._services.spawn(self._run(uploads.jobs if is_job else uploads.requests))
        # A job is stored, and starts again with the server.
        watch = asyncio.create_task(self._end_with_server(0 if is_job else DRAIN_SECONDS * 2 / 3))
        cleanup.callback(watch.cancel)
        self.task.add_done_callback(lambda _: cleanup.close())

    def abandon(self) -> None:
        self.upload.abandoned.set()
        if not self.started:  # Otherwise its thread ends it, and has the file until then.
            self.task.cancel()

    async def _run(self, slots: asyncio.Semaphore) -> None:
        async with slots:
            self.started = True
            try:
                await asyncio.to_thread(self.upload.measure)
                self._services.metrics.audio.labels("upload").inc(self.upload.seconds or 0)
                self.outcome = await asyncio.to_thread(self.upload.transcribe)
            except AbandonedError:
                pass
            except ScribeError as error:  # Once the file has been measured, the fault is not the client's.
                self.outcome = Refusal(500 if self.upload.seconds else 400, str(error))
            except Exception as fault:
                self._services.report(fault)
                self.outcome = Refusal(500, FAULT)

    async def _end_with_server(self, grace: float) -> None:
        await self._services.stopping.wait()
        await asyncio.sleep(grace)
        self.abandon()


class UploadQueue:
    def __init__(self, services: Services) -> None:
        self.services = services
        self.requests = asyncio.Semaphore(_REQUESTS_AT_ONCE)
        self.jobs = asyncio.Semaphore(_JOBS_AT_ONCE)
        self._active: Counter[str] = Counter()

    async def receive(self, request: Request, cleanup: ExitStack) -> tuple[IO[bytes], list[tuple[str, str]]]:
        """The file and the other fields. `cleanup` gets the upload's place in the queue, and its file."""
        cleanup.enter_context(self._slot(owner_of(request)))
        form = await receive_form(request, most_bytes := self.services.limits.upload_bytes)
        for _, value in form.multi_items():
            if isinstance(value, UploadFile):
                cleanup.callback(value.file.close)
        if not isinstance(file := form.get("file"), UploadFile):
            raise FieldRefusal("file", "The recording is missing. Send it as a file, in the field `file`.")
        check_size(file.size or 0, most_bytes)
        given = *request.query_params.multi_items(), *form.multi_items()
        return file.file, [(name, str(value)) for name, value in given if name not in ("file", "token")]

    async def prepare(
        self, file: IO[bytes], given: list[tuple[str, str]], *, translate: bool = False
    ) -> tuple[Recording, ResponseOptions]:
        """Check the fields and the file's header."""
        fields = Fields(given)
        wanted, channel = fields.response_options(), fields.channel()
        options = fields.options(translate=translate)
        fields.refuse_the_rest()
        engine = await asyncio.to_thread(self.services.engines.get, options.language or None)
        if options.mode == "translate" and not trained_to_translate(engine.model):
            engine = await asyncio.to_thread(self.services.engines.translator, engine.language)
        upload = await asyncio.to_thread(Recording, UntrustedFile(file), engine, options, channel)
        self.services.check_running()
        return upload, wanted

    @contextmanager
    def _slot(self, owner: str) -> Iterator[None]:
        if self._active[owner] >= MOST_UPLOADS_EACH:
            raise Refusal(429, f"This token has {MOST_UPLOADS_EACH} uploads under way. Wait for one to end.")
        if self._active.total() >= MOST_UPLOADS:
            raise Refusal(503, f"The server is full: it has {MOST_UPLOADS} uploads. Try again later.")
        self._active[owner] += 1
        try:
            yield
        finally:
            self._active[owner] -= 1
