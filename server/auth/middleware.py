"""Check every request before it reaches a route, and word each refusal in the error format of its API."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from starlette.requests import ClientDisconnect, HTTPConnection
from starlette.routing import Match
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from scribe_live.errors import ScribeError
from server.auth.access import Access
from server.auth.tokens import MACHINE
from server.core.limits import Refusal
from server.core.services import FAULT, Api, Services

_RECHECK_SECONDS = 1
_POLICY_VIOLATION, _INTERNAL_ERROR = 1008, 1011
_NO_SUCH_ROUTE = "Nothing is served at this address. Dictation is the WebSocket /v1/dictate."


class AuthMiddleware:
    def __init__(self, app: ASGIApp, access: Access, services: Services, apis: Sequence[Api]) -> None:
        self._app = app
        self._access = access
        self._services = services
        self._apis = apis

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        connection, api, answered = HTTPConnection(scope), self._api_for(scope), False

        async def answer(message: Message) -> None:
            nonlocal answered
            answered = True
            await send(message)

        try:
            self._access.check_host_and_origin(connection)
            if scope["path"] == "/health" and api:
                return await self._app(scope, receive, answer)
            scope["owner"] = self._access.owner(connection)
            if api is None:
                raise Refusal(404, _NO_SUCH_ROUTE)
            with self._services.client():
                return await self._serve(connection, receive, answer)
        except ClientDisconnect:
            return None
        except ScribeError as error:
            refusal = error if isinstance(error, Refusal) else Refusal(400, str(error))
        except Exception as fault:
            self._services.report(fault)
            refusal = Refusal(500, FAULT)
        self._services.metrics.refusals.labels(refusal.status).inc()
        if not answered:
            await (api or Api(())).refuse(refusal, connection)(scope, receive, send)
        elif scope["type"] == "websocket":
            code = _INTERNAL_ERROR if refusal.status == 500 else _POLICY_VIOLATION
            with suppress(OSError, RuntimeError):  # It may be closed already.
                await send({"type": "websocket.close", "code": code})
        return None

    async def _serve(self, connection: HTTPConnection, receive: Receive, send: Send) -> None:
        """A revoked token loses its open connections too."""
        if connection.scope["owner"] == MACHINE:
            return await self._app(connection.scope, receive, send)
        serving = asyncio.ensure_future(self._app(connection.scope, receive, send))
        try:
            while not (await asyncio.wait([serving], timeout=_RECHECK_SECONDS))[0]:
                self._access.owner(connection)
            return serving.result()
        finally:
            serving.cancel()

    def _api_for(self, scope: Scope) -> Api | None:
        fitting = (api for api in self._apis if any(r.matches(scope)[0] != Match.NONE for r in api.routes))
        return next(fitting, None)
