"""A fixed set of rows, rescored to see whether a judge's figures have moved."""

from collections import Counter
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from statistics import fmean

import msgspec

from scribe_live.errors import ScribeError
from scribe_live.files.cache import digest
from scribe_live.files.text import read_text
from scribe_live.meaning.verdict import METRICS, JudgeInfo, Pair, Verdict

VERSION = 1
MOST_DRIFT = 1.0
_SET = files("scribe_live.meaning") / "data" / "calibration"


class Labelled(msgspec.Struct, frozen=True):
    """A row, and a model's label of whether its meaning is kept."""

    id: str
    language: str
    text: str
    pred_text: str
    intent: int

    @property
    def pair(self) -> Pair:
        return Pair(self.text, self.pred_text, self.language)


class CalibrationRun(msgspec.Struct, frozen=True, kw_only=True):
    """One judge's scores on the set: for each row's id, the four metrics in order."""

    version: int
    set_hash: str
    judge: str
    judge_hash: str
    rows: dict[str, tuple[float | None, float | None, int | None, float | None]]

    def points(self) -> dict[str, float | None]:
        """Each metric's mean where it is known, and the share of rows with a null, all out of 100."""
        known = (
            [value for value in column if value is not None]
            for column in zip(*self.rows.values(), strict=True)
        )
        means: dict[str, float | None] = {
            name: 100 * fmean(values) if values else None for name, values in zip(METRICS, known, strict=True)
        }
        return {**means, "rows_with_null": 100 * fmean(None in row for row in self.rows.values())}


class Figure(msgspec.Struct, frozen=True):
    """In points. `drift` is None if either run has no such figure."""

    baseline: float | None
    now: float | None
    drift: float | None


class Calibration(msgspec.Struct, frozen=True, kw_only=True):
    """`drifted` names the figures that moved by over a point. `intent` counts verdicts against labels."""

    judge: JudgeInfo
    baseline_judge: str
    baseline_hash: str
    rows: int
    figures: dict[str, Figure]
    drifted: list[str]
    changed_rows: list[str]
    intent: dict[str, int]
    wrong_passes: list[str]
    unjudged: dict[str, str]


def labelled_rows() -> list[Labelled]:
    return msgspec.json.Decoder(Labelled).decode_lines((_SET / "rows.jsonl").read_bytes())


def _set_hash() -> str:
    return digest([labelled_rows()])[:16]


def read_baseline(path: Path | None) -> CalibrationRun:
    """With no path, the recorded scores of the built-in rules."""
    text = read_text(path) if path else (_SET / "baseline.json").read_text(encoding="utf-8")
    remedy = "Make one with `scribe-live calibrate --save FILE`."
    try:
        run = msgspec.json.decode(text, type=CalibrationRun)
    except msgspec.DecodeError as error:
        raise ScribeError(f"{path} is not a saved calibration ({error}). {remedy}") from None
    if (run.version, run.set_hash) != (VERSION, _set_hash()) or run.rows.keys() != {
        row.id for row in labelled_rows()
    }:
        raise ScribeError(f"{path} is a calibration of other rows, or in another format. {remedy}")
    return run


def record(judge: JudgeInfo, verdicts: Sequence[Verdict]) -> CalibrationRun:
    rows = {
        row.id: (each.judged_wer, each.judged_cer, each.intent, each.entity_score)
        for row, each in zip(labelled_rows(), verdicts, strict=True)
    }
    return CalibrationRun(
        version=VERSION, set_hash=_set_hash(), judge=judge.name, judge_hash=judge.hash, rows=rows
    )


def _outcome(row: Labelled, verdict: Verdict) -> str:
    if verdict.intent is None:
        return "unjudged" if verdict.unjudged else "null"
    return "right" if verdict.intent == row.intent else "wrong_pass" if verdict.intent else "wrong_fail"


def calibrate(judge: JudgeInfo, verdicts: Sequence[Verdict], baseline: CalibrationRun) -> Calibration:
    """`verdicts` are the judge's on `labelled_rows()`."""
    run, judged = record(judge, verdicts), list(zip(labelled_rows(), verdicts, strict=True))
    figures = {
        name: Figure(before, now, None if before is None or now is None else round(now - before, 6))
        for (name, now), before in zip(run.points().items(), baseline.points().values(), strict=True)
    }
    outcomes = Counter(_outcome(*each) for each in judged)
    return Calibration(
        judge=judge,
        baseline_judge=baseline.judge,
        baseline_hash=baseline.judge_hash,
        rows=len(judged),
        figures=figures,
        drifted=[
            name for name, each in figures.items() if each.drift is None or abs(each.drift) > MOST_DRIFT
        ],
        changed_rows=[name for name, scores in run.rows.items() if scores != baseline.rows[name]],
        intent={name: outcomes[name] for name in ("right", "wrong_pass", "wrong_fail", "null", "unjudged")},
        wrong_passes=[row.id for row, verdict in judged if _outcome(row, verdict) == "wrong_pass"],
        unjudged={row.id: verdict.reasons["intent"] for row, verdict in judged if verdict.unjudged},
    )
