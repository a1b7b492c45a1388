"""A dictation's audio, as Opus packets in a database of its own, so that dropping it is deleting a file."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

import av
import msgspec
import numpy as np
import soxr

from models.recogniser import SAMPLE_RATE, Audio

# A row's packets decode to the samples from `origin` on, of which those from `start` to `stop` are real.
SCHEMA = "CREATE TABLE sound (start INTEGER PRIMARY KEY, stop INTEGER, origin INTEGER, packets BLOB)"

_BIT_RATE = 40_000
_PACKET = SAMPLE_RATE // 50
_DECODED_RATE = 48_000
_WARM_UP = SAMPLE_RATE // 2  # A decoder that joins in mid-stream is right after this long.


class Row(NamedTuple):
    start: int
    stop: int
    origin: int
    packets: bytes


class TakeEncoder:
    """Encodes the audio between two pauses. Up to 27 ms stay inside it until it ends."""

    def __init__(self, start: int) -> None:
        self.end = self._stored_to = start
        self._codec = av.CodecContext.create("libopus", "w")
        self._codec.sample_rate, self._codec.layout, self._codec.format = SAMPLE_RATE, "mono", "flt"
        self._codec.bit_rate = _BIT_RATE
        self._codec.options = {"compression_level": "3"}
        self._codec.open()
        delay = int.from_bytes((self._codec.extradata or b"")[10:12], "little")  # The header's "pre-skip".
        self._origin = start - delay * SAMPLE_RATE // _DECODED_RATE

    def add(self, audio: Audio) -> Iterator[Row]:
        for at in range(0, len(audio), SAMPLE_RATE):
            frame = av.AudioFrame.from_ndarray(audio[None, at : at + SAMPLE_RATE], "flt", "mono")
            frame.sample_rate = SAMPLE_RATE
            self.end += frame.samples
            yield from self._encode(frame)

    def finish(self) -> Iterator[Row]:
        return self._encode(None)

    def _encode(self, frame: av.AudioFrame | None) -> Iterator[Row]:
        if packets := [bytes(packet) for packet in self._codec.encode(frame)]:
            origin, start = self._origin, self._stored_to
            self._origin += len(packets) * _PACKET
            self._stored_to = min(self._origin, self.end)
            yield Row(start, self._stored_to, origin, msgspec.msgpack.encode(packets))


def store(database: sqlite3.Connection, rows: Iterable[Row]) -> None:
    with database:
        database.executemany("INSERT OR REPLACE INTO sound VALUES (?, ?, ?, ?)", rows)


def readable_rows(path: Path) -> Iterator[Row]:
    """The rows of a damaged database, up to the first that cannot be read."""
    uri = f"{path.absolute().as_uri()}?mode=ro"
    with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(uri, uri=True)) as database:
        database.execute("PRAGMA writable_schema = ON")  # Otherwise SQLite refuses a file that is cut short.
        yield from map(Row._make, database.execute("SELECT * FROM sound ORDER BY start"))


def length(database: sqlite3.Connection) -> int:
    row = database.execute("SELECT stop FROM sound ORDER BY start DESC LIMIT 1").fetchone()
    return int(row[0]) if row else 0


def read(database: sqlite3.Connection, start: int, end: int) -> Audio:
    """Exactly these samples, with silence where none are stored."""
    found = database.execute(
        "SELECT * FROM sound WHERE start >= ? AND start < ? ORDER BY start",
        (start - _WARM_UP - 2 * SAMPLE_RATE, end + _PACKET),
    )
    takes: list[list[Row]] = []
    for row in map(Row._make, found):
        if not takes or row.origin != row.start:
            takes.append([])
        takes[-1].append(row)
    audio = np.zeros(end - start, np.float32)
    for rows in takes:
        low, high, origin = max(start, rows[0].start), min(end, rows[-1].stop), rows[0].origin
        if low < high:
            audio[low - start : high - start] = _decode(rows)[low - origin : high - origin]
    return audio


def _decode(rows: list[Row]) -> Audio:
    codec = av.CodecContext.create("opus", "r")
    codec.sample_rate, codec.layout = _DECODED_RATE, "mono"
    packets = (packet for row in rows for packet in msgspec.msgpack.decode(row.packets, type=list[bytes]))
    frames = [frame.to_ndarray()[0] for packet in packets for frame in codec.decode(av.Packet(packet))]
    audio: Audio = soxr.resample(np.concatenate(frames), _DECODED_RATE, SAMPLE_RATE)
    return audio
