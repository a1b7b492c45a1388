"""Disk space that is released when the disk fills, so that the words under way can still be stored."""

from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

_BYTES = 2 * 2**20


class Reserve:
    """Its file has no name, so a crash leaves none behind."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._file: IO[bytes] | None = None

    def allocate(self) -> None:
        """It asks for twice the room, so that a disk with little to spare does not fill again at once."""
        self.release()
        self._file = TemporaryFile(dir=self._folder, buffering=0)  # noqa: SIM115 (held until it is released)
        try:
            while self._file.tell() < 2 * _BYTES:
                self._file.write(bytes(_BYTES))
            self._file.truncate(_BYTES)
        except OSError:
            self.release()
            raise

    def release(self) -> None:
        if self._file:
            self._file.close()
        self._file = None
