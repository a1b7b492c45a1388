"""The geometry of the report's charts, as shares of their width."""

import msgspec

from scribe_live.evaluation.metrics import METRICS
from scribe_live.report.build import Report
from scribe_live.report.tables import groupings, system_label
from scribe_live.tokenizer.tokens import Category


class Bar(msgspec.Struct, frozen=True):
    """The error vector of one group, laid end to end. All bars have one scale."""

    label: str
    wer_s: float
    rates: dict[Category, float]
    widths: dict[Category, float]


class Whisker(msgspec.Struct, frozen=True):
    """An interval and its estimate, with no difference at 0.5."""

    low: float
    point: float
    high: float


def vector_bars(report: Report) -> list[Bar]:
    scores = [(system_label(report), report.summary)]
    if report.against:
        scores.append((report.against.system.name, report.against.summary))
    owner = f"{report.system.name}, " if report.against else ""
    totals = scores + [
        (f"{owner}{kind} {label}", total)
        for kind, groups in groupings(report).items()
        for label, total in groups.items()
    ]
    longest = max(total.wer_s for _, total in totals) or 1
    return [
        Bar(label, total.wer_s, total.rates, {name: rate / longest for name, rate in total.rates.items()})
        for label, total in totals
    ]


def whiskers(report: Report) -> list[Whisker | None]:
    """One for each difference. Only the error rates share a scale, so only they are drawn."""
    found = report.against.differences if report.against else {}
    spans = {
        name: (each.interval[0], each.difference, each.interval[1])
        for name, each in found.items()
        if each.interval and each.difference is not None and METRICS[name].unit == "rate"
    }
    reach = max((abs(end) for span in spans.values() for end in span), default=0) or 1
    return [
        Whisker(*(0.5 + end / reach / 2 for end in spans[name])) if name in spans else None for name in found
    ]
