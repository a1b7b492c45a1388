"""All stored dictations."""

import logging
import secrets
import shutil
import tempfile
from contextlib import suppress
from datetime import datetime
from itertools import product
from pathlib import Path

import msgspec
import regex

from dictation.document.entries import Details
from dictation.journal.clips import remove_clips
from dictation.journal.journal import AUDIO, JOURNAL, TEXT, Folder
from dictation.journal.sqlite import explained
from models.recogniser import to_seconds
from scribe_live.errors import ScribeError
from scribe_live.paths import home_folder

log = logging.getLogger(__name__)

_ID = regex.compile(r"[0-9a-f]{8}")  # Nothing else ever becomes part of a path.


class Summary(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    name: str
    created: datetime
    language: str
    model: str
    seconds: float
    has_audio: bool
    untranscribed_seconds: float
    text_file: str


def local_time(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds).astimezone()


class Store:
    def __init__(self) -> None:
        self._root = home_folder().absolute() / "dictations"

    def has(self, wanted: str) -> bool:
        path = self._root / wanted.lower()
        return bool(_ID.fullmatch(path.name) and path.name == wanted.lower()) and any(
            (path / name).exists() for name in (JOURNAL, TEXT)
        )

    def folder(self, wanted: str) -> Folder:
        if not self.has(wanted):
            raise ScribeError(f"There is no dictation {wanted!r}. `scribe-live list` shows the ids.")
        return Folder(self._root / wanted.lower())

    def create(self, details: Details) -> Folder:
        folder = Folder(self._root / secrets.token_hex(4))
        folder.create(details)
        return folder

    def summary(self, wanted: str) -> Summary:
        folder = self.folder(wanted)
        details, transcribed_to, audio = folder.details(), folder.transcribed_to(), folder.audio_length()
        return Summary(
            id=folder.id,
            name=details.name,
            created=local_time(details.created),
            language=details.language,
            model=details.model,
            seconds=to_seconds(max(transcribed_to, audio)),
            has_audio=audio > 0,
            untranscribed_seconds=to_seconds(max(0, audio - transcribed_to)),
            text_file=str(folder.path / TEXT),
        )

    def summaries(self, owner: str | None = None) -> list[Summary]:
        """Newest first. One that cannot be read does not hide the others."""
        found = []
        for name in filter(self.has, (path.name for path in self._root.glob("*"))):
            try:
                if owner is None or self.folder(name).details().owner == owner:
                    found.append(self.summary(name))
            except ScribeError as error:
                log.warning("%s", error)
        return sorted(found, key=lambda summary: summary.created, reverse=True)

    def rename(self, wanted: str, name: str, heading: str | None = None) -> None:
        folder = self.folder(wanted)
        with folder.locked():
            details = folder.details()
            heading = details.heading if heading is None else heading
            folder.rewrite(msgspec.structs.replace(details, name=name, heading=heading))

    def drop_audio(self, wanted: str) -> None:
        folder = self.folder(wanted)
        with folder.locked():
            if folder.audio_length() > folder.transcribed_to():
                raise ScribeError(f"Some audio of {folder.id} is not transcribed yet. Export it first.")
            _remove_copies(folder, "unsent-{}-*.wav")
            _remove(folder, f"{AUDIO}-*", AUDIO)

    def delete(self, wanted: str) -> None:
        folder = self.folder(wanted)
        with folder.locked():
            _remove_copies(folder, "unsent-{}-*.wav", "screen-{}.txt")
            # The journal goes last, so that an interrupted deletion is still listed, and can be repeated.
            _remove(folder, f"{AUDIO}-*", AUDIO, f"{TEXT}*", f"{JOURNAL}-*", JOURNAL)
        with explained(folder.path):
            shutil.rmtree(folder.path)


def _remove(folder: Folder, *patterns: str) -> None:
    with explained(folder.path):
        for pattern in patterns:
            for path in folder.path.glob(pattern):
                path.unlink()


def _remove_copies(folder: Folder, *names: str) -> None:
    """Remove its training clips, and the files of these names that its clients saved on this machine."""
    with explained(folder.path):
        remove_clips(folder)
        for place, name in product((home_folder(), Path(tempfile.gettempdir())), names):
            for path in place.glob(name.format(folder.id)):
                with suppress(PermissionError):  # In the temporary folder, it may be another account's.
                    path.unlink()
