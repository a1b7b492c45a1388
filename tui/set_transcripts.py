"""The transcripts of a set's recordings, kept so that a stopped evaluation goes on where it was."""

import os
import time
from contextlib import suppress
from tempfile import NamedTemporaryFile

import msgspec

from dictation.settings import home_folder

_LAYOUT = "v1"
_KEPT_SECONDS = 30 * 24 * 3600


class Transcripts:
    """One file for each, which only its owner can read, and which goes 30 days after its last use."""

    def __init__(self) -> None:
        self.folder = home_folder() / "evaluations" / _LAYOUT
        for folder in (self.folder.parent, self.folder):
            folder.mkdir(mode=0o700, exist_ok=True)
        for path in self.folder.iterdir():
            with suppress(FileNotFoundError):  # Another run got there first.
                if path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    path.unlink()

    def get(self, key: str) -> str | None:
        """As JSON, a file that a power cut left empty cannot pass for a recording with no words."""
        path = self.folder / f"{key}.json"
        try:
            text = msgspec.json.decode(path.read_bytes(), type=str)
            os.utime(path)
        except (FileNotFoundError, ValueError):
            return None
        return text

    def put(self, key: str, text: str) -> None:
        with NamedTemporaryFile(dir=self.folder, delete=False) as file:
            file.write(msgspec.json.encode(text))
        (self.folder / file.name).replace(self.folder / f"{key}.json")
