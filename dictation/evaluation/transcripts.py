"""The transcripts of a set's recordings, kept so that a stopped evaluation goes on where it was."""

import os
import time
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import msgspec

from dictation.settings import home_folder

_LAYOUT = "v1"
_KEPT_SECONDS = 30 * 24 * 3600


class Transcripts:
    """One file for each, which only its owner can read. One that a run leaves behind goes after 30 days."""

    def __init__(self) -> None:
        self._used: set[str] = set()

    @cached_property
    def folder(self) -> Path:
        folder = home_folder() / "evaluations" / _LAYOUT
        for each in (folder.parent, folder):
            each.mkdir(mode=0o700, exist_ok=True)
        for path in folder.iterdir():
            with suppress(FileNotFoundError):  # Another run got there first.
                if path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    path.unlink()
        return folder

    def discard(self) -> None:
        """Those of this run, once it has its answer."""
        for key in self._used:
            (self.folder / f"{key}.json").unlink(missing_ok=True)

    def get(self, key: str) -> str | None:
        """As JSON, a file that a power cut left empty cannot pass for a recording with no words."""
        self._used.add(key)
        path = self.folder / f"{key}.json"
        try:
            text = msgspec.json.decode(path.read_bytes(), type=str)
            os.utime(path)
        except (FileNotFoundError, ValueError):
            return None
        return text

    def put(self, key: str, text: str) -> None:
        from dictation.journal.journal import write_whole

        write_whole(self.folder / f"{key}.json", msgspec.json.encode(text))
