"""The raw rows of a JSON Lines, CSV or Excel file, each with its place in the file."""

import csv
import io
from collections import deque
from collections.abc import Callable, Container, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path

import msgspec
import regex

from scribe_live.errors import ScribeError
from scribe_live.files.text import MOST_BYTES, read_text, refuse_lost_letters
from scribe_live.files.workbook import read_sheets

_DELIMITERS = ",;\t|"
_TITLE_ROWS = 30
_UNREADABLE = {".xls", ".ods"}
# Python writes an empty cell of a data frame so, though JSON has no such value.
_NAN = regex.compile(r'"(?:[^"\\]++|\\.)*+"?(*SKIP)(*FAIL)|NaN')


@lru_cache(maxsize=1024)
def plain_name(name: str) -> str:
    """The form in which column names are compared: " Pred Text" is "pred_text"."""
    return "_".join(name.strip("\ufeff").lower().replace("-", " ").split())


class Embedded(msgspec.Struct, frozen=True):
    """Audio that lies inside a dataset. It is read when wanted, since all of it may not fit in memory."""

    read: Callable[[], bytes | Path]


class Record(msgspec.Struct, frozen=True):
    """`fields` are as the file has them (from CSV, all text). `where` is how messages name the row."""

    fields: dict[str, object]
    where: str
    from_csv: bool = False

    def plain(self) -> dict[str, object]:
        """The fields under their plain names, without those that are null."""
        return {plain_name(name): value for name, value in self.fields.items() if value is not None}

    def get(self, *names: str) -> object:
        """The value under the first of these names that the row has, however it spells it, or None."""
        fields = self.plain()
        return next((fields[name] for name in map(plain_name, names) if name in fields), None)


def _json_rows(path: Path, text: str) -> Iterator[tuple[int, object]]:
    """One object a line, or a single array of them."""
    whole = text.lstrip().startswith("[")
    for number, line in enumerate([text] if whole else io.StringIO(text, newline=None), start=1):
        if line.strip("\ufeff \t\n"):
            try:
                row = msgspec.json.decode(
                    (_NAN.sub("null", line) if "NaN" in line else line).lstrip("\ufeff")
                )
            except (msgspec.DecodeError, RecursionError) as error:
                raise ScribeError(
                    f"{path}, line {number}: this is not valid JSON ({error}). Put one object on each line."
                ) from None
            yield from enumerate(row, start=1) if whole else [(number, row)]


def sniff(text: str, headings: Container[str] = ()) -> tuple[str, int | None]:
    """A CSV text's delimiter, and the number of rows above its header, if a row has one of `headings`.

    The delimiter is one that reveals a header. Among those, it is the one that splits the most rows.
    """
    found = []
    for delimiter in _DELIMITERS:
        start = io.StringIO(text[:100_000], newline="")
        rows = list(csv.reader(start, delimiter=delimiter, skipinitialspace=True))
        headers = (
            above
            for above, cells in enumerate(rows[:_TITLE_ROWS])
            if any(plain_name(cell) in headings for cell in cells) and sum(map(bool, cells)) > 1
        )
        found.append((delimiter, next(headers, None), sum(len(cells) > 1 for cells in rows)))
    return max(found, key=lambda each: (each[1] is not None, each[2]))[:2]


def _quotes_are_text(text: str) -> bool:
    """Tab-separated corpora such as Common Voice quote no cell, and leave a sentence's own quotes in."""
    try:
        deque(csv.reader(io.StringIO(text, newline=""), delimiter="\t", strict=True), maxlen=0)
    except csv.Error:
        return True
    return False


def _csv_rows(path: Path, text: str, known: set[str], needs: str) -> Iterator[tuple[int, object]]:
    csv.field_size_limit(MOST_BYTES)
    delimiter, above = sniff(text, known)
    if above is None:
        raise ScribeError(f"{path} has no header row with {needs}. Add one.")
    quote = None if delimiter == "\t" and _quotes_are_text(text) else '"'
    lines = io.StringIO(text, newline="")
    rows = csv.reader(lines, delimiter=delimiter, quotechar=quote, skipinitialspace=True, strict=True)
    number = above + 1
    try:
        header = next(islice(rows, above, None))
        names = list(map(plain_name, header))
        if twice := [name for name in names if name in known and names.count(name) > 1]:
            raise ScribeError(f"{path} has two columns named {twice[0]!r}. Rename one.")
        for number, cells in enumerate(rows, start=above + 2):
            if any(cell.strip() for cell in cells[len(header) :]):
                raise ScribeError(
                    f"{path}, row {number}: there are {len(cells)} cells under {len(header)} headings. "
                    f"Put double quotes around text that holds {delimiter!r}."
                )
            if cells != header and any(cell.strip() for cell in cells):
                yield number, {name: cell for name, cell in zip(header, cells, strict=False) if name.strip()}
    except csv.Error as error:
        raise ScribeError(
            f"{path}, row {number + 1}: a double quote is out of place ({error}). "
            "Put quotes around the whole cell, and double those inside it."
        ) from None


def table_text(path: Path, headings: Container[str] = ()) -> str:
    """A table's text, ready for `sniff`. Of a workbook, the first sheet with `headings` is preferred."""
    if path.suffix.lower() in _UNREADABLE:
        raise ScribeError(f"{path} is a kind of spreadsheet that cannot be read. Save it as .xlsx.")
    if path.suffix.lower() == ".xlsx":
        sheets = read_sheets(path) or [""]
        return next((sheet for sheet in sheets if sniff(sheet, headings)[1] is not None), sheets[0])
    text = read_text(path)
    if not _is_json(path, text):
        refuse_lost_letters(text, path)
    return text


def _is_json(path: Path, text: str) -> bool:
    return path.suffix.lower() in (".jsonl", ".json", ".ndjson") or text.lstrip().startswith("{")


def read_table(path: str | Path, headings: Sequence[str], needs: str) -> list[Record]:
    """The rows of a file, in order, numbered as an editor or a spreadsheet shows them.

    The content tells the format. A CSV's header is the first row that has one of `headings`.
    `needs` names the usual columns in messages, as in "'text' and 'pred_text'".
    """
    path, known = Path(path), set(map(plain_name, headings))
    text = table_text(path, known)
    is_json = _is_json(path, text)
    if not text.strip():
        rows: Iterator[tuple[int, object]] = iter(())
    elif is_json:
        rows = _json_rows(path, text)
    else:
        rows = _csv_rows(path, text, known, needs)
    records, prefix = [], f"{path}, row "
    for number, row in rows:
        if not isinstance(row, dict):
            raise ScribeError(f"{prefix}{number}: this is not an object with {needs}. Correct or remove it.")
        records.append(Record(row, f"{prefix}{number}", not is_json))
    if not records:
        raise ScribeError(f"{path} has no rows. Give one for each recording, with {needs}.")
    return records
