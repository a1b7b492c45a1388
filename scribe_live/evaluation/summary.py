"""The shapes of an evaluation. A field that is UNSET was not measured, and is left out of JSON."""

from typing import Any

import msgspec
from msgspec import UNSET, UnsetType

from scribe_live.scoring.advice import Advice
from scribe_live.scoring.result import Score
from scribe_live.tokenizer.tokens import CATEGORIES

Figure = float | UnsetType | None


class Figures(Score, frozen=True, kw_only=True):
    """A score, with the metrics that only some runs have."""

    judged_wer: Figure = UNSET
    judged_cer: Figure = UNSET
    intent: Figure = UNSET
    entity_score: Figure = UNSET
    bleu: Figure = UNSET
    comet: Figure = UNSET


class RowScore(Figures, frozen=True, kw_only=True):
    """The fields after the metrics are those of `scribe_live.meaning.Verdict`."""

    reasons: dict[str, str] | UnsetType = UNSET
    review: bool | UnsetType = UNSET
    unjudged: bool | UnsetType = UNSET
    judge: str | UnsetType = UNSET
    differences: list[Any] | UnsetType = UNSET
    entities: list[Any] | UnsetType = UNSET


class Total(Figures, frozen=True, kw_only=True):
    """The score of several rows, from their summed counts: a long row weighs more than a short one.

    A row that the judge could not decide gets no credit, in `mean` and `median` too.
    `at_best` is the total if all such rows passed.
    """

    rows: int
    mean: dict[str, float | None]
    median: dict[str, float | None]
    undecided: dict[str, int] | UnsetType = UNSET
    at_best: dict[str, float] | UnsetType = UNSET
    unjudged: int | UnsetType = UNSET


class Summary(Total, frozen=True, kw_only=True):
    by_source_dataset: dict[str, Total]
    by_language: dict[str, Total]
    by_domain: dict[str, Total]
    advice: Advice


class Evaluation(msgspec.Struct, frozen=True):
    summary: Summary
    rows: list[Score]


def figure(score: Score, metric: str) -> float | None:
    """The value of any metric in `metrics.METRICS`, for a row or a total."""
    if metric in CATEGORIES:
        return score.rates[metric]
    if metric == "critical":
        return len(score.critical)
    if metric == "correction":
        return score.correction_seconds / score.typing_seconds
    value: float | None = getattr(score, metric)
    return value
