"""Evaluation sets: JSON Lines, CSV or a Hugging Face dataset, under the column names that they come with."""

import math
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import regex

from scribe_live.errors import ScribeError
from scribe_live.files.columns import COLUMNS
from scribe_live.files.tables import Embedded, Record, plain_name, read_table

_MANIFESTS = ("manifest.jsonl", "manifest.csv", "metadata.jsonl", "metadata.csv")
_RATING = regex.compile(r"(?:.+_)?ratings?(?:_.+)?")
_NO_RATING = {"", "-", "na", "n/a", "nan", "null", "none"}


class Row(msgspec.Struct, frozen=True, gc=False):
    """`where` is how messages name the row. `source` and `domain` are labels by which rows are grouped.

    `context` is for an LLM judge. `original` is the text in the spoken language, for COMET.
    """

    reference: str
    hypothesis: str
    language: str | None = None
    source: str = "unknown"
    where: str = "A row"
    domain: str = ""
    context: str = ""
    original: str = ""

    @property
    def place(self) -> str:
        """Its place without the name of its file: "row 7"."""
        return self.where.rpartition(", ")[2]


Recording = Path | Embedded


@contextmanager
def as_file(recording: Recording) -> Iterator[Path]:
    content = recording.read() if isinstance(recording, Embedded) else recording
    if isinstance(content, Path):
        yield content
        return
    with TemporaryDirectory() as folder:
        (path := Path(folder, "embedded audio")).write_bytes(content)
        yield path


class Layout(msgspec.Struct, frozen=True, kw_only=True):
    """What the user says about a set. `columns` maps fields of COLUMNS to the set's own names."""

    columns: dict[str, str] = {}
    ratings: tuple[str, ...] = ()
    subset: str | None = None
    split: str | None = None

    def names(self, field: str) -> tuple[str, ...]:
        if field in self.columns:
            return (plain_name(self.columns[field]),)
        taken = set(map(plain_name, self.columns.values()))
        return tuple(name for name in COLUMNS[field] if name not in taken) or COLUMNS[field][:1]


