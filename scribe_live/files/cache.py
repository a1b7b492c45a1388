"""A disk cache for texts that are slow to get, so that a stopped run resumes where it was."""

import hashlib
import os
import time
from contextlib import suppress
from pathlib import Path

import msgspec

from scribe_live.errors import ScribeError
from scribe_live.files.atomic import write_whole


def digest(value: object) -> str:
    """The SHA-256 of a value as JSON, which is the same whichever format the value was read from."""
    return hashlib.sha256(msgspec.json.encode(value, order="deterministic")).hexdigest()


class Cache:
    """One file for each key, which only its owner can read. The folder is created by the first `put`."""

    def __init__(self, folder: Path, keep_days: int | None = None) -> None:
        """With `keep_days`, entries that have not been used for that long are deleted now."""
        self._folder = folder
        self._used: set[str] = set()
        for path in folder.glob("*") if keep_days else ():
            with suppress(OSError):  # Another run may have deleted it first.
                if (time.time() - path.stat().st_mtime) / (24 * 3600) > (keep_days or 0):
                    path.unlink()

    def get(self, key: str) -> str | None:
        self._used.add(key)
        try:
            text = (self._folder / key).read_bytes().decode()
        except (OSError, UnicodeError):
            return None
        with suppress(OSError):
            os.utime(self._folder / key)
        return text

    def put(self, key: str, text: str) -> None:
        self._used.add(key)
        try:
            for folder in (*reversed(self._folder.parents), self._folder):
                folder.mkdir(mode=0o700, exist_ok=True)
            write_whole(self._folder / key, text.encode())
        except OSError as error:
            raise ScribeError(
                f"Cannot keep the model's replies in {self._folder}: {error.strerror}. "
                "Make room there, or set SCRIBE_LIVE_HOME to another folder."
            ) from None

    def discard(self) -> None:
        """Delete the entries that this run has read or written."""
        for key in self._used:
            (self._folder / key).unlink(missing_ok=True)
