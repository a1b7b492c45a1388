"""A token's stored dictations over HTTP: the list, and each as a file."""

import asyncio
from contextlib import suppress
from urllib.parse import quote

import msgspec
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from dictation.export import FORMATS, Transcript
from dictation.export.incomplete import with_rest_as_gap
from dictation.export.unchecked import unchecked_in
from dictation.journal.store import Store
from scribe_live.errors import ScribeError
from server.auth.access import owner_of
from server.core.limits import Refusal
from server.dictate.rooms import Rooms
from server.dictate.stored import full_id, is_finished, own_details
from server.protocol.messages import Start

PRIVATE = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}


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
        return Response(msgspec.json.encode(rows), media_type="application/json", headers=PRIVATE)

    async def export(self, request: Request) -> Response:
        if (ending := "." + request.path_params["format"].lower()) not in FORMATS:
            raise Refusal(404, f"That names no format. End it with one of: {', '.join(FORMATS)}.")
        transcript = await self._transcript(request)
        try:
            content = await asyncio.to_thread(FORMATS[ending], transcript)
        except ScribeError as error:
            raise Refusal(409, f"On the server: {error}") from None
        name = f'filename="dictation-{transcript.id}{ending}"'
        if not (own := transcript.file_stem).startswith("dictation-"):
            name += f"; filename*=UTF-8''{quote(own + ending)}"
        headers = PRIVATE | {"Content-Disposition": f"attachment; {name}"}
        return Response(content, media_type="application/octet-stream", headers=headers)

    async def about(self, request: Request) -> Response:
        """What a front end needs beside an export: the file's name, and what to tell the user."""
        transcript = await self._transcript(request)
        unchecked = await asyncio.to_thread(unchecked_in, transcript)
        return JSONResponse({"file_stem": transcript.file_stem, "unchecked": unchecked}, headers=PRIVATE)

    async def _transcript(self, request: Request) -> Transcript:
        owner = owner_of(request)
        wanted = await asyncio.to_thread(full_id, request.path_params["id"], owner)
        await asyncio.to_thread(own_details, wanted, owner)
        folder = Store().folder(wanted)
        if room := self._rooms.room_of(wanted, owner):
            await room.settled()  # Its last words may still be with the recogniser.
        is_left = not await asyncio.to_thread(is_finished, folder) and not self._rooms.room_of(wanted, owner)
        if is_left:
            with suppress(ScribeError):  # With no model or no room, the text so far is still given.
                await self._rooms.open(Start(resume=wanted), owner).finish_alone()
        transcript = await asyncio.to_thread(Transcript.of, folder)
        if is_left:
            transcript = await asyncio.to_thread(with_rest_as_gap, transcript, folder)
        return transcript
