"""This case's vocabulary: its file, and additions to it."""

import csv
from collections.abc import Iterable
from io import StringIO
from pathlib import Path

import regex

from dictation.formatting import Term
from dictation.protocol.operations import MOST_TERMS
from scribe_live import read_script
from scribe_live.errors import ScribeError
from scribe_live.files.tables import sniff

_LONGEST = 200
_LAYOUT = "Put one term on each line, as 'Written' or 'Written = spoken, spoken'."
_TITLE_ROWS = 10
_HEADINGS = (
    regex.compile(
        r"(?i)((witness|party|full)[ _])?names?([ _]of[ _].+)?|written([ _](form|as))?|terms?|words?"
        r"|vocabulary|spelling|नाम|शब्द|പേര്|പദം|ಹೆಸರು|ಪದ"
    ),
    regex.compile(
        r"(?i)(spoken|said|heard|sounds?|pronounced|pronunciations?)([ _].+)?|उच्चारण|ഉച്ചാരണം|ಉಚ್ಚಾರಣೆ"
    ),
)
"""Of the written column, and of the spoken ones."""

_Row = tuple[int, list[str]]


def read_terms(path: Path) -> tuple[Term, ...]:
    text = read_script(path, allow_empty=True)
    terms = []
    for number, (written, *spoken) in _table(path, text) if path.suffix.lower() == ".csv" else _lines(text):
        if not "".join((written, *spoken)).strip() or written.lstrip().startswith("#"):
            continue
        if not written.strip():
            raise ScribeError(f"{path}, line {number}, has no written form. {_LAYOUT}")
        terms.append(Term(written, tuple(regex.split(r"[,;=\t\n]", ",".join(spoken)))))
    if not terms:
        raise ScribeError(f"{path} has no terms. {_LAYOUT}")
    return with_terms((), terms)


def _lines(text: str) -> list[_Row]:
    return list(enumerate((regex.split(r"[=\t]", line.strip()) for line in text.splitlines()), 1))


def _table(path: Path, text: str) -> list[_Row]:
    """With a header, only the columns that it names count: a column of roles must not become spoken forms."""
    text = regex.sub(r"^sep=.", "", text)  # Excel's note of the delimiter.
    try:
        cells = list(csv.reader(StringIO(text), delimiter=sniff(text)[0], skipinitialspace=True))
    except csv.Error as error:
        raise ScribeError(f"{path} is no table ({error}). Save it as CSV again.") from None
    rows = [(number, row) for number, row in enumerate(cells, 1) if "".join(row).strip()]
    # From below, since a title above the header may say "Names" too.
    for at, (_, header) in reversed(list(enumerate(rows[:_TITLE_ROWS]))):
        written, spoken = (
            [n for n, cell in enumerate(header) if kind.fullmatch(cell.strip())] for kind in _HEADINGS
        )
        if written and header not in (row for _, row in rows[:at]):
            body = [(number, row + [""] * len(header)) for number, row in rows[at + 1 :] if row != header]
            return [(number, [row[n] for n in (written[0], *spoken)]) for number, row in body]
    used = sorted({n for _, row in rows for n, cell in enumerate(row) if any(map(str.isalpha, cell))})
    if len(used) > 2:
        raise ScribeError(f"{path} has over two columns. Head those to be used 'Name' and 'Spoken'.")
    return [(number, [row[n] if n < len(row) else "" for n in used]) for number, row in rows if used]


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
