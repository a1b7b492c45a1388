"""Uploads that are polled. They live in memory only, and each is its owner's alone."""

import asyncio
import secrets
import time
from dataclasses import dataclass, field

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from dictation.export.transcript import Transcript
from server.auth.access import owner_of
from server.core.limits import Refusal
from server.openai.form import Fields
from server.openai.responses import Json, error_of
from server.openai.work import UploadQueue, Work

PATH = "/v1/jobs"
KEPT_SECONDS = 24 * 3600.0
MOST_JOBS_EACH = 100


@dataclass
class Job:
    owner: str
    work: Work
    id: str = field(default_factory=lambda: f"job_{secrets.token_hex(12)}")
    created: float = field(default_factory=time.time)
    expires: float | None = None

    @property
    def status(self) -> str:
        if self.expires is None:
            return "running" if self.work.started else "queued"
        return "completed" if isinstance(self.work.outcome, Transcript) else "failed"

    def describe(self) -> Json:
        upload, outcome, status = self.work.upload, self.work.outcome, self.status
        return {
            "id": self.id,
            "object": "transcription.job",
            "status": status,
            "progress": 1.0 if status == "completed" else upload.progress,
            "duration": upload.seconds,
            "created_at": int(self.created),
            "expires_at": self.expires and int(self.expires),
            "error": error_of(outcome) if status == "failed" and isinstance(outcome, Refusal) else None,
        }


class Jobs:
    def __init__(self, uploads: UploadQueue) -> None:
        self._uploads = uploads
        self._jobs: dict[str, Job] = {}

    async def create(self, request: Request) -> Response:
        if len(self._of(request)) >= MOST_JOBS_EACH:
            raise Refusal(429, f"This token has {MOST_JOBS_EACH} jobs. Delete some that have ended.")
        job = Job(owner_of(request), await self._uploads.take(request, is_job=True))
        self._jobs[job.id] = job
        job.work.task.add_done_callback(lambda _: self._set_expiry(job))
        return JSONResponse(job.describe(), 202, {"location": f"{PATH}/{job.id}"})

    async def listing(self, request: Request) -> Response:
        return JSONResponse({"object": "list", "data": [job.describe() for job in self._of(request)[::-1]]})

    async def poll(self, request: Request) -> Response:
        return JSONResponse(self._named(request).describe())

    async def result(self, request: Request) -> Response:
        job, fields = self._named(request), Fields(request.query_params.multi_items())
        wanted = fields.response_options(job.work.wanted)
        fields.refuse_the_rest()
        if job.expires is None:
            raise Refusal(409, f"The job is still {job.status}. Poll it until it is completed.")
        return await job.work.answer(wanted)

    async def delete(self, request: Request) -> Response:
        job = self._named(request)
        del self._jobs[job.id]
        job.work.abandon()
        return JSONResponse({"id": job.id, "object": "transcription.job", "deleted": True})

    def _set_expiry(self, job: Job) -> None:
        job.expires = time.time() + KEPT_SECONDS
        asyncio.get_running_loop().call_later(KEPT_SECONDS, self._jobs.pop, job.id, None)

    def _of(self, request: Request) -> list[Job]:
        # The timer stands still while the machine sleeps.
        for expired in [job for job in self._jobs.values() if job.expires and job.expires <= time.time()]:
            del self._jobs[expired.id]
        return [job for job in self._jobs.values() if job.owner == owner_of(request)]

    def _named(self, request: Request) -> Job:
        for job in self._of(request):
            if job.id == request.path_params["id"]:
                return job
        raise Refusal(
            404, "There is no such job. It may have expired, or the server restarted. Send it again."
        )
