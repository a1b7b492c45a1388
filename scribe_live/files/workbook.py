"""The sheets of an Excel workbook, each as the CSV text that Excel would save."""

import csv
import io
import warnings
import zipfile
from collections.abc import Sequence
from datetime import datetime, time
from pathlib import Path

from scribe_live.errors import ScribeError
from scribe_live.files.text import MOST_BYTES, read_bytes

_MOST_PADDING = 100  # Columns. One stray cell far to the right must not widen every row.


def read_sheets(path: Path) -> list[str]:
    """The visible sheets that hold anything, in order. A formula gives the value that was last saved."""
    import openpyxl

    content, sheets = io.BytesIO(read_bytes(path)), []
    try:
        if sum(part.file_size for part in zipfile.ZipFile(content).infolist()) > MOST_BYTES:
            raise ScribeError(f"{path} holds more than {MOST_BYTES // 10**6} MB. Split it.")
        with warnings.catch_warnings(action="ignore"):  # They are about styles and other things not read.
            for sheet in openpyxl.load_workbook(content, read_only=True, data_only=True).worksheets:
                if sheet.sheet_state == "visible":
                    sheet.reset_dimensions()  # Some programs state a false size.
                    sheets.append(_as_csv(list(sheet.iter_rows(values_only=True))))
    except ScribeError:
        raise
    except Exception:  # The zip, XML and workbook readers each have errors of their own.
        raise ScribeError(
            f"{path} is damaged, has a password, or is not really an .xlsx file. "
            "Open it in Excel or LibreOffice and save it again without a password."
        ) from None
    return [sheet for sheet in sheets if sheet.strip('", \r\n')]


def _as_csv(rows: Sequence[Sequence[object]]) -> str:
    """A workbook stores no empty cells at a row's end, so they are put back."""
    width = min(max(map(len, rows), default=0), _MOST_PADDING)
    writer = csv.writer(text := io.StringIO(), quoting=csv.QUOTE_ALL)
    writer.writerows([*map(_shown, row), *[""] * (width - len(row))] for row in rows)
    return text.getvalue()


def _shown(value: object) -> str:
    if isinstance(value, datetime) and value.time() == time():
        return f"{value:%d.%m.%Y}"
    return "" if value is None else f"{value:.15g}" if isinstance(value, float) else str(value)
