"""Where the screen's text goes on this machine."""

import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from dictation.document.entries import Details
from dictation.document.runs import Run
from dictation.export import Transcript, write_export
from dictation.journal.store import Store
from dictation.protocol.events import Ready
from scribe_live.errors import ScribeError
from scribe_live.files.atomic import write_whole
from scribe_live.paths import home_folder

_TIMED = {".json", ".srt", ".vtt"}


def keep_text(ready: Ready, text: str) -> Path:
    """The server's plain copy if that is here and lacks nothing, or else a copy for its owner alone."""
    with suppress(OSError, UnicodeError):
        if ready.text_file and Path(ready.text_file).read_text("utf-8") == f"{text}\n":
            return Path(ready.text_file)
    store = Store()
    # In the dictation's own folder, it is deleted with the dictation.
    folder = store.folder(ready.id).path if store.has(ready.id) else home_folder().absolute()
    path = folder / f"screen-{quote(ready.id, safe='')}.txt"
    write_whole(path, f"{text}\n".encode())
    return path


def export_to(ready: Ready, text: str, path: Path, overwrite: bool) -> None:
    store = Store()
    if store.has(ready.id):
        paper = Transcript.of(store.folder(ready.id))
    elif path.suffix.lower() in _TIMED:
        raise ScribeError(f"The times are on the server. Run `scribe-live export {ready.id}` there for that.")
    else:
        details = Details(
            created=time.time(),
            language=ready.language,
            model=ready.model,
            name=ready.name,
            heading=ready.heading,
            mode=ready.mode,
        )
        paper = Transcript(ready.id, details, [Run(text, text, 0, 0)])
    write_export(paper, path, overwrite=overwrite)
