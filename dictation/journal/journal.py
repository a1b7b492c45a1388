"""One dictation's folder. Any process may read it through `Folder`, and one may write it with `Journal`."""

import logging
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from dictation.document.entries import Details, Entry, Spoken
from dictation.journal import audio as audio_table
from dictation.journal import sqlite
from models.audio import from_pcm
from models.recogniser import Audio
from scribe_live.errors import ScribeError
from scribe_live.files.atomic import remove_leftovers
from scribe_live.language.registry import detect_language

log = logging.getLogger(__name__)

JOURNAL, AUDIO, TEXT = "journal.sqlite", "audio.sqlite", "text.txt"

_SCHEMA = """
    CREATE TABLE details (json TEXT);
    CREATE TABLE entries (number INTEGER PRIMARY KEY, time REAL, json TEXT);
"""
_decoder = msgspec.json.Decoder(Entry)


class BusyError(ScribeError):
    """Another process or session is writing the dictation."""


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.id = path.name

    def create(self, details: Details) -> None:
        with sqlite.explained(self.path):
            self.path.parent.mkdir(mode=0o700, exist_ok=True)
            self.path.mkdir(mode=0o700)
            sqlite.create(self.path / JOURNAL, _SCHEMA, ("INSERT INTO details VALUES (?)", (_json(details),)))

    def details(self) -> Details:
        """If they are lost, the text is still reachable, with the machine's own token alone."""
        with self._reading(JOURNAL) as journal:
            stored = journal.execute("SELECT max(json) FROM details").fetchone()[0]
        with suppress(msgspec.DecodeError):
            return msgspec.json.decode(stored or "", type=Details)
        log.warning("Dictation %s has lost its name, heading and terms. Its text is whole.", self.id)
        spoken = (entry for _, entry in self.entries() if isinstance(entry, Spoken))
        return self.guessed_details("".join(word.text for entry in spoken for word in entry.words))

    def guessed_details(self, text: str) -> Details:
        return Details(created=self.path.stat().st_mtime, language=detect_language(text), model="")

    def entries(self) -> list[tuple[float, Entry]]:
        """Each with its time, in seconds since 1970."""
        with self._reading(JOURNAL) as journal:
            rows = journal.execute("SELECT time, json FROM entries ORDER BY number").fetchall()
            return [(when, _decoder.decode(entry)) for when, entry in rows]

    def transcribed_to(self) -> int:
        """The sample up to which the audio is transcribed."""
        with self._reading(JOURNAL) as journal:
            latest_first = journal.execute("SELECT json FROM entries ORDER BY number DESC")
            entries = (_decoder.decode(entry) for (entry,) in latest_first)
            return next((entry.until for entry in entries if isinstance(entry, Spoken)), 0)

    def audio_length(self) -> int:
        """Damaged audio counts as none, so that it never stands between the user and the text."""
        try:
            return self._audio_length()
        except sqlite.DamagedError:
            log.warning(
                "The audio of dictation %s is damaged. Resume it to recover what can be read.", self.id
            )
            return 0

    def _audio_length(self) -> int:
        if not (self.path / AUDIO).exists():
            return 0
        with self._reading(AUDIO) as audio:
            return audio_table.length(audio)

    def audio(self, start: int, end: int) -> Audio:
        """What is on disk of these samples. It is empty if the audio was dropped."""
        if not (self.path / AUDIO).exists():
            return from_pcm(b"")
        with self._reading(AUDIO) as connection:
            return audio_table.read(connection, start, end)

    def repair_audio(self) -> None:
        """Put what can be read of damaged audio into a new file. The caller must hold the lock."""
        with suppress(sqlite.DamagedError):
            self._audio_length()
            return
        damaged = self.path / f"{AUDIO}-damaged-{time.time_ns()}"  # It is kept, for a specialist.
        for ending in ("-wal", ""):
            with suppress(FileNotFoundError):
                (self.path / f"{AUDIO}{ending}").rename(f"{damaged}{ending}")
        sqlite.create(self.path / AUDIO, audio_table.SCHEMA)
        with closing(sqlite.connect(self.path / AUDIO)) as audio:
            audio_table.store(audio, audio_table.readable_rows(damaged))

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The system lets go of the lock when its process dies, so a crash leaves none behind."""
        lock = FileLock(self.path / "lock", mode=0o600, thread_local=False)
        with sqlite.explained(self.path):
            try:
                held = lock.acquire(timeout=0.2)
            except Timeout:
                raise BusyError(
                    f"Dictation {self.id} is open elsewhere. Stop it there, and try again."
                ) from None
        with held:
            yield

    def rewrite(self, details: Details) -> None:
        """The caller must hold the lock."""
        with sqlite.explained(self.path):
            journal = sqlite.connect(self.path / JOURNAL, writing=True)
            try:
                _set_details(journal, details)
            finally:
                sqlite.close(journal)

    @contextmanager
    def _reading(self, name: str) -> Iterator[sqlite3.Connection]:
        with sqlite.explained(self.path):
            if not (self.path / name).exists():
                raise sqlite3.DatabaseError(f"{name} is missing")
            with closing(sqlite.connect(self.path / name)) as connection:
                yield connection


def _set_details(journal: sqlite3.Connection, details: Details) -> None:
    with journal:
        journal.execute("DELETE FROM details")
        journal.execute("INSERT INTO details VALUES (?)", (_json(details),))


class Journal:
    """The one writer of a folder. What it is given stays in memory until `save` has put it on disk."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        with ExitStack() as stack:
            stack.enter_context(folder.locked())
            with sqlite.explained(folder.path):
                remove_leftovers(folder.path / TEXT)
                folder.repair_audio()
                if not (folder.path / AUDIO).exists():
                    sqlite.create(folder.path / AUDIO, audio_table.SCHEMA)
                self._entries_db = sqlite.connect(folder.path / JOURNAL, writing=True)
                stack.callback(sqlite.close, self._entries_db)
                self._audio_db = sqlite.connect(folder.path / AUDIO, writing=True)
                stack.callback(sqlite.close, self._audio_db)
                self._count: int = self._entries_db.execute("SELECT count(*) FROM entries").fetchone()[0]
                self.saved_to = audio_table.length(self._audio_db)
            self.end = max(self.saved_to, folder.transcribed_to())
            """The number of the next sample."""
            self.close = stack.pop_all().close
        self._take: audio_table.TakeEncoder | None = None
        self._rows: list[audio_table.Row] = []
        self._entries: list[tuple[int, float, str]] = []
        self._details: Details | None = None

    def add_audio(self, audio: Audio) -> None:
        self._take = self._take or audio_table.TakeEncoder(self.end)
        self._rows += self._take.add(audio)
        self.end += len(audio)

    def end_take(self) -> None:
        """End the stretch of unbroken audio, which flushes the encoder."""
        if self._take:
            self._rows += self._take.finish()
        self._take = None

    def add(self, entry: Entry) -> None:
        self._count += 1
        self._entries.append((self._count, time.time(), _json(entry)))

    def set_details(self, details: Details) -> None:
        self._details = details

    def save(self) -> None:
        """A language goes before the audio in it, and audio before the words that came from it.

        After a failure, it can be called again.
        """
        if self._details:
            _set_details(self._entries_db, self._details)
            self._details = None
        if self._rows:
            audio_table.store(self._audio_db, self._rows)
            self.saved_to, self._rows = self._rows[-1].stop, []
        if self._entries:
            with self._entries_db:
                self._entries_db.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", self._entries)
            self._entries = []

    def audio(self, start: int, end: int) -> Audio:
        with sqlite.explained(self.folder.path):
            return audio_table.read(self._audio_db, start, end)
