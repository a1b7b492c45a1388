"""All stored dictations."""

import secrets
import shutil
import tempfile
from contextlib import suppress
from datetime import datetime
from itertools import product
from pathlib import Path

import msgspec
import regex
from msgspec.structs import replace

from dictation.document.entries import Details
from dictation.document.revisions import Revisions
from dictation.journal.clips import remove_clips
from dictation.journal.index import Index, Row
from dictation.journal.journal import AUDIO, JOURNAL, TEXT, Folder
from dictation.journal.search import needles_of, terms_of
from dictation.journal.sqlite import explained
from models.recogniser import to_seconds
from scribe_live.errors import ScribeError
from scribe_live.paths import home_folder

_ID = regex.compile(r"[0-9a-f]{8}")  # Nothing else ever becomes part of a path.
_OPENING_LETTERS = 80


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
    paper: str
    case: str
    parties: str
    opening: str
    """The first words of the text."""

    @property
    def title(self) -> str:
        """What a list calls it."""
        return " ".join((self.name or f"{self.case} {self.parties}".strip() or self.opening).split())


def local_time(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds).astimezone()


class Store:
    def __init__(self) -> None:
        self._root = home_folder().absolute() / "dictations"
        self._index = Index(self._root, self._row)

    def has(self, wanted: str) -> bool:
        path = self._root / wanted.lower()
        return bool(_ID.fullmatch(path.name) and path.name == wanted.lower()) and any(
            (path / name).exists() for name in (JOURNAL, TEXT)
        )

    def resolve(self, wanted: str, owner: str | None = None) -> str:
        """The id that `wanted` stands for: itself, the only one that begins so, or for `last` the newest."""
        if self.has(key := wanted.lower()):
            return key
        found = []
        if key == "last":
            found = [each.id for each in self.summaries(owner, most=1)]
        elif key and _ID.fullmatch(key.ljust(8, "0")):
            found = sorted(filter(self.has, (path.name for path in self._root.glob(f"{key}*"))))
            found = [each for each in found if owner is None or self.folder(each).details().owner == owner]
        if not found:
            raise ScribeError(f"There is no dictation {wanted!r}. `scribe-live list` shows the ids.")
        if len(found) > 1:
            raise ScribeError(
                f"{len(found)} ids begin with {wanted!r}, such as {found[0]} and {found[1]}. Give more of it."
            )
        return found[0]

    def folder(self, wanted: str) -> Folder:
        return Folder(self._root / self.resolve(wanted))

    def create(self, details: Details) -> Folder:
        folder = Folder(self._root / secrets.token_hex(4))
        folder.create(details)
        return folder

    def summary(self, wanted: str) -> Summary:
        folder = self.folder(wanted)
        return _summary(folder, folder.details(), _text_of(folder, _is_open(folder)))

    def summaries(self, owner: str | None = None, search: str = "", most: int | None = None) -> list[Summary]:
        """Newest first. With `search`, those whose name, fields and text together have all its words."""
        if not (needles := needles_of(search)) and search.strip():
            return []
        rows = self._index.select(needles, owner, most)
        return [  # The home folder and the time zone may have changed since it was indexed.
            replace(each, created=each.created.astimezone(), text_file=f"{self._root}/{each.id}/{TEXT}")
            for each in msgspec.json.decode(b"[" + b",".join(rows) + b"]", type=list[Summary])
        ]

    def _row(self, name: str) -> Row | None:
        if not self.has(name):
            return None
        is_open = _is_open(folder := Folder(self._root / name))
        details, text = folder.details(), _text_of(folder, is_open)
        fields, summary = details.fields, _summary(folder, details, text)
        about = (name, details.name, details.heading, fields.case, fields.parties, fields.witness)
        terms = terms_of("\n".join([*about, fields.paper, text]))
        return Row(details.created, details.owner, msgspec.json.encode(summary), terms, is_open)

    def rename(self, wanted: str, name: str, heading: str | None = None) -> None:
        folder = self.folder(wanted)
        with folder.locked():
            details = folder.details()
            if details.locked and heading is not None:
                raise ScribeError("This paper is locked, so its heading cannot be changed.")
            heading = details.heading if heading is None else heading
            folder.rewrite(replace(details, name=name, heading=heading))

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
            self._index.forget(folder.id)


def _is_open(folder: Folder) -> bool:
    """A journal has a write-ahead log while it is being written, and after a crash."""
    return (folder.path / f"{JOURNAL}-wal").exists()


def _text_of(folder: Folder, is_open: bool) -> str:
    """The plain copy is much quicker to read than the journal, but may lag behind an open one."""
    with suppress(OSError, UnicodeError):
        if not is_open and (text := (folder.path / TEXT).read_text("utf-8")):
            return text
    return Revisions(entry for _, entry in folder.entries()).document.text


def _summary(folder: Folder, details: Details, text: str) -> Summary:
    transcribed_to, audio = folder.transcribed_to(), folder.audio_length()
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
        paper=details.fields.paper,
        case=details.fields.case,
        parties=details.fields.parties,
        opening=" ".join(text[:_OPENING_LETTERS].split()),
    )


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
