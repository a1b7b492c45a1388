"""An upload's body, within its limits. The file gets no name on the disk, so not even a crash leaves it."""

import asyncio
import shutil
import tempfile
from collections.abc import AsyncGenerator
from pathlib import Path

from starlette.datastructures import FormData
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request

from server.core.limits import Refusal

STALL_SECONDS = 60.0
SPARE_DISK_BYTES = 256 * 2**20
"""Left for the journals of live dictations."""

_LONGEST_FIELD = 16 * 2**10
_MOST_FIELDS = 500
_AROUND_FILE = 2**16  # The limit is the file's, and the fields come on top.
_DISK_STEP = 8 * 2**20
NO_DISK = "The server's disk has no room for this upload. Free some space there, or send a smaller file."


async def receive_form(request: Request, most_bytes: int) -> FormData:
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        raise Refusal(400, "Send the recording as multipart/form-data, in the field `file`.")
    check_size(int(request.headers.get("content-length", 0)) - _AROUND_FILE, most_bytes)
    parser = MultiPartParser(
        request.headers,
        _body(request, most_bytes),
        max_files=1,
        max_fields=_MOST_FIELDS,
        max_part_size=_LONGEST_FIELD,
    )
    try:
        return await parser.parse()
    except MultiPartException as error:
        raise Refusal(
            400, f"The form cannot be read. {error.message} Correct it, and send it again."
        ) from None
    except TimeoutError:
        raise Refusal(408, f"The upload stalled for {STALL_SECONDS:.0f} seconds. Send it again.") from None
    except OSError:
        raise Refusal(507, NO_DISK) from None


def check_size(size: int, most_bytes: int) -> None:
    if size > most_bytes:
        raise Refusal(
            413, f"The upload is over the limit of {most_bytes:,} bytes. Compress it, or send it in parts."
        )


def check_room(folder: Path, size: int) -> None:
    if shutil.disk_usage(folder).free - size < SPARE_DISK_BYTES:
        raise Refusal(507, NO_DISK)


async def _body(request: Request, most_bytes: int) -> AsyncGenerator[bytes, None]:
    chunks, size = request.stream(), 0
    while chunk := await asyncio.wait_for(anext(chunks, b""), STALL_SECONDS):
        size += len(chunk)
        check_size(size - _AROUND_FILE, most_bytes)
        if size % _DISK_STEP < len(chunk):
            check_room(Path(tempfile.gettempdir()), 0)
        yield chunk
