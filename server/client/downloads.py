"""Save a dictation on the client's machine: as an export, or as a plain copy of the text on the screen."""

import json
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from dictation.document.entries import Details
from dictation.document.runs import Run
from dictation.export import Transcript, check_target, write_export, write_target
from dictation.export.unchecked import unchecked_in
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


def export_to(client: Client, text: str, path: Path, overwrite: bool) -> str:
    """Write the server's own export, or the bare `text` if that server is lost. Give any warning."""
    ready, store, ending = client.ready, Store(), path.suffix.lower()
    check_target(path, overwrite=overwrite)
    if store.has(ready.id):
        write_export(transcript := Transcript.of(store.folder(ready.id)), path, overwrite=overwrite)
        return unchecked_in(transcript)
    if client.connected:
        with suppress(Unreachable):
            route, token = f"/v1/dictations/{quote(ready.id, safe='')}", token_for(client.url)
            content, about = (http_request(client.url, token, each) for each in (route + ending, route))
            write_target(content, path, overwrite=overwrite)
            return str(json.loads(about)["unchecked"])
    if ending in _TIMED:
        raise ScribeError("The times are on the server, which is lost. Export as .docx, .odt or .txt.")
    details = Details(
        created=time.time(),
        language=ready.language,
        model=ready.model,
        name=ready.name,
        heading=ready.heading,
        fields=ready.fields,
        mode=ready.mode,
    )
    write_export(Transcript(ready.id, details, [Run(text, text, 0, 0)]), path, overwrite=overwrite)
    return "The server is lost, so it has the text without its style, chosen kinds or corrections."
