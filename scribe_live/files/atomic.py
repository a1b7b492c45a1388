"""Write a file so that readers, and a restart after a power cut, find either the old content or the new."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO


@contextmanager
def replacing(path: Path, mode: int = 0o600, *, sync: bool = True) -> Iterator[IO[bytes]]:
    """A temporary file that takes the place of `path` if the block ends without an error.

    `sync=False` does not wait for the disk. Use it only for a file that can be made again.
    """
    with ExitStack() as cleanup:
        with NamedTemporaryFile(dir=path.parent, prefix=f"{path.name}.", delete=False) as file:
            temporary = Path(file.name)
            cleanup.callback(temporary.unlink, missing_ok=True)
            yield file
            if sync:
                file.flush()
                os.fsync(file.fileno())
        temporary.chmod(mode)
        temporary.replace(path)
    if sync:
        sync_folder(path.parent)


def write_whole(path: Path, content: bytes, mode: int = 0o600, *, sync: bool = True) -> None:
    with replacing(path, mode, sync=sync) as file:
        file.write(content)


def remove_leftovers(path: Path) -> None:
    """Delete the temporary files of writers that were killed. Call it only in a folder that is ours alone."""
    for leftover in path.parent.glob(f"{path.name}.*"):
        leftover.unlink()


def sync_folder(folder: Path) -> None:
    """Put the folder's list of names on the disk, which makes a rename in it permanent."""
    with suppress(OSError):  # Windows and some network shares cannot sync a folder.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
