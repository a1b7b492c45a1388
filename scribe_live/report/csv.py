"""The report as CSV, in which no cell can become a formula."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence

from scribe_live.evaluation.metrics import JUDGED
from scribe_live.evaluation.sets import Row
from scribe_live.evaluation.summary import RowScore, Summary, Total, figure
from scribe_live.report.build import Report

_FORMULA_SIGNS = tuple("=+-@＝＋－＠")
Line = dict[str, object]


def _cell(value: object) -> object:
    if isinstance(value, float):
        return f"{value:.6f}".rstrip("0").rstrip(".")
    if isinstance(value, str) and (value.lstrip().startswith(_FORMULA_SIGNS) or value[:1] in ("\t", "\r")):
        return "'" + value
    return value


def _encoded(lines: Iterable[Line]) -> bytes:
    """Every cell is quoted, so that a spreadsheet that also splits at semicolons finds no formula either.

    The byte-order mark makes Excel read it as UTF-8.
    """
    lines, text = list(lines), io.StringIO()
    headings = list({name: None for line in lines for name in line})
    writer = csv.DictWriter(text, headings, quoting=csv.QUOTE_ALL)
    writer.writeheader()
    writer.writerows({name: _cell(value) for name, value in line.items()} for line in lines)
    return text.getvalue().encode("utf-8-sig")


def rows_csv(report: Report, rows: Sequence[Row], rival_rows: Sequence[Row] = ()) -> bytes:
    """A line for each row of the set. An empty metric is one that the judge did not decide."""
    flags = {each.index: "; ".join(each.flags) for each in report.review}

    def line(at: int) -> Line:
        row, score = rows[at], report.rows[at]
        cells: Line = {"place": row.place, "language": score.language, "domain": row.domain or row.source}
        if report.text:
            cells |= {"reference": row.reference, "hypothesis": row.hypothesis}
        cells |= {"tokens": score.tokens} | {name: figure(score, name) for name in report.metrics}
        cells["review"] = flags.get(at, "")
        if isinstance(score, RowScore) and score.reasons:
            cells |= {f"{name}_reason": score.reasons[name] for name in JUDGED}
        if report.against:
            if report.text:
                cells["against_hypothesis"] = rival_rows[at].hypothesis
            cells |= {f"against_{name}": figure(report.against.rows[at], name) for name in report.metrics}
        return cells

    return _encoded(map(line, range(len(rows))))


def _summary_lines(report: Report, system: str, summary: Summary) -> Iterator[Line]:
    groupings: dict[str, Mapping[str, Total]] = {
        "all": {"all": summary},
        "language": summary.by_language,
        "domain": summary.by_domain,
        "source_dataset": summary.by_source_dataset,
    }
    for kind, groups in groupings.items():
        for label, total in groups.items():
            for name in report.metrics:
                line: Line = {
                    "system": system,
                    "by": kind,
                    "group": label,
                    "rows": total.rows,
                    "metric": name,
                }
                line |= {"total": figure(total, name), "mean": total.mean[name], "median": total.median[name]}
                if total.undecided and total.at_best and name in JUDGED:
                    line |= {"undecided": total.undecided[name], "at_best": total.at_best[name]}
                if total is report.summary:
                    line |= _findings(report, name)
                yield line


def _findings(report: Report, name: str) -> Line:
    line: Line = {}
    if report.against:
        found = report.against.differences[name]
        low, high = found.interval or (None, None)
        line = {"difference": found.difference, "low": low, "high": high, "outcome": found.outcome}
    return line | {f"rho_{column}": found[name].rho for column, found in report.ratings.items()}


def summary_csv(report: Report) -> bytes:
    """A line for each system, group and metric."""
    lines = list(_summary_lines(report, report.system.name, report.summary))
    if report.against:
        lines += _summary_lines(report, report.against.system.name, report.against.summary)
    return _encoded(lines)
