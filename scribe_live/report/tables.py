"""The report as tables and sentences of plain text, which the terminal and the page both draw."""

from collections import Counter
from collections.abc import Iterator

import msgspec

from scribe_live.evaluation.metrics import JUDGED, METRICS
from scribe_live.evaluation.summary import Total, figure
from scribe_live.report.build import Report
from scribe_live.report.provenance import System
from scribe_live.report.statistics import CONFIDENCE, RESAMPLES, SEED, Correlation
from scribe_live.scoring.cost import CostModel
from scribe_live.tokenizer.tokens import CATEGORIES

_ERROR_RATES = (*CATEGORIES, "wer_s", "wer", "cer", "critical")
_MEANING = (*JUDGED, "bleu", "comet")
_MOST_GROUPS = 40


class Sheet(msgspec.Struct, frozen=True):
    """The first `labels` columns hold words, and the rest figures."""

    title: str
    headings: list[str]
    rows: list[list[str]]
    note: str = ""
    labels: int = 1


class Headline(msgspec.Struct, frozen=True):
    label: str
    figure: str
    caveat: str


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def title(report: Report) -> str:
    if not report.against and not report.system.transcription:
        return f"Evaluation of {report.run.set}"
    rival = f" against {report.against.system.name}" if report.against else ""
    return f"{report.system.name}{rival}, on {report.run.set}"


def system_label(report: Report) -> str:
    """With only one system, read from a column of the set, its name would add nothing."""
    return report.system.name if report.against or report.system.transcription else "all rows"


def subtitle(report: Report) -> str:
    summary = report.summary
    sizes = counted(summary.rows, "row"), counted(summary.tokens, "token")
    lone = [name for name in summary.by_domain if len(summary.by_domain) == 1 and name != "unknown"]
    return " · ".join([*sizes, ", ".join(summary.by_language), *lone, f"{report.run.mode} mode"])


def _undecided(total: Total, name: str) -> int:
    return total.undecided.get(name, 0) if total.undecided else 0


def _shown(total: Total, name: str, value: float | None) -> str:
    """A figure that undecided rows could improve is marked as a bound."""
    metric = METRICS[name]
    is_bound = value is not None and _undecided(total, name)
    return ("≥" if metric.higher_is_better else "≤") * bool(is_bound) + metric.show(value)


def _total(total: Total, name: str) -> str:
    return _shown(total, name, figure(total, name))


def headlines(report: Report) -> list[Headline]:
    summary = report.summary
    return [
        Headline(
            METRICS[name].label,
            _total(summary, name),
            f"{counted(count, 'row')} undecided" if (count := _undecided(summary, name)) else "",
        )
        for name in report.lead
    ]


def totals(report: Report) -> Sheet:
    summary, rows = report.summary, []
    doubtful = any(_undecided(summary, name) for name in JUDGED)
    for name in report.metrics:
        figures = figure(summary, name), summary.mean[name], summary.median[name]
        row = [METRICS[name].label, *(_shown(summary, name, each) for each in figures)]
        if summary.at_best and (count := _undecided(summary, name)):
            row += [f"{count:,}", METRICS[name].show(summary.at_best[name])]
        rows.append(row + [""] * (4 + 2 * doubtful - len(row)))
    note = "A total is made from the summed counts. The mean and the median weigh each row alike."
    if doubtful:
        note += " Undecided rows get no credit. “At best” is the total if they all passed."
    return Sheet("Totals", ["", "total", "mean", "median", *["undecided", "at best"] * doubtful], rows, note)


def groupings(report: Report) -> dict[str, dict[str, Total]]:
    """The groupings that have more than one group, each with its largest groups."""
    summary = report.summary
    every = {"language": summary.by_language, "domain": summary.by_domain}
    if summary.by_source_dataset != summary.by_domain:
        every["source_dataset"] = summary.by_source_dataset
    return {
        kind: dict(sorted(groups.items(), key=lambda group: -group[1].rows)[:_MOST_GROUPS])
        for kind, groups in every.items()
        if len(groups) > 1
    }


def _group_rows(label: str, total: Total, names: list[str]) -> Iterator[list[str]]:
    yield [label, "total", f"{total.rows:,}", *(_total(total, name) for name in names)]
    for kind, figures in (("mean", total.mean), ("median", total.median)):
        yield ["", kind, "", *(_shown(total, name, figures[name]) for name in names)]
    if any(_undecided(total, name) for name in names):
        yield ["", "undecided", "", *(f"{_undecided(total, name):,}" for name in names)]


