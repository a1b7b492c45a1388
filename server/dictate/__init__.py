"""Our own protocol: live dictations, and the stored ones."""

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocket

from server.core.services import Api, Services
from server.dictate.connection import Connection
from server.dictate.http import DictationRoutes
from server.dictate.records import RecordRoutes
from server.dictate.rooms import Rooms
from server.protocol.messages import PATH
from server.protocol.schema import schema


def api(services: Services) -> Api:
    rooms = Rooms(services)
    routes, records = DictationRoutes(rooms), RecordRoutes(rooms)

    async def dictate(socket: WebSocket) -> None:
        await Connection(socket, rooms).serve()

    async def describe(_: Request) -> Response:
        return JSONResponse(schema(), media_type="application/schema+json")

    return Api(
        [
            WebSocketRoute(PATH, dictate),
            Route("/v1/schema", describe),
            Route("/v1/dictations", routes.listing),
            Route("/v1/dictations/{id}.{format}", routes.export),
            Route("/v1/dictations/{id}", routes.about),
            Route("/v1/dictations/{id}", records.change, methods=["PATCH", "DELETE"]),
            Route("/v1/dictations/{id}/details", records.details),
            Route("/v1/dictations/{id}/audio", records.audio),
        ]
    )
