"""A pack is one zip file of converted models, to carry to a machine that has no internet."""

import shutil
import zipfile
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

import msgspec
from filelock import FileLock

from models.store import cache
from models.store.cache import Prepared
from scribe_live.errors import ScribeError
from scribe_live.files.atomic import replacing, sync_folder

_CONTENTS = "pack.json"
_PlainName = Annotated[str, msgspec.Meta(pattern=r"\A\w[\w.-]*\Z")]  # Nothing else becomes part of a path.


class _Packed(msgspec.Struct):
    name: str
    folder: _PlainName
    files: list[_PlainName]


class _Contents(msgspec.Struct, kw_only=True):
    version: Literal[1] = 1
    models: list[_Packed]


def write_pack(models: Sequence[Prepared], path: Path) -> None:
    packed = [
        _Packed(each.name, each.folder.name, sorted(file.name for file in each.folder.iterdir()))
        for each in models
    ]
    with replacing(path, 0o644) as file, zipfile.ZipFile(file, "w", strict_timestamps=False) as archive:
        archive.writestr(_CONTENTS, msgspec.json.encode(_Contents(models=packed)))
        for model, each in zip(models, packed, strict=True):
            for name in each.files:
                archive.write(model.folder / name, f"{each.folder}/{name}")


def install_pack(path: Path) -> list[Prepared]:
    """Each model is checked against its checksums, and arrives whole or not at all."""
    try:
        with zipfile.ZipFile(path) as archive:
            contents = msgspec.json.decode(archive.read(_CONTENTS), type=_Contents)
            return [_install(archive, each) for each in contents.models]
    except (zipfile.BadZipFile, KeyError, EOFError, msgspec.DecodeError) as error:
        raise ScribeError(
            f"{path} is damaged, or is not a pack of models that this release can read ({error}). "
            "Copy it again, or make a new one with `scribe-live pack-models`."
        ) from None


def _install(archive: zipfile.ZipFile, packed: _Packed) -> Prepared:
    folder = cache.cache_folder() / packed.folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")), TemporaryDirectory(dir=folder.parent) as scratch:
        (new := Path(scratch, "new")).mkdir()
        for name in packed.files:
            with archive.open(f"{packed.folder}/{name}") as source, replacing(new / name, 0o644) as copy:
                shutil.copyfileobj(source, copy)
        if folder.exists():
            folder.rename(Path(scratch, "old"))
        new.rename(folder)
        sync_folder(folder.parent)
    # A folder's name depends on the adapter that was merged into its model.
    if (installed := cache.find(packed.name)) is None or installed.folder != folder:
        shutil.rmtree(folder)
        raise ScribeError(f"The pack has another release's {packed.name}. Make the pack with this release.")
    return installed
