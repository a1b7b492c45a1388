"""`scribe-live calibrate`: whether a judge of meaning still gives the figures that it gave."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

from scribe_live.errors import ScribeError
from tui.options import evaluation as options
from tui.options import scoring as scoring_options
from tui.output.console import print_json, stdout_console, track

if TYPE_CHECKING:
    from scribe_live.meaning.calibration import Calibration, CalibrationRun


def calibrate(
    judge_url: options.JudgeUrl = None,
    judge_model: options.JudgeModel = None,
    judge_concurrency: options.JudgeConcurrency = None,
    judge_timeout: options.JudgeTimeout = None,
    baseline: Annotated[
        Path | None,
        typer.Option(help="A run kept by --save. By default, the recorded scores of the built-in rules."),
    ] = None,
    save: Annotated[Path | None, typer.Option(help="Keep this run, as the baseline of a new series.")] = None,
    as_json: scoring_options.AsJson = False,
) -> None:
    """Rescore 50 fixed, model-labelled rows, and report a drift of over one point in the judge's figures."""
    from scribe_live.meaning import calibration

    before, rows = calibration.read_baseline(baseline), calibration.labelled_rows()
    # A cached reply would hide a model that has changed behind its name.
    judge = options.make_judge(judge_url, judge_model, judge_concurrency, judge_timeout, fresh=True)
    verdicts = list(track(judge.judge(row.pair for row in rows), "Judging", len(rows)))
    found = calibration.calibrate(judge.info, verdicts, before)
    if as_json:
        print_json(found)
    else:
        _show(found)
    if found.unjudged:
        reason = next(iter(found.unjudged.values())).removeprefix("Unjudged. ")
        raise ScribeError(f"{len(found.unjudged)} of {found.rows} rows are unjudged. {reason}")
    if save:
        _save(save, calibration.record(judge.info, verdicts))
    elif found.drifted:
        raise ScribeError(
            f"The judge has drifted by over one point in {', '.join(found.drifted)}, so its figures "
            "cannot be compared with the baseline's. Start a new series with --save FILE."
        )


def _save(path: Path, run: "CalibrationRun") -> None:
    from scribe_live.meaning.calibration import read_baseline

    try:
        if path.exists():
            read_baseline(path)
    except ScribeError:
        raise ScribeError(
            f"{path} exists, and is not a calibration of these rows. Give another name."
        ) from None
    try:
        path.write_bytes(msgspec.json.format(msgspec.json.encode(run), indent=0) + b"\n")
    except OSError as error:
        raise ScribeError(f"Cannot write {path}: {error.strerror}. Check the name and the folder.") from None


def _show(found: "Calibration") -> None:
    from rich.table import Column, Table

    table = Table(
        "Points", *(Column(name, justify="right") for name in ("Baseline", "Now", "Drift")), "", box=None
    )
    for name, figure in found.figures.items():
        cells = ("–" if value is None else f"{value:.1f}" for value in msgspec.structs.astuple(figure))
        table.add_row(name, *cells, "over one point" * (name in found.drifted))
    counts = ", ".join(f"{count} {name.replace('_', ' ')}" for name, count in found.intent.items())
    lines = [
        f"Judge: {found.judge.name} ({found.judge.hash})",
        f"Baseline: {found.baseline_judge} ({found.baseline_hash})",
        f"Intent against the {found.rows} model-labelled rows: {counts}",
        f"Wrong passes: {', '.join(found.wrong_passes) or 'none'}",
        f"Rows whose scores changed: {', '.join(found.changed_rows) or 'none'}",
    ]
    console = stdout_console()
    console.print("\n".join(lines), markup=False, emoji=False)
    console.print(table)
    if not found.drifted and not found.unjudged:
        console.print("No drift over one point: the series goes on.")
