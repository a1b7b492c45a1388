"""Evaluation sets in JSON Lines or CSV."""

import csv
import io
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path

import msgspec

from scribe_live.errors import ScribeError
from scribe_live.files import MOST_BYTES, read_text

# Each field, and the names under which sets have it. The first is scribe-eval's.
COLUMNS = {
    "reference": ("text", "ground_truth", "reference"),
    "hypothesis": ("pred_text", "asr_output", "hypothesis"),
    "language": ("language", "lang"),
    "source": ("source_dataset",),
}
_DELIMITERS = ",;\t|"
_TITLE_ROWS = 30
_SPREADSHEETS = {".xls", ".xlsx", ".ods"}

Record = Mapping[str, object]


class Row(msgspec.Struct, frozen=True, gc=False):
    """`where` is how messages name the row."""

    reference: str
    hypothesis: str
    language: str | None = None
    source: str = "unknown"
    where: str = "A row"


def _plain(name: str) -> str:
    return "_".join(name.strip("\ufeff").lower().replace("-", " ").split())


def _json_records(path: Path, text: str) -> Iterator[tuple[int, object]]:
    """One object a line, or a single array of them."""
    whole = text.lstrip().startswith("[")
    for number, line in enumerate([text] if whole else io.StringIO(text, newline=None), start=1):
        if line.strip("\ufeff \t\n"):
            try:
                record = msgspec.json.decode(line.lstrip("\ufeff"))
            except (msgspec.DecodeError, RecursionError) as error:
                raise ScribeError(
                    f"{path}, line {number}: this is not valid JSON ({error}). Put one object on each line."
                ) from None
            yield from enumerate(record, start=1) if whole else [(number, record)]


def _find_header(path: Path, text: str) -> tuple[str, int]:
    """The delimiter, and how many rows stand above the header."""
    wanted = COLUMNS["reference"] + COLUMNS["hypothesis"]
    start = text[:100_000]
    for delimiter in _DELIMITERS:
        rows = csv.reader(io.StringIO(start, newline=""), delimiter=delimiter, skipinitialspace=True)
        for above, cells in enumerate(islice(rows, _TITLE_ROWS)):
            if len(cells) > 1 and any(_plain(cell) in wanted for cell in cells):
                return delimiter, above
    raise ScribeError(f"{path} has no header row with the columns 'text' and 'pred_text'. Add one.")


def _csv_records(path: Path, text: str) -> Iterator[tuple[int, object]]:
    csv.field_size_limit(MOST_BYTES)
    delimiter, above = _find_header(path, text)
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True)
    number = above + 1
    try:
        header = next(islice(rows, above, None))
        names = [_plain(cell) for cell in header if cell.strip()]
        if twice := [name for known in COLUMNS.values() for name in known if names.count(name) > 1]:
            raise ScribeError(f"{path} has two columns named {twice[0]!r}. Rename one.")
        for number, cells in enumerate(rows, start=above + 2):
            if any(cell.strip() for cell in cells[len(header) :]):
                raise ScribeError(
                    f"{path}, row {number}: there are {len(cells)} cells under {len(header)} headings. "
                    f"Put double quotes around text that holds {delimiter!r}."
                )
            if cells != header and any(cell.strip() for cell in cells):
                yield number, dict(zip(header, cells, strict=False))
    except csv.Error as error:
        raise ScribeError(
            f"{path}, row {number + 1}: a double quote is out of place ({error}). "
            "Put quotes around the whole cell, and double those inside it."
        ) from None


def _row(record: object, where: str) -> Row:
    if not isinstance(record, dict):
        raise ScribeError(
            f"{where}: this is not an object with 'text' and 'pred_text'. Correct or remove it."
        )
    fields: Record = {_plain(name): value for name, value in record.items()}
    found = {
        field: next((fields[name] for name in names if fields.get(name) is not None), None)
        for field, names in COLUMNS.items()
    }
    texts = []
    for field in ("reference", "hypothesis"):
        value, name = found[field], COLUMNS[field][0]
        if value is None:
            raise ScribeError(
                f"{where}: the field {name!r} (the {field}) is missing. Add it, or remove the row."
            )
        if not isinstance(value, str):
            raise ScribeError(f"{where}: the field {name!r} is not text. Put it in double quotes.")
        texts.append(value)
    language, source = (
        "" if found[field] is None else str(found[field]).strip() for field in ("language", "source")
    )
    return Row(texts[0], texts[1], language or None, source or "unknown", where)


def read_set(path: str | Path) -> list[Row]:
    """The rows of a set, in order. The content tells the format; column names may be in any case."""
    path = Path(path)
    if path.suffix.lower() in _SPREADSHEETS:
        raise ScribeError(f"{path} is a spreadsheet. Save it as CSV (UTF-8).")
    text = read_text(path)
    is_json = path.suffix.lower() in (".jsonl", ".json", ".ndjson") or text.lstrip().startswith("{")
    records = (_json_records if is_json else _csv_records)(path, text) if text.strip() else iter(())
    rows = [_row(record, f"{path}, row {number}") for number, record in records]
    if not rows:
        raise ScribeError(f"{path} has no rows. Give one for each recording, with 'text' and 'pred_text'.")
    return rows
