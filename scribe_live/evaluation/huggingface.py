"""Hugging Face datasets, by id, folder or Parquet file. They need the `datasets` extra."""

import os
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import regex

from scribe_live.errors import ScribeError
from scribe_live.files.tables import Embedded, Record

_ID = regex.compile(r"\w[\w.-]*/\w[\w.-]*")
_FILE_ENDINGS = {".jsonl", ".json", ".ndjson", ".csv", ".tsv", ".txt", ".xls", ".xlsx", ".ods", ".parquet"}


def is_dataset(path: Path) -> bool:
    """A mistyped path must not be taken for an id, and so be sent to the hub."""
    if os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a name that is too long)
        return path.is_dir() or path.suffix.lower() == ".parquet"
    looks_local = path.suffix.lower() in _FILE_ENDINGS or os.path.exists(path.parent)  # noqa: PTH110
    return bool(_ID.fullmatch(path.as_posix())) and not looks_local


def read(path: Path, subset: str | None, split: str | None) -> list[Record]:
    try:
        import datasets
    except ImportError:
        raise ScribeError(
            f"{path} is taken for a Hugging Face dataset, which needs an extra. "
            "In the project's folder, run: pip install '.[datasets]'"
        ) from None
    datasets.config.HF_UPDATE_DOWNLOAD_COUNTS = False  # It would call home even for a folder.
    try:
        # The library copies what it loads, and no copy of a court's recordings may be left behind.
        # The table is mapped into memory, so it outlives its files.
        with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            dataset = _split_of(_load(datasets, path, subset, scratch), path, split)
            table = dataset.with_format("arrow")[:]
        sounds = [field.name for field in table.schema if _is_audio(field.type)]
        rows = table.drop_columns(sounds).to_pylist()
    except ScribeError:
        raise
    except Exception as error:  # Each of its readers, and the hub's client, has errors of its own.
        cause = " ".join(str(error.__cause__ or error).split()).rstrip(".")
        raise ScribeError(
            f"The dataset {path} cannot be loaded ({cause}). Check its name and --subset. "
            "With no network, copy its folder here and give that."
        ) from None
    if not rows:
        raise ScribeError(f"The dataset {path} has no rows. Choose another --split.")
    for name, kind in dataset.features.items():
        if isinstance(kind, datasets.ClassLabel):  # It is stored as a number.
            for row in rows:
                row[name] = kind.names[row[name]] if row[name] in range(len(kind.names)) else None
    for name in sounds:
        for at, row in enumerate(rows):
            row[name] = Embedded(partial(_sound, table[name], at, path))
    return [Record(row, f"{path}, row {number}") for number, row in enumerate(rows, start=1)]


def _load(datasets: Any, path: Path, subset: str | None, scratch: str) -> Any:
    if (path / "state.json").is_file() or (path / "dataset_dict.json").is_file():
        return datasets.load_from_disk(str(path))
    if path.is_file():
        return datasets.load_dataset("parquet", data_files=str(path.resolve()), cache_dir=scratch)
    if path.is_dir():
        return datasets.load_dataset(str(path.resolve()), subset, cache_dir=scratch)
    return datasets.load_dataset(path.as_posix(), subset)


def _split_of(loaded: Any, path: Path, split: str | None) -> Any:
    splits = loaded if isinstance(loaded, dict) else {str(loaded.split or "test"): loaded}
    name = split or (next(iter(splits)) if len(splits) == 1 else "test")
    if name not in splits:
        raise ScribeError(f"{path} has no split {name!r}. Give --split with one of: {', '.join(splits)}.")
    return splits[name]


def _is_audio(kind: Any) -> bool:
    return any(kind.field(at).name == "bytes" for at in range(kind.num_fields))


def _sound(column: Any, at: int, folder: Path) -> bytes | Path:
    """The bytes as they are stored: the library would need PyTorch to decode them."""
    sound = column[at].as_py() or {}
    if sound.get("bytes"):
        return bytes(sound["bytes"])
    if not sound.get("path"):
        raise ScribeError("The row has no audio. Remove it from the dataset.")
    return folder / str(sound["path"])
