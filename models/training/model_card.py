"""The model card: a trained model's data, recipe and scores. It quotes no sentence and names no speaker."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from models.training.evaluate import Trial, objection, table
from models.training.job import Job
from models.training.progress import TRAINING, Training


class Report(msgspec.Struct, frozen=True, kw_only=True):
    """The first trial is on the test split, and alone decides `objection`."""

    version: int = 1
    model: str
    base: str
    language: str
    training: Training
    trials: list[Trial]
    objection: str | None


def write_card(job: Job, trials: list[Trial], recipe: str) -> Report:
    """README.md for people, and scores.json, which also has what each model wrote."""
    report = Report(
        model=str(job.out.resolve()),
        base=job.base,
        language=job.data.language,
        training=msgspec.json.decode((job.out / TRAINING).read_bytes(), type=Training),
        trials=trials,
        objection=objection(trials[0]),
    )
    (job.out / "scores.json").write_bytes(msgspec.json.encode(report))
    (job.out / "README.md").write_text(_card(report, job.data.folder.resolve().name, recipe), "utf-8")
    return report


def _card(report: Report, data: str, recipe: str) -> str:
    training, name = report.training, Path(report.model).name
    curve = [
        [str(point.step), point.stage, f"{point.loss:.2f}", _figure(point.held_out_loss)]
        for point in training.curve
    ]
    counts = {
        "Clips trained on": training.clips,
        "Different sentences": training.sentences,
        "Speakers": training.speakers,
        "Minutes, without silence at the ends": round(training.speech_seconds / 60, 1),
        "Clips held out for the curve": training.held_out,
        "Test clips": len(report.trials[0].references),
    }
    verdict = f"It is not better: {report.objection}." if report.objection else "It scored better."
    parts = [
        f"# {name}",
        f"Whisper for `{report.language}`, fine-tuned from `{report.base}` by `scribe-live train`. "
        "This folder is the CTranslate2 int8 model, for `--model`; `checkpoint/` has the full weights. "
        "The terms of the base model and of the data apply to it. A model can repeat what it was trained on, "
        "so guard it as you guard the data.",
        "## Data",
        _markdown([["From", data], *([name, str(count)] for name, count in counts.items())]),
        "## Scores",
        f"Old is `{report.base}`. {verdict}",
        *(_markdown(table(trial)) for trial in report.trials),
        "## Training",
        f"{training.steps} steps took {training.seconds / 60:.1f} minutes on {training.hardware}. "
        "The loss is the decoder's, in nats a token.",
        _markdown([["Step", "Stage", "Loss", "Held-out loss"], *curve]),
        "## Recipe",
        f"```toml\n{recipe.strip()}\n```",
    ]
    return "\n\n".join(parts) + "\n"


def _figure(loss: float | None) -> str:
    return "" if loss is None else f"{loss:.2f}"


def _markdown(rows: Sequence[Sequence[str]]) -> str:
    ruled = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in ruled)
