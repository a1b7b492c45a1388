"""The routes."""

from collections.abc import Collection

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import HTTPConnection, Request
from starlette.responses import JSONResponse, PlainTextResponse
from starlette.routing import Route, WebSocketRoute
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocket

from dictation.engine import Engines
from dictation.events import PROTOCOL_VERSION
from server.access import refusal
from server.connection import Connection
from server.messages import PATH


def create_app(engines: Engines, token: str, origins: Collection[str] = ()) -> Starlette:
    async def health(_: Request) -> JSONResponse:
        return JSONResponse({"status": "ok", "protocol": PROTOCOL_VERSION})

    async def dictate(socket: WebSocket) -> None:
        await Connection(socket, engines).serve()

    def guarded(app: ASGIApp) -> ASGIApp:
        async def guard(scope: Scope, receive: Receive, send: Send) -> None:
            refused = scope["path"] != "/health" and refusal(HTTPConnection(scope).headers, token, origins)
            answer = PlainTextResponse(refused[1], refused[0]) if refused else app
            await answer(scope, receive, send)

        return guard

    routes = [Route("/health", health), WebSocketRoute(PATH, dictate)]
    return Starlette(routes=routes, middleware=[Middleware(guarded)])
