"""`scribe-live evaluate`: a set of rows to their scores and a report."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from scribe_live import Row, ScribeError, load_domain
from tui.options import evaluation as options
from tui.options import scoring as scoring_options
from tui.output.console import notice, print_json, stdout_console, track

if TYPE_CHECKING:
    from scribe_live.report.build import Report

# Apart from 1, a failure, and 2, a mistake in the options.
THRESHOLD_MISSED = 3
_REVIEWED_HERE, _REVIEWED_IN_FILES = 5, 200


def evaluate(
    source: options.Source,
    language: scoring_options.Language = None,
    domain: scoring_options.Domains = None,
    mode: options.Mode = "transcribe",
    paper: scoring_options.Paper = False,
    typing_speed: scoring_options.TypingSpeed = None,
    costs: scoring_options.Costs = None,
    as_json: scoring_options.AsJson = False,
    columns: options.Columns = None,
    ratings: options.Ratings = None,
    subset: options.Subset = None,
    split: options.Split = None,
    model: options.Model = None,
    beam: options.Beam = 1,
    style: options.Style = None,
    vocabulary: options.Vocabulary = None,
    afresh: options.Afresh = False,
    keep: options.Keep = False,
    meaning: options.Meaning = False,
    judge_url: options.JudgeUrl = None,
    judge_model: options.JudgeModel = None,
    judge_concurrency: options.JudgeConcurrency = None,
    judge_timeout: options.JudgeTimeout = None,
    comet: options.Comet = False,
    comet_model: options.CometModel = None,
    against: options.Against = None,
    thresholds: options.Thresholds = None,
    html: options.Html = None,
    csv: options.Csv = None,
    summary_csv: options.SummaryCsv = None,
    no_text: options.NoText = False,
    review: options.Review = None,
) -> None:
    """Score a set of transcripts or recordings, and report on it."""
    from dictation.evaluation.options import SystemOptions, transcript_cache
    from dictation.evaluation.systems import candidates
    from scribe_live.evaluation.measure import Scoring
    from scribe_live.evaluation.sets import open_set
    from scribe_live.language.registry import language_code
    from scribe_live.modes import mode_named
    from scribe_live.report.build import Contents, build_report
    from scribe_live.report.thresholds import parse_threshold

    vocabularies = load_domain(domain or "legal")
    llm = (judge_url, judge_model, judge_concurrency, judge_timeout)
    scoring = Scoring(
        language=language and language_code(language),
        vocabularies=vocabularies,
        paper=paper,
        costs=scoring_options.cost_model(costs, typing_speed),
        mode=mode_named(mode),
        judge=options.make_judge(*llm, vocabularies) if meaning or any(llm) else None,
        comet=_comet_model(comet_model, mode_named(mode)) if comet or comet_model else None,
    )
    limits = [parse_threshold(typed, scoring.metrics) for typed in thresholds or ()]
    found = open_set(source, options.layout(columns or [], ratings or [], subset, split))
    options.check_outputs([html, csv, summary_csv], [found.name, against])
    if scoring.comet and (bare := [at for at, row in enumerate(found.rows) if not row.original]):
        raise found.missing("original", bare[0])
    rated, unused = found.ratings()
    transcribing = SystemOptions(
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

    measured, compared = ours.measure(scoring, track), theirs.measure(scoring, track) if theirs else None
    contents = Contents(
        set_name=found.name,
        ratings=rated,
        thresholds=limits,
        notes=ours.notes + unused,
        most_aligned=_REVIEWED_IN_FILES if review is None else review,
        text=not no_text,
    )
    report, rows = build_report(measured, compared, contents), measured.measurement.rows
    try:
        _write(report, (rows, compared.measurement.rows if compared else ()), html, csv, summary_csv)
    finally:  # A full disk must not cost the result of a long run.
        _show(report, rows, as_json, _REVIEWED_HERE if review is None else review)
    if not keep:
        transcribing.cache.discard()
    if not report.passed:
        raise typer.Exit(THRESHOLD_MISSED)


def _comet_model(name: str | None, mode: str) -> str:
    from scribe_live.meaning.translation import COMET_MODEL, comet_command

    if mode != "translate":
        raise ScribeError("COMET scores translations. Add --mode translate, or leave it out.")
    comet_command()  # Its absence is reported before any audio is transcribed.
    return name or COMET_MODEL


def _write(
    report: "Report",
    rows: tuple[Sequence[Row], Sequence[Row]],
    html: Path | None,
    csv: Path | None,
    summary_csv: Path | None,
) -> None:
    from scribe_live.report import csv as csv_report

    if html:
        from scribe_live.report import html as html_report

        html.write_bytes(html_report.html(report))
    if csv:
        csv.write_bytes(csv_report.rows_csv(report, *rows))
    if summary_csv:
        summary_csv.write_bytes(csv_report.summary_csv(report))


def _show(report: "Report", rows: Sequence[Row], as_json: bool, most_reviewed: int) -> None:
    if as_json:
        print_json(report)
        for note in report.notes:
            notice(note)
    else:
        from tui.output.evaluation import report_parts

        console = stdout_console()
        for part in report_parts(report, rows, console.width, most_reviewed):
            console.print(part)
    for gate in report.gates:
        notice(f"{'Passed' if gate.passed else 'Failed'}. {gate.message}")
