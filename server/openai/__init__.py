"""OpenAI's transcription API, and jobs for long recordings. See docs/reference/compatible-apis.md."""

import asyncio
from contextlib import ExitStack
from pathlib import Path

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from server.core.limits import Refusal
from server.core.services import Api, Services
from server.openai.jobs import PATH, Jobs
from server.openai.responses import answer, refuse
from server.openai.work import UploadQueue, Work

_STOPPING = "The server is stopping. Send the recording again once it is back."


def api(services: Services) -> Api:
    uploads = UploadQueue(services)
    jobs = Jobs(uploads)
    services.resumers.append(jobs.resume)

    async def transcribe(request: Request) -> Response:
        with ExitStack() as cleanup:
            file, fields = await uploads.receive(request, cleanup)
            translate = request.url.path.endswith("/translations")
            upload, wanted = await uploads.prepare(file, fields, translate=translate)
            work = Work(uploads, upload, cleanup.pop_all(), is_job=False)
        gone = asyncio.ensure_future(request.receive())  # After the body, only a disconnection can come.
        try:
            await asyncio.wait([work.task, gone], return_when=asyncio.FIRST_COMPLETED)
            if gone.done():
                raise ClientDisconnect
        finally:
            gone.cancel()
            work.abandon()
        if work.outcome is None or isinstance(work.outcome, Refusal):
            raise work.outcome or Refusal(503, _STOPPING)
        return await asyncio.to_thread(answer, work.outcome, wanted)

    async def models(_: Request) -> Response:
        names = "whisper-1", Path(services.engines.get(None).model).name
        listed = [{"id": name, "object": "model", "created": 0, "owned_by": "scribe-live"} for name in names]
        return JSONResponse({"object": "list", "data": listed})

    return Api(
        [
            Route("/v1/audio/transcriptions", transcribe, methods=["POST"]),
            Route("/v1/audio/translations", transcribe, methods=["POST"]),
            Route("/v1/models", models),
            Route(PATH, jobs.create, methods=["POST"]),
            Route(PATH, jobs.listing),
            Route(PATH + "/{id}", jobs.poll),
            Route(PATH + "/{id}", jobs.delete, methods=["DELETE"]),
            Route(PATH + "/{id}/result", jobs.result),
        ],
        refuse,
    )
