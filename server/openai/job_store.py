"""Jobs on the disk, so that they survive a restart. See docs/reference/files.md."""

import secrets
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, Literal

import msgspec

from scribe_live.files.atomic import replacing, sync_folder, write_whole
from scribe_live.paths import home_folder, home_path
from server.core.limits import Refusal
from server.openai.recording import Result

KEPT_SECONDS = 24 * 3600.0
_RECORD, _AUDIO, _RESULT = "job.json", "audio", "result.json"


class Record(msgspec.Struct, kw_only=True):
    version: Literal[1] = 1
    owner: str
    fields: list[tuple[str, str]]
    """The form, as it was sent."""
    created: float
    expires: float | None = None
    """It is set when the job ends."""
    seconds: float | None = None
    failure: tuple[int, str] | None = None


class StoredJob:
    def __init__(self, folder: Path, record: Record) -> None:
        self.id, self.record = folder.name, record
        self.audio, self.lock = folder / _AUDIO, folder / "lock"
        self._folder = folder

    @classmethod
    def create(cls, owner: str, fields: list[tuple[str, str]], audio: IO[bytes]) -> "StoredJob":
        (root := home_folder() / "jobs").mkdir(mode=0o700, exist_ok=True)
        (folder := root / f"job_{secrets.token_hex(12)}").mkdir(mode=0o700)
        job = cls(folder, Record(owner=owner, fields=fields, created=time.time()))
        try:
            audio.seek(0)
            with replacing(job.audio) as copy:
                shutil.copyfileobj(audio, copy)
            job._save()
        except OSError:
            job.delete()
            raise
        sync_folder(root)
        return job

    def finish(self, outcome: Result | Refusal, seconds: float | None) -> None:
        if isinstance(outcome, Result):
            write_whole(self._folder / _RESULT, msgspec.json.encode(outcome))
        else:
            self.record.failure = outcome.status, str(outcome)
        self.record.seconds, self.record.expires = seconds, time.time() + KEPT_SECONDS
        self._save()
        self.audio.unlink(missing_ok=True)

    def result(self) -> Result:
        return msgspec.json.decode((self._folder / _RESULT).read_bytes(), type=Result)

    def delete(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _save(self) -> None:
        write_whole(self._folder / _RECORD, msgspec.json.encode(self.record))


def stored_jobs() -> list[StoredJob]:
    """Oldest first. Those that have expired are deleted, and so is what a crash left half stored."""
    jobs = []
    for folder in (home_path() / "jobs").glob("job_*"):
        try:
            job = StoredJob(folder, msgspec.json.decode((folder / _RECORD).read_bytes(), type=Record))
        except (OSError, msgspec.DecodeError):
            with suppress(OSError):
                if folder.stat().st_mtime + KEPT_SECONDS < time.time():
                    shutil.rmtree(folder)
            continue
        if job.record.expires and job.record.expires <= time.time():
            job.delete()
        else:
            jobs.append(job)
    return sorted(jobs, key=lambda job: job.record.created)
