"""Assemble the web application from the routes of each protocol."""

from collections.abc import Collection

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from dictation.engines.by_language import Engines
from dictation.protocol.events import PROTOCOL_VERSION
from server import deepgram, dictate, openai, page
from server.auth.access import Access
from server.auth.middleware import AuthMiddleware
from server.core.limits import Limits
from server.core.services import Api, Services


def create_app(
    engines: Engines,
    token: str,
    origins: Collection[str] = (),
    hosts: Collection[str] = (),
    limits: Limits | None = None,
) -> Starlette:
    services = Services(engines, limits or Limits())
    apis = [module.api(services) for module in (dictate, deepgram, openai, page)] + [_monitoring(services)]
    app = Starlette(
        routes=[route for api in apis for route in api.routes],
        middleware=[
            Middleware(CORSMiddleware, allow_origins=list(origins), allow_methods=["*"], allow_headers=["*"]),
            Middleware(AuthMiddleware, Access(token, origins, hosts), services, apis),
        ],
    )
    app.state.services = services
    return app


def _monitoring(services: Services) -> Api:
    async def health(_: Request) -> Response:
        services.check_running()
        return JSONResponse({"status": "ok", "protocol": PROTOCOL_VERSION})

    async def metrics(_: Request) -> Response:
        return Response(generate_latest(services.metrics.registry), media_type=CONTENT_TYPE_LATEST)

    return Api([Route("/health", health), Route("/metrics", metrics)])
