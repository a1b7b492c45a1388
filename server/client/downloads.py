"""Save a dictation on the client's machine: as an export, or as a plain copy of the text on the screen."""

import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from dictation.document.entries import Details
from dictation.document.runs import Run
from dictation.export import Transcript, check_target, write_export, write_target
from dictation.journal.store import Store
from dictation.protocol.events import Ready
from scribe_live.errors import ScribeError
from scribe_live.files.atomic import write_whole
from scribe_live.paths import home_folder
from server.client.client import Client
from server.client.connect import Unreachable, http_request, token_for

_TIMED = {".json", ".srt", ".vtt"}


def keep_text(ready: Ready, text: str) -> Path:
    """Return a file with `text`: the server's own if it is here and complete, or else a new private one."""
    with suppress(OSError, UnicodeError):
        if ready.text_file and Path(ready.text_file).read_text("utf-8") == f"{text}\n":
            return Path(ready.text_file)
    store = Store()
    # In the dictation's own folder, it is deleted with the dictation.
    folder = store.folder(ready.id).path if store.has(ready.id) else home_folder().absolute()
    path = folder / f"screen-{quote(ready.id, safe='')}.txt"
    write_whole(path, f"{text}\n".encode())
    return path


def export_to(client: Client, text: str, path: Path, overwrite: bool) -> bool:
    """Write the server's own export. If that server is lost, write the bare `text` and return False."""
    ready, store, ending = client.ready, Store(), path.suffix.lower()
    check_target(path, overwrite=overwrite)
    if store.has(ready.id):
        write_export(Transcript.of(store.folder(ready.id)), path, overwrite=overwrite)
        return True
    if client.connected:
        with suppress(Unreachable):
            route = f"/v1/dictations/{quote(ready.id, safe='')}{ending}"
            write_target(http_request(client.url, token_for(client.url), route), path, overwrite=overwrite)
            return True
    if ending in _TIMED:
        raise ScribeError("The times are on the server, which is lost. Export as .docx, .odt or .txt.")
    details = Details(
        created=time.time(),
        language=ready.language,
        model=ready.model,
        name=ready.name,
        heading=ready.heading,
        mode=ready.mode,
    )
    write_export(Transcript(ready.id, details, [Run(text, text, 0, 0)]), path, overwrite=overwrite)
    return False
