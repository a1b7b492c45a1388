"""Deepgram's live protocol. docs/reference/compatible-apis.md describes it."""

import asyncio

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocket

from server.core.limits import Refusal
from server.core.services import Api, Services
from server.deepgram.options import read_options
from server.deepgram.responses import refuse
from server.deepgram.stream import Stream

PATH = "/v1/listen"


def api(services: Services) -> Api:
    async def listen(socket: WebSocket) -> None:
        options = read_options(socket.query_params)
        with services.stream():
            stream = await asyncio.to_thread(Stream, socket, services, options)
            await stream.serve()
        await stream.finish_sending()

    async def recorded(_: Request) -> Response:
        raise Refusal(400, f"{PATH} takes a WebSocket only. Send a recording to /v1/audio/transcriptions.")

    return Api([WebSocketRoute(PATH, listen), Route(PATH, recorded, methods=["GET", "POST"])], refuse)
