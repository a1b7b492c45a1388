"""`scribe-live evaluate`: a set of rows to their scores and totals."""

from pathlib import Path
from typing import Annotated

import typer

import scribe_live
from tui import scoring_options as options


def evaluate(
    path: Annotated[
        Path,
        typer.Argument(metavar="SET", help="JSON Lines or CSV, with 'text' and 'pred_text' in each row."),
    ],
    language: options.Language = None,
    domain: options.Domains = None,
    paper: options.Paper = False,
    typing_speed: options.TypingSpeed = None,
    costs: options.Costs = None,
    as_json: options.AsJson = False,
) -> None:
    """Score a set of transcripts, overall and by source_dataset."""
    from rich.console import Console
    from rich.progress import track

    from tui import score_report

    rows = scribe_live.read_set(path)
    notices = Console(stderr=True)
    shown = track(rows, "Scoring", console=notices, transient=True, disable=not notices.is_terminal)
    evaluation = scribe_live.evaluate(
        shown, language, domain or "legal", paper=paper, costs=options.cost_model(costs, typing_speed)
    )
    if as_json:
        options.print_json(evaluation)
        return
    summary = evaluation.summary
    critical = (
        (row.where.rpartition(", ")[2], error)
        for row, score in zip(rows, evaluation.rows, strict=True)
        for error in score.critical
    )
    console = options.console()
    console.print(score_report.sources_table(summary))
    console.print(score_report.report(summary, critical, summary.advice))
