"""What a run is asked to do, checked before anything heavy starts."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from models.languages import code_of
from models.store.adapters import adapter_folder
from models.store.cache import canonical, checkpoint_of
from models.store.checkpoint import is_converted, read_json
from models.store.profile import read_profile
from models.training.data.corpus import Row, read_manifest
from models.training.recipe import Recipe
from scribe_live import ScribeError

CHECKPOINT = "checkpoint"
AUDIO = "audio.raw"
_RECORD = "run.json"
_LOCK = "run.lock"
_SCRATCH = (_RECORD, _LOCK, AUDIO)


class Data(msgspec.Struct, frozen=True):
    folder: Path
    language: str
    train: list[Row]
    test: list[Row]
    foreign: list[Row] = []
    """The training rows in other languages."""


class Job(msgspec.Struct, frozen=True, kw_only=True):
    data: Data
    base: str
    """The canonical name of the model to start from."""
    recipe: Recipe
    out: Path
    steps: int | None = None
    """In place of the number that the recipe's passes come to."""


def read_data(folder: Path, language: str | None) -> Data:
    """One language's rows. A row that names none is taken to be in that language."""
    train, test = (read_manifest(folder / f"{split}.jsonl") for split in ("train", "test"))
    named = sorted({code_of(row.language) for row in train if row.language})
    if not language and len(named) != 1:
        found = ", ".join(named) or "no named language"
        raise ScribeError(f"A run trains one language, and {folder} has {found}. Choose with --language.")
    code = code_of(language or named[0])
    foreign = [row for row in train if code_of(row.language or code) != code]
    train, test = ([row for row in rows if code_of(row.language or code) == code] for rows in (train, test))
    if not (train and test):
        raise ScribeError(f"{folder} lacks training or test rows in {code}. Check --language.")
    return Data(folder, code, train, test, foreign)


def trainable(name: str) -> Path:
    """The folder with a model's unquantised weights, before any bundled adapter is merged into them."""
    folder = checkpoint_of(canonical(name))
    if (folder / CHECKPOINT).is_dir():
        folder /= CHECKPOINT
    if is_converted(folder) or read_json(folder, "config.json").get("model_type") != "whisper":
        raise ScribeError(
            f"{name} cannot be trained: it is already converted to CTranslate2, or is no Whisper checkpoint. "
            "Give a --model that has config.json and model.safetensors."
        )
    return folder


def usual_recipe(base: str) -> str:
    """A streaming model must go on meeting cut windows, or it would unlearn them."""
    profile = read_profile(adapter_folder(base) or trainable(base))
    return "further" if profile and profile.streams else "default"


@contextmanager
def claim_folder(job: Job, processes: int) -> Iterator[None]:
    """Make `job.out` this run's, unless it holds other files, or another run that has learnt something."""
    job.out.mkdir(parents=True, exist_ok=True)
    found = {}
    with suppress(ValueError):
        found = read_json(job.out, _RECORD)
    has_work = any(each.name not in _SCRATCH for each in job.out.iterdir())
    if has_work and "training set" not in found:
        raise ScribeError(f"{job.out} already holds other files. Give --out a new or empty folder.")
    wanted = _record(job, processes)
    changed = [key for key, value in msgspec.json.decode(wanted).items() if found.get(key) != value]
    if has_work and changed:
        raise ScribeError(
            f"{job.out} holds a run with another {' and '.join(changed)}. "
            "Repeat that run's command to resume it, or give a new --out."
        )
    try:
        lock = FileLock(job.out / _LOCK).acquire(timeout=0)
    except Timeout:
        raise ScribeError(f"Another run is using {job.out}. Wait for it, or give a new --out.") from None
    with lock:
        if changed:
            (job.out / _RECORD).write_bytes(msgspec.json.format(wanted))
        yield


def _record(job: Job, processes: int) -> bytes:
    """All that a resumed run must have in common with the first, by the names that a message uses."""
    rows = [(Path(row.audio_filepath).name, row.offset, row.text) for row in job.data.train]
    record = {
        "version": 1,
        "model": job.base,
        "language": job.data.language,
        "recipe": job.recipe,
        "number of steps": job.steps,
        "number of processes": processes,
        "training set": hashlib.sha256(msgspec.json.encode(rows)).hexdigest(),
    }
    return msgspec.json.encode(record)
