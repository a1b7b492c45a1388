"""OpenAI's transcription API, and jobs for long recordings. See docs/reference/compatible-apis.md."""

import asyncio
from pathlib import Path

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from server.core.services import Api, Services
from server.openai.jobs import PATH, Jobs
from server.openai.responses import refuse
from server.openai.work import UploadQueue


def api(services: Services) -> Api:
    uploads = UploadQueue(services)
    jobs = Jobs(uploads)

    async def transcribe(request: Request) -> Response:
        work = await uploads.take(request, translate=request.url.path.endswith("/translations"))
        gone = asyncio.ensure_future(request.receive())  # After the body, only a disconnection can come.
        try:
            await asyncio.wait([work.task, gone], return_when=asyncio.FIRST_COMPLETED)
            if gone.done():
                raise ClientDisconnect
        finally:
            gone.cancel()
            work.abandon()
        return await work.answer(work.wanted)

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