class EvaluationSet:
    """The rows of a set. Where one has no hypothesis, `rows` has an empty one and `unheard` has its index."""

    def __init__(self, name: str, records: list[Record], folder: Path, layout: Layout) -> None:
        self.name, self._folder, self.layout = name, folder, layout
        self._records = records
        self._fields = [record.plain() for record in records]
        self.headings = list(dict.fromkeys(map(plain_name, {k: 0 for each in records for k in each.fields})))
        for column in (*layout.columns.values(), *layout.ratings):
            if not self.has(column):
                raise ScribeError(f"{name} has no column {column!r}. Use one of: {', '.join(self.headings)}.")
        references, hypotheses = (self._texts(field) for field in ("reference", "hypothesis"))
        if None in references:
            raise self.missing("reference", references.index(None))
        self._audio = self._values(layout.names("audio"))
        # A CSV cell cannot say whether the recogniser wrote nothing, or has not been run.
        blank = [at for at, text in enumerate(hypotheses) if text == "" and records[at].from_csv]
        self.blank = [at for at in blank if self._audio[at]]
        self.unheard = [at for at, text in enumerate(hypotheses) if text is None]
        if self.blank and not any(hypotheses):
            self.unheard, self.blank = sorted(self.unheard + self.blank), []
        labels = (self._labels(field) for field in ("language", "source", "domain", "context", "original"))
        self.rows = [
            Row(reference or "", hypothesis or "", language or None, source or "unknown", record.where, *more)
            for record, reference, hypothesis, language, source, *more in zip(
                records, references, hypotheses, *labels, strict=True
            )
        ]

    def has(self, column: str) -> bool:
        return plain_name(column) in self.headings

    def column_of(self, field: str) -> str | None:
        return next(filter(self.has, self.layout.names(field)), None)

    def missing(self, field: str, at: int) -> ScribeError:
        where, name = self._records[at].where, self.column_of(field) or self.layout.names(field)[0]
        remedy = "Add it, or remove the row."
        if not self.column_of(field):
            remedy = f"Name its column with --column {field}=NAME. The set has: {', '.join(self.headings)}."
        return ScribeError(f"{where}: the field {name!r} (the {field}) is missing. {remedy}")

    def recording(self, at: int) -> Recording | None:
        value = self._audio[at]
        value = value.get("path") if isinstance(value, dict) else value
        if isinstance(value, Embedded):
            return value
        if not isinstance(value, str) or not value.strip() or "\0" in value:
            return None
        path = self._folder / value.strip().replace("\\", "/")
        return path if path.is_file() or not Path(value).is_file() else Path(value)

    def with_hypotheses(self, column: str) -> "EvaluationSet":
        """The same set, with another system's hypotheses."""
        layout = msgspec.structs.replace(self.layout, columns=self.layout.columns | {"hypothesis": column})
        return EvaluationSet(self.name, self._records, self._folder, layout)

    def ratings(self) -> tuple[dict[str, list[float | None]], list[str]]:
        """The columns that the user named, or else those called ratings; and why any is left out."""
        found, notes = {}, []
        for name in map(plain_name, self.layout.ratings or filter(_RATING.fullmatch, self.headings)):
            try:
                found[name] = list(map(_rating, self._values([name]), self._records))
            except ScribeError as error:
                if self.layout.ratings:
                    raise
                notes.append(f"The column {name!r} was not used as ratings. {error}")
        return found, notes

    def _values(self, names: Sequence[str]) -> list[object]:
        """Each row's value under the first of these names that it has."""
        values: list[object] = [None] * len(self._fields)
        for name in filter(self.has, reversed(names)):
            values = [fields.get(name, old) for fields, old in zip(self._fields, values, strict=True)]
        return values

    def _labels(self, field: str) -> list[str]:
        return ["" if each is None else str(each).strip() for each in self._values(self.layout.names(field))]

    def _texts(self, field: str) -> list[str | None]:
        texts = []
        for value, record in zip(self._values(self.layout.names(field)), self._records, strict=True):
            if value is not None and not isinstance(value, str):
                name = self.column_of(field)
                raise ScribeError(f"{record.where}: the field {name!r} is not text. Put it in double quotes.")
            texts.append(value)
        return texts


def _rating(value: object, record: Record) -> float | None:
    text = "" if value is None else str(int(value) if isinstance(value, bool) else value).strip()
    if text.lower() in _NO_RATING or text.startswith("#"):  # A spreadsheet's #N/A or #DIV/0!
        return None
    try:
        number = float(unicodedata.normalize("NFKC", text).replace(",", "."))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise ScribeError(f"{record.where}: the rating is not a number. Correct it, or leave it out.")
    return number


def open_set(source: str | Path, layout: Layout | None = None) -> EvaluationSet:
    """A file, a folder with a manifest, or a Hugging Face dataset by its folder or id."""
    from scribe_live.evaluation import huggingface

    layout, path = layout or Layout(), Path(source)
    if not layout.split and not layout.subset:
        path = next((path / name for name in _MANIFESTS if (path / name).is_file()), path)
    if huggingface.is_dataset(path):
        return EvaluationSet(str(source), huggingface.read(path, layout.subset, layout.split), path, layout)
    if layout.split or layout.subset:
        raise ScribeError(f"{path} is a single file, with no subsets or splits. Leave out that option.")
    reference, hypothesis = layout.names("reference"), layout.names("hypothesis")
    headings = [*reference, *hypothesis, *layout.names("audio")]
    needs = f"{reference[0]!r} and {hypothesis[0]!r} (--column names others)"
    return EvaluationSet(str(path), read_table(path, headings, needs), path.parent, layout)


def read_set(path: str | Path, layout: Layout | None = None) -> list[Row]:
    """The rows of a set in which each has a hypothesis, in order."""
    found = open_set(path, layout)
    if found.unheard:
        raise found.missing("hypothesis", found.unheard[0])
    return found.rows
