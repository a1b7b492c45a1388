"""One value that holds the whole report. As JSON it is the output of `evaluate --json`."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from scribe_live.evaluation.measure import Measurement
from scribe_live.evaluation.metrics import leading
from scribe_live.evaluation.summary import RowScore, Summary
from scribe_live.report.provenance import RunInfo, System, Transcription, describe_run, describe_system
from scribe_live.report.review import Reviewed, rows_to_review
from scribe_live.report.statistics import Correlation, Difference, differences, spearman
from scribe_live.report.thresholds import Gate, Threshold
from scribe_live.scoring.result import Score

S = TypeVar("S", bound=Score)
FORMAT = 1


class Entrant(msgspec.Struct, frozen=True):
    """A system under evaluation, with its scores."""

    name: str
    measurement: Measurement
    transcription: Transcription | None = None

    def describe(self) -> System:
        hypotheses = [row.hypothesis for row in self.measurement.rows]
        return describe_system(self.name, hypotheses, self.transcription)


class Contents(msgspec.Struct, frozen=True, kw_only=True):
    """What goes into a report besides the scores."""

    set_name: str = "the set"
    ratings: Mapping[str, Sequence[float | None]] = {}
    thresholds: Sequence[Threshold] = ()
    notes: Sequence[str] = ()
    most_aligned: int = 200
    text: bool = True


class Against(msgspec.Struct, frozen=True):
    """The second system of a comparison, and how the first differs from it."""

    system: System
    differences: dict[str, Difference]
    summary: Summary
    rows: list[Score]


class Report(msgspec.Struct, frozen=True, kw_only=True):
    """docs/reference/reports.md describes each field."""

    format: int = FORMAT
    summary: Summary
    rows: list[Score]
    metrics: list[str]
    lead: list[str]
    review: list[Reviewed]
    against: Against | None
    ratings: dict[str, dict[str, Correlation]]
    gates: list[Gate]
    notes: list[str]
    text: bool
    system: System
    run: RunInfo

    @property
    def passed(self) -> bool:
        return all(gate.passed for gate in self.gates)


def build_report(entrant: Entrant, rival: Entrant | None, contents: Contents) -> Report:
    ours, against = entrant.measurement, None
    theirs = rival.measurement if rival else None
    if rival and theirs:
        against = Against(rival.describe(), differences(ours, theirs), theirs.summary, theirs.scores)
    metrics = ours.scoring.metrics
    failures = [
        f"The judge failed on {each.measurement.summary.unjudged:,} of the rows of {each.name}. "
        "They are unjudged, and get no credit. Run again to judge them."
        for each in (entrant, rival)
        if each and each.measurement.summary.unjudged
    ]
    report = Report(
        summary=ours.summary,
        rows=ours.scores,
        metrics=metrics,
        lead=leading(ours.scoring.mode, metrics),
        review=rows_to_review(ours, theirs, contents.most_aligned if contents.text else 0),
        against=against,
        ratings={
            column: {name: spearman(ratings, ours.series[name].values) for name in metrics}
            for column, ratings in contents.ratings.items()
        },
        gates=[threshold.check(ours.summary) for threshold in contents.thresholds],
        notes=[*contents.notes, *failures, *ours.summary.notes],
        text=contents.text,
        system=entrant.describe(),
        run=describe_run(contents.set_name, ours),
    )
    return report if contents.text else _without_text(report)


def _bare_score(score: S) -> S:
    critical = [replace(error, reference="", heard="", context="") for error in score.critical]
    if isinstance(score, RowScore):
        unset = msgspec.UNSET
        return replace(score, critical=critical, reasons=unset, differences=unset, entities=unset)
    return replace(score, critical=critical)


def _bare_summary(summary: Summary) -> Summary:
    groups = {
        field: {name: _bare_score(total) for name, total in getattr(summary, field).items()}
        for field in ("by_source_dataset", "by_language", "by_domain")
    }
    return replace(_bare_score(summary), advice=replace(summary.advice, confusions=[], terms=[]), **groups)


def _without_text(report: Report) -> Report:
    """No word of a reference or a hypothesis is left, so the report may be shared outside the court."""
    against = report.against and replace(
        report.against,
        system=replace(report.against.system, hypotheses=None),
        summary=_bare_summary(report.against.summary),
        rows=list(map(_bare_score, report.against.rows)),
    )
    return replace(
        report,
        summary=_bare_summary(report.summary),
        rows=list(map(_bare_score, report.rows)),
        review=[replace(row, reasons=[]) for row in report.review],
        against=against,
        system=replace(report.system, hypotheses=None),
    )
