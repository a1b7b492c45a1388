"""Good replies, kept so that a stopped run resumes."""

import hashlib
import os
import tempfile
from pathlib import Path

import msgspec
from platformdirs import user_cache_path

from scribe_live.errors import ScribeError


def digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts, order="deterministic")).hexdigest()


def cache_folder() -> Path:
    """Replies quote the transcripts, so they move with the dictations."""
    home = os.environ.get("SCRIBE_LIVE_HOME")
    return (Path(home) if home else user_cache_path("scribe-live")) / "llm-replies" / "v1"


class Cache:
    """One file a reply, which only its owner can read."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def get(self, key: str) -> str:
        try:
            return (self._folder / key).read_text("utf-8", "replace")
        except OSError:
            return ""

    def put(self, key: str, reply: str) -> None:
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as file:
                file.write(reply.encode())
            Path(file.name).replace(self._folder / key)
        except OSError as error:
            raise ScribeError(
                f"Cannot keep the model's replies in {self._folder}: {error.strerror}. "
                "Make room there, or set SCRIBE_LIVE_HOME to another folder."
            ) from None
