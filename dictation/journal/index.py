"""The index of all stored dictations, so that listing and searching need not open each journal.

It is only a cache. Each use first compares it with the folders' times, so it may be deleted.
"""

import logging
import os
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from dictation.journal.journal import JOURNAL
from scribe_live.errors import ScribeError

log = logging.getLogger(__name__)

_VERSION = 1  # Raise it when a row's content or the search terms change. The index is then made again.
_WAIT_SECONDS = 120
_WORTH_TELLING = 1000
_SCHEMA = (
    "CREATE TABLE dictations (id TEXT PRIMARY KEY, stamp TEXT, created REAL, owner TEXT, summary BLOB)",
    "CREATE TABLE terms (id TEXT PRIMARY KEY, terms BLOB)",
)


class Row(NamedTuple):
    created: float
    owner: str
    summary: bytes
    terms: str
    is_open: bool
    """It is being written, so the row is read again at each use."""


class Index:
    def __init__(self, root: Path, read: Callable[[str], Row | None]) -> None:
        """`root` holds the dictations' folders, and `read` gives a folder's row, if it is a dictation."""
        self._root, self._read = root, read
        self._path = root.with_name("index.sqlite")

    def select(self, needles: Sequence[str], owner: str | None, most: int | None) -> list[bytes]:
        """The summaries of those whose terms hold all the needles, newest first."""
        matching = " AND ".join(["instr(terms, ?)"] * len(needles))
        query = (
            "SELECT summary FROM dictations WHERE owner = coalesce(?, owner)"
            + (f" AND id IN (SELECT id FROM terms WHERE {matching})" if needles else "")
            + " ORDER BY created DESC LIMIT ?"
        )
        values = (owner, *map(str.encode, needles), most or -1)

        def ask(path: Path | str) -> list[bytes]:
            with closing(_connect(path)) as database:
                self._update(database)
                return [summary for (summary,) in database.execute(query, values)]

        if not self._root.exists():
            return []
        try:
            self._path.touch(0o600)
            return ask(self._path)
        except (OSError, sqlite3.Error):  # It is damaged, or the disk is full.
            with suppress(OSError):
                self._remove()
            return ask(":memory:")

    def forget(self, deleted: str) -> None:
        """Leave no trace of a deleted dictation. Only rewriting the file clears all its unused space."""
        if not self._path.exists():
            return
        try:
            with closing(_connect(self._path)) as database:
                _delete(database, [deleted])
                database.commit()
                database.execute("VACUUM")
        except sqlite3.Error:
            self._remove()

    def _update(self, database: sqlite3.Connection) -> None:
        known = dict(database.execute("SELECT id, stamp FROM dictations"))
        names = os.listdir(self._root)  # noqa: PTH208
        stamps = {each: _stamp(f"{self._root}/{each}") for each in names}
        _delete(database, [each for each, stamp in known.items() if stamps.get(each) != stamp])
        if (count := len(stamps) - len(known)) > _WORTH_TELLING:
            log.info("Indexing %d dictations. This is done once.", count)
        for each, stamp in stamps.items():
            if known.get(each) != stamp:
                try:
                    row = self._read(each)
                except ScribeError as error:  # One that cannot be read does not hide the others.
                    log.warning("%s", error)
                    continue
                if row:
                    values = (each, "" if row.is_open else stamp, row.created, row.owner, row.summary)
                    database.execute("INSERT INTO dictations VALUES (?, ?, ?, ?, ?)", values)
                    database.execute("INSERT INTO terms VALUES (?, ?)", (each, row.terms.encode()))
        database.commit()

    def _remove(self) -> None:
        for path in self._path.parent.glob(f"{self._path.name}*"):
            path.unlink(missing_ok=True)


def _connect(path: Path | str) -> sqlite3.Connection:
    """It holds the write lock, so that an update cannot bring back what is being deleted."""
    database = sqlite3.connect(path, _WAIT_SECONDS)
    try:
        database.executescript("PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY; BEGIN IMMEDIATE")
        if database.execute("PRAGMA user_version").fetchone()[0] != _VERSION:
            drop = ("DROP TABLE IF EXISTS dictations", "DROP TABLE IF EXISTS terms")
            for statement in (*drop, *_SCHEMA, f"PRAGMA user_version = {_VERSION}"):
                database.execute(statement)
    except BaseException:
        database.close()
        raise
    return database


def _delete(database: sqlite3.Connection, ids: list[str]) -> None:
    for table in ("dictations", "terms"):
        database.executemany(f"DELETE FROM {table} WHERE id = ?", zip(ids))


def _stamp(folder: str) -> str:
    """It changes with the journal, and whenever a file comes or goes. `Path` is too slow here."""
    times = []
    with suppress(OSError):
        for path in (folder, f"{folder}/{JOURNAL}"):
            times.append(os.stat(path).st_mtime_ns)  # noqa: PTH116
    return str(times)
