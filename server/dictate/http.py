"""A token's stored dictations over HTTP: the list, and each as a file."""

import asyncio

import msgspec
from starlette.requests import Request
from starlette.responses import Response

from dictation.export import FORMATS, Transcript
from dictation.journal.store import Store
from server.auth.access import owner_of
from server.core.limits import Refusal
from server.dictate.rooms import Rooms
from server.dictate.stored import is_finished, own_details
from server.protocol.messages import Start

_PRIVATE = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}


class DictationRoutes:
    def __init__(self, rooms: Rooms) -> None:
        self._rooms = rooms

    async def listing(self, request: Request) -> Response:
        owner = owner_of(request)
        rows = [
            msgspec.to_builtins(summary) | {"live": bool(self._rooms.room_of(summary.id, owner))}
            for summary in await asyncio.to_thread(Store().summaries, owner)
        ]
        for row in rows:
            del row["text_file"]
        return Response(msgspec.json.encode(rows), media_type="application/json", headers=_PRIVATE)

    async def export(self, request: Request) -> Response:
        wanted, owner = request.path_params["id"], owner_of(request)
        if (ending := "." + request.path_params["format"].lower()) not in FORMATS:
            raise Refusal(404, f"That names no format. End it with one of: {', '.join(FORMATS)}.")
        await asyncio.to_thread(own_details, wanted, owner)
        folder = Store().folder(wanted)
        if room := self._rooms.room_of(wanted, owner):
            await room.settled()  # Its last words may still be with the recogniser.
        if not await asyncio.to_thread(is_finished, folder) and not self._rooms.room_of(wanted, owner):
            await self._rooms.open(Start(resume=wanted), owner).finish_alone()
        content = await asyncio.to_thread(lambda: FORMATS[ending](Transcript.of(folder)))
        name = {"Content-Disposition": f'attachment; filename="dictation-{folder.id}{ending}"'}
        return Response(content, media_type="application/octet-stream", headers=_PRIVATE | name)
