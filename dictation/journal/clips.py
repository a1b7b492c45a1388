"""A dictation remembers the folders that hold training clips of it, so that deleting it deletes them too."""

from contextlib import suppress
from pathlib import Path

import msgspec

from dictation.journal.journal import Folder
from scribe_live.files.atomic import write_whole

MANIFEST, CLIPS = "dictations.jsonl", "dictation-clips"
_PLACES = "clips.json"
_LISTS = (MANIFEST, "train.jsonl", "test.jsonl", "rejected.jsonl")


def note_clips(folder: Folder, out: Path) -> None:
    write_whole(folder.path / _PLACES, msgspec.json.encode(sorted({*_places(folder), str(out.resolve())})))


def remove_clips(folder: Folder) -> None:
    """The rows that quote it go as well. Other dictations' rows stay."""
    own = b'"dictation":' + msgspec.json.encode(folder.id)
    for out in map(Path, _places(folder)):
        for path in filter(Path.exists, (out / name for name in _LISTS)):
            rows = path.read_bytes().splitlines(keepends=True)
            if len(kept := [row for row in rows if own not in row.replace(b" ", b"")]) < len(rows):
                write_whole(path, b"".join(kept))
        for clip in (out / CLIPS).glob(f"{folder.id}-*.wav"):
            clip.unlink()


def _places(folder: Folder) -> list[str]:
    with suppress(FileNotFoundError, msgspec.DecodeError):
        return msgspec.json.decode((folder.path / _PLACES).read_bytes(), type=list[str])
    return []
