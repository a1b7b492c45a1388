"""A SQLite file that only its owner can read, and whose commits survive a power cut."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from scribe_live.errors import ScribeError
from scribe_live.files.atomic import sync_folder

FORMAT_VERSION = 1
_DISK_FAULTS = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_BUSY")


class DamagedError(ScribeError):
    """A file's content is not what we wrote."""


def create(path: Path, schema: str, *rows: tuple[str, tuple[object, ...]]) -> None:
    """The file appears whole or not at all."""
    temporary = path.with_suffix(".new")
    temporary.unlink(missing_ok=True)
    temporary.touch(0o600)  # SQLite gives its log the same mode.
    with closing(sqlite3.connect(temporary)) as database, database:
        database.executescript(
            f"PRAGMA journal_mode = MEMORY; BEGIN; PRAGMA user_version = {FORMAT_VERSION}; {schema}"
        )
        for statement, values in rows:
            database.execute(statement, values)
    temporary.replace(path)
    for folder in path.parents[:3]:
        sync_folder(folder)


def connect(path: Path, *, writing: bool = False) -> sqlite3.Connection:
    database = sqlite3.connect(f"{path.absolute().as_uri()}?mode=rw", uri=True, check_same_thread=False)
    try:
        if (version := database.execute("PRAGMA user_version").fetchone()[0]) > FORMAT_VERSION:
            raise ScribeError(
                f"Dictation {path.parent.name} is in format {version}, of a later release. Upgrade first."
            )
        if writing:
            # With a write-ahead log a commit is one sync, and readers never hold it up.
            database.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;"
                "PRAGMA secure_delete = ON; PRAGMA wal_autocheckpoint = 200;"
            )
    except BaseException:
        database.close()
        raise
    return database


def close(database: sqlite3.Connection) -> None:
    """Close it as one file with no write-ahead log, so that it can be read even on a full disk."""
    with closing(database), suppress(sqlite3.OperationalError):
        database.execute("PRAGMA journal_mode = DELETE")


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    """Explain faults of the disk or the database. The messages name no path, since clients get them."""
    try:
        yield
    except (OSError, sqlite3.Error, ValueError) as error:
        if isinstance(error, OSError) or getattr(error, "sqlite_errorname", "").startswith(_DISK_FAULTS):
            raise ScribeError(
                f"Dictation {folder.name} cannot be used ({cause_of(error)}). Free some space on its disk, "
                "and check that you may write there."
            ) from error
        raise DamagedError(
            f"Dictation {folder.name} is damaged ({error}). Restore its folder from a backup, "
            f"or save its text with `scribe-live export {folder.name} FILE`."
        ) from error


def cause_of(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)
