"""The cache of converted models. A model is either there whole, or not there."""

import hashlib
import logging
import os
import shutil
from functools import cache
from pathlib import Path

import msgspec
from filelock import FileLock

from models.languages import KOYAL, all_languages, koyal_languages
from models.store.adapters import BASES, adapter_folder
from models.store.adapters import FILE as ADAPTER_FILE
from models.store.checkpoint import weights_in
from models.store.checksums import write_checksums
from models.store.conformer import copy_conformer, is_conformer
from models.store.hub import fetch_checkpoint, revision_of
from scribe_live.errors import ScribeError
from scribe_live.files.atomic import sync_folder
from scribe_live.paths import cache_path

log = logging.getLogger(__name__)

SIZES = ("tiny", "base", "small", "medium", "large-v2", "large-v3", "large-v3-turbo")
_LAYOUT = "v1"


class Prepared(msgspec.Struct, frozen=True):
    """A model that is converted and in the cache."""

    name: str
    folder: Path

    @property
    def weights(self) -> list[Path]:
        return weights_in(self.folder)

    @property
    def megabytes(self) -> int:
        return round(sum(path.stat().st_size for path in self.weights) / 2**20)

    @property
    def revision(self) -> str:
        """The hub's commit that it was converted from, if that is known."""
        label = self.folder / "revision.txt"
        return label.read_text("utf-8") if label.exists() else ""


def cache_folder() -> Path:
    return cache_path() / "models" / _LAYOUT


def canonical(name: str) -> str:
    """One spelling for each model: a bundled name, a size, a hub id, or the full path of a folder."""
    size = name.lower().removeprefix("openai/whisper-")
    size = "large-v3-turbo" if size == "turbo" else size
    if size in SIZES or size in BASES:
        return size
    if size.endswith(".en") and size.removesuffix(".en") in SIZES:
        return f"openai/whisper-{size}"
    if size == KOYAL:  # `models.languages.model_named` replaces it wherever the language is known.
        raise ScribeError(f"Koyal has a model for each language. Add --language {koyal_languages()}.")
    if Path(name).expanduser().is_dir():
        return str(Path(name).expanduser().resolve())
    if name.count("/") != 1 or name.startswith((".", "/", "~")):
        raise ScribeError(
            f"There is no model or folder called {name!r}. Use court, koyal, a size ({', '.join(SIZES)}), "
            "a hub id such as owner/name, or the folder of a checkpoint."
        )
    return name


def find(name: str) -> Prepared | None:
    name = canonical(name)
    folder = _folder_for(name)
    return Prepared(name, folder) if weights_in(folder) else None


def is_conformer_named(name: str) -> bool:
    """As far as can be told with no download. `name` is canonical."""
    if name in (each.koyal for each in all_languages().values()):
        return True
    return is_conformer(Path(name) if Path(name).is_absolute() else _folder_for(name))


def prepared_models() -> list[Prepared]:
    labels = sorted(cache_folder().glob("*.model/name.txt"))
    return [Prepared(label.read_text("utf-8"), label.parent) for label in labels]


def prepare(name: str) -> Prepared:
    """Fetch and convert a model, unless that is done already: then no network is touched."""
    if found := find(name):
        return found
    name = canonical(name)
    folder = _folder_for(name)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not weights_in(folder):
            _build(name, folder)
    return Prepared(name, folder)


def _folder_for(name: str) -> Path:
    identity = [name]
    if Path(name).is_absolute():  # A folder that is trained further must be converted again.
        files = sorted(path for path in Path(name).iterdir() if path.is_file())
        identity += [f"{path.name} {path.stat().st_size} {path.stat().st_mtime_ns}" for path in files]
    if adapter := adapter_folder(name):  # So must a bundled model that a new release has changed.
        identity.append(_digest_of(adapter / ADAPTER_FILE))
    digest = hashlib.sha256("\n".join(identity).encode()).hexdigest()[:10]
    return cache_folder() / f"{Path(name).name}-{digest}.model"


@cache
def _digest_of(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def checkpoint_of(name: str) -> Path:
    """The folder with the weights that a model is converted from, fetched if need be. `name` is canonical."""
    if Path(name).is_absolute():
        return Path(name)
    name = BASES.get(name, name)
    return fetch_checkpoint(f"openai/whisper-{name}" if name in SIZES else name)


def _build(name: str, folder: Path) -> None:
    from models.store.convert import convert

    source = checkpoint_of(name)
    log.info("Converting %s for this computer.", name)
    temporary = folder.with_suffix(".unfinished")
    for leftover in (temporary, folder):
        shutil.rmtree(leftover, ignore_errors=True)
    temporary.mkdir()
    try:
        if is_conformer(source):
            copy_conformer(source, temporary)
        else:
            convert(source, temporary, adapter_folder(name))
        write_checksums(temporary)
        (temporary / "name.txt").write_text(name, "utf-8")
        (temporary / "revision.txt").write_text(revision_of(source), "utf-8")
        for path in temporary.iterdir():  # A power cut must not leave a whole name on half a file.
            with path.open("rb+") as file:
                os.fsync(file.fileno())
        temporary.rename(folder)
        sync_folder(folder.parent)
    except ScribeError:
        raise
    except Exception as error:  # Each reader has its own errors for a damaged file.
        raise ScribeError(
            f"{name} could not be converted ({type(error).__name__}: {error}). "
            f"Check that the checkpoint is whole, and that {folder.parent} has free space."
        ) from error
    finally:
        shutil.rmtree(temporary, ignore_errors=True)
