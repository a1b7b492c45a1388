"""`scribe-live evaluate`: a set of rows to their scores and a report."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from scribe_live import Row, ScribeError, load_domain
from tui.options import evaluation as judge_options
from tui.options import evaluation as own
from tui.options import scoring as options

if TYPE_CHECKING:
    from scribe_live.report.build import Report

# Apart from 1, a failure, and 2, a mistake in the options.
THRESHOLD_MISSED = 3
_REVIEWED_HERE, _REVIEWED_IN_FILES = 5, 200


def evaluate(
    source: own.Source,
    language: options.Language = None,
    domain: options.Domains = None,
    mode: own.Mode = "transcribe",
    paper: options.Paper = False,
    typing_speed: options.TypingSpeed = None,
    costs: options.Costs = None,
    as_json: options.AsJson = False,
    columns: own.Columns = None,
    ratings: own.Ratings = None,
    subset: own.Subset = None,
    split: own.Split = None,
    model: own.Model = None,
    beam: own.Beam = 1,
    style: own.Style = None,
    vocabulary: own.Vocabulary = None,
    afresh: own.Afresh = False,
    keep: own.Keep = False,
    meaning: own.Meaning = False,
    judge_url: judge_options.Url = None,
    judge_model: judge_options.JudgeModel = None,
    judge_concurrency: judge_options.Concurrency = None,
    judge_timeout: judge_options.Timeout = None,
    comet: own.Comet = False,
    comet_model: own.CometModel = None,
    against: own.Against = None,
    thresholds: own.Thresholds = None,
    html: own.Html = None,
    csv: own.Csv = None,
    summary_csv: own.SummaryCsv = None,
    no_text: own.NoText = False,
    review: own.Review = None,
) -> None:
    """Score a set of transcripts or recordings, and report on it."""
    from dictation.evaluation.options import TranscribeOptions, transcript_cache
    from dictation.evaluation.systems import candidates
    from scribe_live.evaluation.measure import Scoring
    from scribe_live.evaluation.sets import open_set
    from scribe_live.language.registry import language_code
    from scribe_live.modes import mode_named
    from scribe_live.report.build import Contents, build_report
    from scribe_live.report.thresholds import parse_threshold
    from tui.output.console import notice, track

    vocabularies = load_domain(domain or "legal")
    llm = (judge_url, judge_model, judge_concurrency, judge_timeout)
    scoring = Scoring(
        language=language and language_code(language),
        vocabularies=vocabularies,
        paper=paper,
        costs=options.cost_model(costs, typing_speed),
        mode=mode_named(mode),
        judge=judge_options.make_judge(*llm, vocabularies) if meaning or any(llm) else None,
        comet=_comet_model(comet_model, mode_named(mode)) if comet or comet_model else None,
    )
    limits = [parse_threshold(typed, scoring.metrics) for typed in thresholds or ()]
    found = open_set(source, own.layout(columns or [], ratings or [], subset, split))
    own.check_outputs([html, csv, summary_csv], [found.name, against])
    if scoring.comet and (bare := [at for at, row in enumerate(found.rows) if not row.original]):
        raise found.missing("original", bare[0])
    rated, unused = found.ratings()
    transcribing = TranscribeOptions(
        model=model,
        beam=beam,
        style=style,
        vocabulary=vocabulary,
        afresh=afresh,
        cache=transcript_cache(),
        track=track,
        notice=notice,
    )
    ours, theirs = candidates(found, against, scoring, transcribing)

    entrant, rival = ours.measure(scoring, track), theirs.measure(scoring, track) if theirs else None
    contents = Contents(
        set_name=found.name,
        ratings=rated,
        thresholds=limits,
        notes=ours.notes + unused,
        most_aligned=_REVIEWED_IN_FILES if review is None else review,
        text=not no_text,
    )
    report, rows = build_report(entrant, rival, contents), entrant.measurement.rows
    try:
        _write(report, (rows, rival.measurement.rows if rival else ()), html, csv, summary_csv)
    finally:  # A full disk must not cost the result of a long run.
        _show(report, rows, as_json, _REVIEWED_HERE if review is None else review)
    if not keep:
        transcribing.cache.discard()
    if not report.passed:
        raise typer.Exit(THRESHOLD_MISSED)


def _comet_model(name: str | None, mode: str) -> str:
    from importlib.util import find_spec

    from scribe_live.meaning import COMET_MODEL

    if mode != "translate":
        raise ScribeError("COMET scores translations. Add --mode translate, or leave it out.")
    if not find_spec("comet"):
        raise ScribeError("COMET is an extra. In the project's folder, run: pip install '.[comet]'")
    return name or COMET_MODEL


def _write(
    report: "Report",
    rows: tuple[Sequence[Row], Sequence[Row]],
    html: Path | None,
    csv: Path | None,
    summary_csv: Path | None,
) -> None:
    from scribe_live.report import csv as spreadsheet

    if html:
        from scribe_live.report import html as page

        html.write_bytes(page.html(report))
    if csv:
        csv.write_bytes(spreadsheet.rows_csv(report, *rows))
    if summary_csv:
        summary_csv.write_bytes(spreadsheet.summary_csv(report))


def _show(report: "Report", rows: Sequence[Row], as_json: bool, most_reviewed: int) -> None:
    from tui.output.console import notice

    if as_json:
        options.print_json(report)
        for note in report.notes:
            notice(note)
    else:
        from tui.output import evaluation as set_report

        console = options.console()
        for part in set_report.parts(report, rows, console.width, most_reviewed):
            console.print(part)
    for gate in report.gates:
        notice(f"{'Passed' if gate.passed else 'Failed'}. {gate.message}")