def group_sheets(report: Report) -> Iterator[Sheet]:
    halves = {"": list(_ERROR_RATES), ": meaning": [name for name in _MEANING if name in report.metrics]}
    order = sorted(halves, key=lambda half: report.lead[0] not in halves[half])
    for kind, groups in groupings(report).items():
        cut = sum(total.rows for total in groups.values()) < report.summary.rows
        note = f"These are the {_MOST_GROUPS} largest. The JSON and the summary CSV have all." * cut
        for half in filter(halves.get, order):
            names = halves[half]
            rows: list[list[str]] = []
            for label, total in groups.items():
                rows += _group_rows(label, total, names)
                if against := report.against:
                    theirs = getattr(against.summary, f"by_{kind}")[label]
                    rows.append(["", against.system.name, "", *(_total(theirs, name) for name in names)])
            headings = [kind, "", "rows", *(METRICS[name].label for name in names)]
            yield Sheet(f"By {kind}{half}", headings, rows, note, labels=2)


def comparison(report: Report) -> Sheet | None:
    if not (against := report.against):
        return None
    rows = []
    for name, found in against.differences.items():
        metric = METRICS[name]
        change = "–" if found.difference is None else metric.show_change(found.difference)
        interval = " to ".join(map(metric.show_change, found.interval or ()))
        figures = _total(report.summary, name), _total(against.summary, name)
        rows.append([metric.label, *figures, change, interval, found.outcome])
    ours, theirs = report.system.name, against.system.name
    note = (
        f"Differences of rates are in points. Paired bootstrap over rows: {RESAMPLES:,} resamples, "
        f"seed {SEED}. “Too close” means that the interval holds zero."
    )
    if any(found.outcome == "undecided" for found in against.differences.values()):
        note += " “Undecided” means that it depends on rows that the judge could not decide."
    headings = ["", ours, theirs, "difference", f"{CONFIDENCE:.0%} interval", f"{ours} is"]
    return Sheet(f"Against {theirs}", headings, rows, note)


def ratings(report: Report) -> Sheet | None:
    def cell(found: Correlation) -> str:
        if found.rho is None:
            return "–"
        size = f" ({counted(found.rows, 'row')})" if found.rows < report.summary.rows else ""
        return f"{found.rho:+.2f}{size}".replace("-", "−")

    if not report.ratings:
        return None
    rows = [
        [METRICS[name].label, *(cell(column[name]) for column in report.ratings.values())]
        for name in report.metrics
    ]
    note = (
        "Spearman's ρ. Where a high rating is good, an error rate that agrees with people is near −1. "
        "A dash means that one side never varies, or that too few rows have both."
    )
    return Sheet("Agreement with human ratings", ["", *report.ratings], rows, note)


def review_summary(report: Report) -> str:
    flags = Counter(flag for row in report.review for flag in row.flags)
    causes = ", ".join(f"{flag} ({count:,})" for flag, count in flags.most_common())
    share = f"{len(report.review):,} of {counted(report.summary.rows, 'row')}"
    return f"{share}: {causes}." if flags else "None."


def judge_name(report: Report) -> str:
    judge = report.run.judge
    if not judge:
        return ""
    return f"an LLM, {judge['name']}" if judge["kind"] == "llm" else str(judge["name"])


def _system_facts(system: System) -> Iterator[tuple[str, str]]:
    yield f"{system.name}: hypotheses", system.hypotheses_sha256
    if made := system.transcription:
        versions = "".join(f", {name} {number}" for name, number in made.versions.items())
        yield f"{system.name}: transcribed", f"{counted(made.rows, 'row')}, beam {made.beam}{versions}"
        yield from ((f"{name}: weights", weights) for name, weights in made.models.items())
        yield f"{system.name}: audio", made.audio_sha256
        yield f"{system.name}: code, style", made.settings_sha256


def facts(report: Report) -> Iterator[tuple[str, str]]:
    """What is needed to repeat the run. Hashes are SHA-256."""
    run, usual = report.run, msgspec.structs.asdict(CostModel())
    rules = "scribe-eval's rules (--paper)" if run.paper else "scribe-live's rules"
    yield "Run", f"scribe-live {run.version}, {run.date}"
    yield "Settings", f"{run.mode} mode, {rules}, language {run.language or 'by row or script'}"
    costs = [
        f"{key} {value}" for key, value in msgspec.structs.asdict(run.costs).items() if value != usual[key]
    ]
    yield "Costs", ", ".join(costs) or "the defaults"
    yield "Scorer", run.scorer_sha256
    yield from ((f"Vocabulary {name}", hashed) for name, hashed in run.vocabularies.items())
    if run.judge:
        settings = "".join(f", {key} {value}" for key, value in run.judge["settings"].items())
        yield "Judge", f"{judge_name(report)}, {run.judge['hash']}{settings}"
    yield from ((METRICS[name].label, signature) for name, signature in run.signatures.items())
    yield "CitationData", run.references_sha256
    yield from _system_facts(report.system)
    if report.against:
        yield from _system_facts(report.against.system)
