"""Uploads that are polled. Each is its owner's alone."""

import asyncio
import os
import time
from contextlib import ExitStack, suppress

from filelock import FileLock, Timeout
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from scribe_live.errors import ScribeError
from scribe_live.paths import home_folder
from server.auth.access import owner_of
from server.core.limits import Refusal
from server.openai.form import FieldRefusal, Fields
from server.openai.job_store import StoredJob, stored_jobs
from server.openai.recording import Result
from server.openai.responses import Json, answer, error_of
from server.openai.upload import NO_DISK, check_room
from server.openai.work import UploadQueue, Work

PATH = "/v1/jobs"
MOST_JOBS_EACH = 100


class Jobs:
    def __init__(self, uploads: UploadQueue) -> None:
        self._uploads = uploads
        self._running: dict[str, Work] = {}

    async def create(self, request: Request) -> Response:
        if len(self._of(request)) >= MOST_JOBS_EACH:
            raise Refusal(429, f"This token has {MOST_JOBS_EACH} jobs. Delete some that have ended.")
        with ExitStack() as cleanup:
            file, fields = await self._uploads.receive(request, cleanup)
            upload, wanted = await self._uploads.prepare(file, fields)
            if wanted.stream:
                raise FieldRefusal("stream", "A job is polled, not streamed. Leave out `stream`.")
            fields.append(("language", upload.language))  # The server may restart with another default.
            check_room(home_folder(), file.seek(0, os.SEEK_END))
            try:
                job = await asyncio.to_thread(StoredJob.create, owner_of(request), fields, file)
            except OSError:
                raise Refusal(507, NO_DISK) from None
            file.close()
            await self._start(job, cleanup)
        return JSONResponse(self._describe(job), 202, {"location": f"{PATH}/{job.id}"})

    async def resume(self) -> None:
        """Start the jobs that a server left unfinished when it stopped."""
        for job in await asyncio.to_thread(stored_jobs):
            if job.record.expires:
                _delete_on_expiry(job)
            else:
                with ExitStack() as cleanup:
                    await self._start(job, cleanup)

    async def listing(self, request: Request) -> Response:
        jobs = reversed(self._of(request))
        return JSONResponse({"object": "list", "data": list(map(self._describe, jobs))})

    async def poll(self, request: Request) -> Response:
        return JSONResponse(self._describe(self._named(request)))

    async def result(self, request: Request) -> Response:
        job, fields = self._named(request), Fields(request.query_params.multi_items())
        wanted = fields.response_options(Fields(job.record.fields).response_options())
        fields.refuse_the_rest()
        if job.record.expires is None:
            raise Refusal(409, f"The job is still {self._status(job)}. Poll it until it is completed.")
        if job.record.failure:
            raise Refusal(*job.record.failure)
        return await asyncio.to_thread(lambda: answer(job.result(), wanted))

    async def delete(self, request: Request) -> Response:
        job = self._named(request)
        if work := self._running.pop(job.id, None):
            work.abandon()
        await asyncio.to_thread(job.delete)
        return JSONResponse({"id": job.id, "object": "transcription.job", "deleted": True})

    async def _start(self, job: StoredJob, cleanup: ExitStack) -> None:
        """The lock leaves a job alone that another server with this home folder is working on."""
        with suppress(Timeout, FileNotFoundError):
            cleanup.enter_context(FileLock(job.lock, mode=0o600, thread_local=False).acquire(timeout=0))
            try:
                file = cleanup.enter_context(job.audio.open("rb"))
                upload, _ = await self._uploads.prepare(file, job.record.fields)
            except ScribeError as error:
                if not self._uploads.services.stopping.is_set():
                    await self._finish(job, Refusal(400, str(error)), None)
                return
            self._running[job.id] = work = Work(self._uploads, upload, cleanup.pop_all(), is_job=True)
            self._uploads.services.spawn(self._await(job, work))

    async def _await(self, job: StoredJob, work: Work) -> None:
        await asyncio.wait([work.task])
        if work.outcome and job.id in self._running:
            await self._finish(job, work.outcome, work.upload.seconds)

    async def _finish(self, job: StoredJob, outcome: Result | Refusal, seconds: float | None) -> None:
        """A full disk does not lose the result: it is stored once there is room."""
        while job.audio.exists() and not await asyncio.to_thread(_is_stored, job, outcome, seconds):
            if self._uploads.services.stopping.is_set():
                return
            await asyncio.sleep(1)
        self._running.pop(job.id, None)
        _delete_on_expiry(job)

    def _status(self, job: StoredJob) -> str:
        if job.record.expires is None:
            return "running" if (work := self._running.get(job.id)) and work.started else "queued"
        return "failed" if job.record.failure else "completed"

    def _describe(self, job: StoredJob) -> Json:
        record, status, work = job.record, self._status(job), self._running.get(job.id)
        return {
            "id": job.id,
            "object": "transcription.job",
            "status": status,
            "progress": 1.0 if status == "completed" else work.upload.progress if work else 0,
            "duration": work.upload.seconds if work else record.seconds,
            "created_at": int(record.created),
            "expires_at": record.expires and int(record.expires),
            "error": error_of(Refusal(*record.failure)) if record.failure else None,
        }

    def _of(self, request: Request) -> list[StoredJob]:
        return [job for job in stored_jobs() if job.record.owner == owner_of(request)]

    def _named(self, request: Request) -> StoredJob:
        for job in self._of(request):
            if job.id == request.path_params["id"]:
                return job
        raise Refusal(404, "There is no such job. It may have expired. Send the recording again.")


def _is_stored(job: StoredJob, outcome: Result | Refusal, seconds: float | None) -> bool:
    with suppress(OSError):
        job.finish(outcome, seconds)
        return True
    return False


def _delete_on_expiry(job: StoredJob) -> None:
    """The timer stands still while the machine sleeps, so `stored_jobs` checks the time as well."""
    asyncio.get_running_loop().call_later((job.record.expires or 0) - time.time(), job.delete)
