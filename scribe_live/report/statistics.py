"""Whether two systems differ, and how well a metric agrees with people."""

from collections.abc import Sequence
from typing import Literal

import msgspec
import numpy as np

from scribe_live.evaluation.measure import Measurement
from scribe_live.evaluation.metrics import METRICS
from scribe_live.evaluation.series import Floats, Series
from scribe_live.evaluation.summary import figure

RESAMPLES, SEED, CONFIDENCE = 2000, 0, 0.95
# With fewer, the resamples are too much alike for the interval to mean what it says.
FEWEST_ROWS = 10
_ROUNDING = 1e-12

Outcome = Literal["better", "worse", "the same", "too close", "too few rows", "undecided", "not tested"]


class Difference(msgspec.Struct, frozen=True):
    """This system's total less the other's."""

    difference: float | None
    interval: tuple[float, float] | None
    outcome: Outcome


class Correlation(msgspec.Struct, frozen=True):
    """`rho` is None with fewer than three rows, or where one side never varies."""

    rho: float | None
    rows: int


def _resampled(series: Sequence[Series]) -> Floats:
    """The total of each series in each resample. All series get the same rows, which is the pairing."""
    count = len(series[0].counts)
    # Dividing by a share of one leaves a plain sum as it is.
    sizes = [np.full(count, 1 / count) if each.sizes is None else each.sizes for each in series]
    table = np.array([*(each.counts for each in series), *sizes])
    generator = np.random.default_rng(SEED)
    sums = np.concatenate(
        [
            np.array([np.bincount(rows, minlength=count) for rows in draws], np.float64) @ table.T
            for draws in (generator.integers(count, size=(20, count)) for _ in range(RESAMPLES // 20))
        ]
    ).T
    return np.asarray(sums[: len(series)] / sums[len(series) :])


def _interval(changes: Floats) -> tuple[float, float]:
    low, high = np.quantile(changes, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2]).round(12)
    return float(low), float(high)


def _at_best(series: Series) -> Series:
    return msgspec.structs.replace(series, counts=series.best_counts)


def differences(ours: Measurement, theirs: Measurement) -> dict[str, Difference]:
    """A paired bootstrap over rows. BLEU is no sum over rows, so it gets no interval."""
    names = ours.scoring.metrics
    plain = [side.series[name] for name in names for side in (ours, theirs)]
    resampled = _resampled([*plain, *map(_at_best, plain)]).reshape(2, len(names), 2, RESAMPLES)
    found = {}
    for name, (mine, other), (my_best, other_best) in zip(names, *resampled, strict=True):
        here, there = figure(ours.summary, name), figure(theirs.summary, name)
        if here is None or there is None:
            found[name] = Difference(None, None, "undecided")
        elif name == "bleu":
            found[name] = Difference(here - there, None, "not tested")
        else:
            extremes = _interval(mine - other_best), _interval(my_best - other)
            interval = _interval(mine - other)
            outcome = _outcome(interval, extremes, METRICS[name].higher_is_better)
            found[name] = Difference(
                here - there, interval, outcome if len(ours.rows) >= FEWEST_ROWS else "too few rows"
            )
    return found


def _outcome(
    interval: tuple[float, float], extremes: Sequence[tuple[float, float]], higher_is_better: bool
) -> Outcome:
    """A system wins only if it would win however the undecided rows turned out."""
    low, high = interval
    if not any(map(any, extremes)):
        return "the same"
    if low <= _ROUNDING and high >= -_ROUNDING:
        return "too close"
    if any(end * low <= 0 for extreme in extremes for end in extreme):
        return "undecided"
    return "better" if (low > 0) == higher_is_better else "worse"


def _ranks(values: Floats) -> Floats:
    """Equal values share the mean of their ranks."""
    _, group, sizes = np.unique(values.round(12), return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(sizes) - (sizes - 1) / 2)[group])


def spearman(ratings: Sequence[float | None], values: Floats) -> Correlation:
    """Over the rows that have both."""
    pairs = np.array([np.array(ratings, np.float64), values])
    left, right = map(_ranks, pairs[:, ~np.isnan(pairs).any(axis=0)])
    if len(left) < 3 or not np.ptp(left) or not np.ptp(right):
        return Correlation(None, len(left))
    return Correlation(float(np.corrcoef(left, right)[0, 1]), len(left))
