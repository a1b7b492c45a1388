"""Our own protocol: live dictations, and the stored ones."""

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocket

from server.dictations.connection import Connection
from server.dictations.hub import Hub
from server.dictations.records import Records
from server.messages import PATH
from server.schema import schema
from server.services import Api, Services


def api(services: Services) -> Api:
    hub = Hub(services)
    records = Records(hub)

    async def dictate(socket: WebSocket) -> None:
        await Connection(socket, hub).serve()

    async def describe(_: Request) -> Response:
        return JSONResponse(schema(), media_type="application/schema+json")

    return Api(
        [
            WebSocketRoute(PATH, dictate),
            Route("/v1/schema", describe),
            Route("/v1/dictations", records.listing),
            Route("/v1/dictations/{id}.{format}", records.export),
        ]
    )
