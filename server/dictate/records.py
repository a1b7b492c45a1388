"""One stored dictation over HTTP, live or not: its details, its audio, renaming and deletion."""

import asyncio
import math
from contextlib import suppress
from typing import Annotated, Any

import msgspec
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from dictation.journal.journal import TEXT, BusyError, Folder
from dictation.journal.store import Store
from dictation.journal.takeover import is_awaited
from dictation.protocol.operations import Short
from models.audio import to_pcm, to_wav
from models.recogniser import to_samples
from server.auth.access import owner_of
from server.core.limits import Refusal, read_body
from server.dictate.http import PRIVATE
from server.dictate.rooms import Rooms
from server.dictate.stored import full_id, is_finished, own_details

_LONGEST_CLIP_SECONDS = 120
_MOST_NAMES_BYTES = 2**16


class _Names(msgspec.Struct, forbid_unknown_fields=True):
    name: Short
    heading: Annotated[str, msgspec.Meta(max_length=5000)] | None = None


class RecordRoutes:
    def __init__(self, rooms: Rooms) -> None:
        self._rooms = rooms

    async def details(self, request: Request) -> Response:
        """Quick enough for a reader to ask every few seconds whether someone has resumed it."""
        folder = await _own_folder(request)
        live = bool(self._rooms.room_of(folder.id, owner_of(request)))
        return JSONResponse(await asyncio.to_thread(_details_of, folder, live), headers=PRIVATE)

    async def audio(self, request: Request) -> Response:
        start = end = math.nan
        with suppress(KeyError, ValueError):
            start, end = (float(request.query_params[edge]) for edge in ("start", "end"))
        if not 0 <= start < end <= start + _LONGEST_CLIP_SECONDS < 10**9:
            raise Refusal(400, "Give `start` and `end` in seconds, at most two minutes apart.")
        folder = await _own_folder(request)
        audio = await asyncio.to_thread(folder.audio, to_samples(start), to_samples(end))
        if not audio.any():
            raise Refusal(404, "That text has no audio: it was typed, or its audio was dropped.")
        return Response(to_wav(to_pcm(audio)), media_type="audio/wav", headers=PRIVATE)

    async def change(self, request: Request) -> Response:
        folder = await _own_folder(request)
        try:
            if request.method == "DELETE":
                await asyncio.to_thread(Store().delete, folder.id)
            else:
                names = msgspec.json.decode(await read_body(request, _MOST_NAMES_BYTES), type=_Names)
                await asyncio.to_thread(Store().rename, folder.id, names.name, names.heading)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise Refusal(400, f"Send a JSON object with `name`, and perhaps `heading` ({error}).") from None
        except BusyError as error:
            raise Refusal(409, str(error)) from None
        return Response(status_code=204)


async def _own_folder(request: Request) -> Folder:
    owner = owner_of(request)
    wanted = await asyncio.to_thread(full_id, request.path_params["id"], owner)
    await asyncio.to_thread(own_details, wanted, owner)
    return Store().folder(wanted)


def _details_of(folder: Folder, live: bool) -> dict[str, Any]:
    details, version = folder.details(), ""
    with suppress(OSError):
        version = str((folder.path / TEXT).stat().st_mtime_ns)
    interrupted = not live and (is_awaited(details.speakers) or not is_finished(folder))
    return {"script": details.script, "live": live, "interrupted": interrupted, "version": version}
