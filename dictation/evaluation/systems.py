"""Where each system's hypotheses come from: a column, another file, or a model."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from dictation.evaluation.options import SystemOptions
from scribe_live import Layout, Row, ScribeError, read_set
from scribe_live.evaluation.measure import Measurement, Scoring, Track
from scribe_live.evaluation.sets import EvaluationSet
from scribe_live.report.build import Entrant
from scribe_live.report.tables import counted

if TYPE_CHECKING:
    from dictation.evaluation.transcribe import SetTranscriber


class Candidate:
    """A system that is checked and ready, with the long work still to do."""

    def __init__(self, name: str, rows: Sequence[Row], transcriber: "SetTranscriber | None" = None) -> None:
        self.name, self._rows, self._transcriber = name, rows, transcriber
        self.notes: list[str] = []

    def measure(self, scoring: Scoring, track: Track) -> Entrant:
        texts, made = self._transcriber.transcribe() if self._transcriber else ({}, None)
        rows = [
            replace(row, hypothesis=texts[at]) if at in texts else row for at, row in enumerate(self._rows)
        ]
        return Entrant(self.name, Measurement(rows, scoring, track), made)


def candidate(found: EvaluationSet, scoring: Scoring, options: SystemOptions) -> Candidate:
    """The set's own hypotheses, and a model's where it has none."""
    column = found.column_of("hypothesis") or ""
    unheard = sorted(found.unheard + found.blank * bool(options.model))
    for at in () if options.afresh else unheard:
        if found.recording(at) is None:
            raise found.missing("hypothesis", at)
    if options.afresh:
        unheard = list(range(len(found.rows)))
    if unheard:
        from dictation.evaluation.transcribe import SetTranscriber

        transcriber = SetTranscriber(found, unheard, scoring, options)
        if len(unheard) == len(found.rows):
            return Candidate(transcriber.name, found.rows, transcriber)
        chosen = Candidate(f"{column} + {transcriber.name}", found.rows, transcriber)
        chosen.notes.append(
            f"Two systems are mixed: {transcriber.name} transcribed {counted(len(unheard), 'row')}, "
            f"and the rest are from the column {column!r}."
        )
    else:
        chosen = Candidate(column, found.rows)
        if options.model:
            chosen.notes.append(
                f"The model {options.model} was not used, since every row has a hypothesis. "
                "To score the model, add --retranscribe."
            )
    if found.blank and not options.model:
        chosen.notes.append(
            f"An empty {column!r} was scored as no words heard, in {counted(len(found.blank), 'row')} "
            f"with audio (first, {found.rows[found.blank[0]].place}). To transcribe them, give --model."
        )
    return chosen


def _same(text: str, other: str) -> bool:
    return unicodedata.normalize("NFC", text).split() == unicodedata.normalize("NFC", other).split()


def _paired(rows: Sequence[Row], path: Path, layout: Layout) -> list[Row]:
    texts = {field: name for field, name in layout.columns.items() if field in ("reference", "hypothesis")}
    others = read_set(path, Layout(columns=texts))
    remedy = "Two systems are compared row by row, so give the same references in the same order."
    if len(others) != len(rows):
        raise ScribeError(
            f"{path} has {counted(len(others), 'row')}, and the set has {len(rows):,}. {remedy}"
        )
    for row, other in zip(rows, others, strict=True):
        if not _same(row.reference, other.reference):
            raise ScribeError(f"{other.where} has another reference than {row.where}. {remedy}")
    return [replace(row, hypothesis=other.hypothesis) for row, other in zip(rows, others, strict=True)]


def candidates(
    found: EvaluationSet, against: str | None, scoring: Scoring, options: SystemOptions
) -> tuple[Candidate, Candidate | None]:
    """`against` is a column of the set, else a file, else a model."""
    ours = candidate(found, scoring, options)
    if against is None:
        return ours, None
    if found.has(against):
        other = found.with_hypotheses(against)
        if other.unheard:
            raise other.missing("hypothesis", other.unheard[0])
        theirs = Candidate(against, other.rows)
    elif Path(against).is_file():
        theirs = Candidate(against, _paired(found.rows, Path(against), found.layout))
        if ours.name == found.column_of("hypothesis"):
            ours.name = found.name
    elif found.column_of("audio"):
        theirs = candidate(found, scoring, replace(options, model=against, afresh=True))
    else:
        raise ScribeError(
            f"--against {against} names no column and no file, and the set has no audio for a model. "
            f"Its columns are: {', '.join(found.headings)}."
        )
    if theirs.name == ours.name:
        theirs.name += " (the other)"
    return ours, theirs
