"""This case's vocabulary: its file, and additions to it."""

import csv
from collections.abc import Iterable
from io import StringIO
from itertools import product
from pathlib import Path

import regex

from dictation.formatting import Term
from dictation.protocol.operations import MOST_TERMS
from scribe_live import read_script
from scribe_live.errors import ScribeError
from scribe_live.files.tables import sniff, table_text

_LONGEST = 200
_LAYOUT = "Put one term on each line, as 'Written' or 'Written = spoken, spoken'."
_TITLE_ROWS = 10
_TABLES = (".csv", ".tsv", ".xlsx", ".xls", ".ods")
_NAME_HEADING = regex.compile(
    r"(?i)((witness|party|full|accused|person|place)('?s)?[ _])?names?([ _]of[ _].+)?|written([ _](form|as))?"
    r"|terms?|words?|vocabulary|spelling|(.+ )?(नाम|പേര്|ಹೆಸರು)|शब्द|പദം|ಪದ"
)
_ROLE_HEADING = regex.compile(r"(?i)witness(es)?|party|parties|persons?|accused|places?|गवाह|साक्षी|സാക്ഷി|ಸಾಕ್ಷಿ")
_SERIAL_HEADING = regex.compile(r"(?i)(s[lr]?|no|serial)\b")
_SPOKEN_HEADING = regex.compile(
    r"(?i)(spoken|said|heard|sounds?|pronounced|pronunciations?)([ _].+)?|उच्चारण|ഉച്ചാരണം|ಉಚ್ಚಾರಣೆ"
)
_LIST_MARK = regex.compile(
    r"^\s*(?:\(?\d{1,4}(?:[.):]+(?!\d)|\s+[-–]\s)|\(?(?:[a-z]|[ivx]+)\)|(?:[a-z]|[ivx]+)\.\s|[-–—*·•◦▪●○■➢✓\p{Co}])\s*"
)
_COMMENT = regex.compile(r"\s*#\s*\S")
_SERIAL = regex.compile(r"(?i)\W*(?:[PDC]\.?W\W*)?\d*\W*")

_Row = tuple[int, list[str]]


def read_terms(path: Path) -> tuple[Term, ...]:
    is_table = path.suffix.lower() in _TABLES
    rows = _cells(path) if is_table else _lines(read_script(path, allow_empty=True))
    rows = [(number, row) for number, row in rows if "".join(row).strip() and not _COMMENT.match(row[0])]
    chosen = _under_header(rows, is_table)
    if chosen is None:
        chosen = _without_header(path, rows) if is_table else [(n, _without_serial(row)) for n, row in rows]
    terms = []
    for number, (written, *spoken) in chosen:
        if (written := _LIST_MARK.sub("", written).strip()).strip("#"):
            terms.append(Term(written, tuple(regex.split(r"[,;=\t\n]", ",".join(spoken)))))
        elif "".join(spoken).strip():
            raise ScribeError(f"{path}, line {number}, has no written form. {_LAYOUT}")
    if not terms:
        raise ScribeError(f"{path} has no terms. {_LAYOUT}")
    return with_terms((), terms)


def _lines(text: str) -> list[_Row]:
    """A row of a document's table is a line, with tabs between its cells."""
    rows = [regex.split(r"[=\t]", line.lstrip()) for line in text.splitlines()]
    # With no dot after them, numbers are a list's only if they count up: "7 Hills Road" is a name.
    numbers = [found[1] for row in rows if (found := regex.match(r"\s*(\d+) ", row[0]))]
    if numbers[1:] and numbers == [str(at) for at in range(1, len(numbers) + 1)]:
        rows = [[regex.sub(r"^\s*\d+ ", "", first), *rest] for first, *rest in rows]
    return list(enumerate(rows, 1))


def _cells(path: Path) -> list[_Row]:
    text = regex.sub(r"^sep=.", "", table_text(path, ("name", "witness")))  # Excel's note of the delimiter.
    try:
        return list(enumerate(csv.reader(StringIO(text), delimiter=sniff(text)[0], skipinitialspace=True), 1))
    except csv.Error as error:
        raise ScribeError(f"{path} is no table ({error}). Save it as CSV again.") from None


def _under_header(rows: list[_Row], is_table: bool) -> list[_Row] | None:
    """Only the columns that a header names count: a column of roles must not become spoken forms."""
    # From below, since a title above the header may say "Names" too.
    top = reversed(list(enumerate(rows[:_TITLE_ROWS])))
    for heading, (at, (_, header)) in product((_NAME_HEADING, _ROLE_HEADING), top):
        written, spoken = (
            [n for n, cell in enumerate(header) if kind.fullmatch(cell.strip(" :"))]
            for kind in (heading, _SPOKEN_HEADING)
        )
        above = [row for _, row in rows[:at]]
        if not written or header in above:
            continue
        follows_data = any(sum(map(bool, row)) >= sum(map(bool, header)) for row in above)
        if heading is _ROLE_HEADING:  # "Accused" may also be a role, beside a name.
            if follows_data or (written[0] and not _SERIAL_HEADING.match(header[0])):
                continue
        elif follows_data and not is_table:
            continue
        columns = (written[0], *spoken)
        body = [(number, row) for number, row in rows[at + 1 :] if row != header]
        if not is_table and not header[1:]:  # It is the title of a list.
            return [(number, _without_serial(row)) for number, row in body]
        # A document may go on with plain lines after its table.
        return [
            (number, [(row + [""] * len(header))[n] for n in columns] if is_table or row[1:] else row)
            for number, row in body
        ]
    return None


def _without_header(path: Path, rows: list[_Row]) -> list[_Row]:
    used = sorted({n for _, row in rows for n, cell in enumerate(row) if not _SERIAL.fullmatch(cell)})
    if len(used) > 2:
        raise ScribeError(f"{path} has over two columns. Head those to be used 'Name' and 'Spoken'.")
    return [(number, [row[n] if n < len(row) else "" for n in used]) for number, row in rows if used]


def _without_serial(row: list[str]) -> list[str]:
    is_numbered = row[1:] and row[0].strip() and _SERIAL.fullmatch(_LIST_MARK.sub("", row[0] + " "))
    return row[1:] if is_numbered else row


def with_terms(known: Iterable[Term], added: Iterable[Term]) -> tuple[Term, ...]:
    """Each written form once, with all its spoken forms."""
    spoken: dict[str, list[str]] = {}
    for term in (*known, *added):
        written, *forms = (" ".join(form.split()) for form in (term.written, *term.spoken))
        if not any(map(str.isalnum, written)) or max(map(len, (written, *forms))) > _LONGEST:
            raise ScribeError(f"{written[:40]!r} is no term. Give a name of 1 to {_LONGEST} letters.")
        spoken.setdefault(written, []).extend(filter(None, forms))
    if len(spoken) > MOST_TERMS:
        raise ScribeError(f"The vocabulary has over {MOST_TERMS} terms. Keep to the names in this case.")
    return tuple(Term(written, tuple(dict.fromkeys(forms))) for written, forms in spoken.items())
