"""Thresholds that a system must meet."""

from collections.abc import Sequence

import msgspec
import regex

from scribe_live.errors import ScribeError
from scribe_live.evaluation.metrics import JUDGED, METRICS
from scribe_live.evaluation.summary import Total, figure
from scribe_live.files.tables import plain_name

_THRESHOLD = regex.compile(
    r"\s*(?:(?P<name>[a-z][a-z_-]*)\s*(?P<sign><=|>=|[=:<>])\s*)?(?P<limit>\d+\.?\d*|\.\d+)\s*(?P<percent>%)?\s*",
    regex.IGNORECASE | regex.ASCII,
)
_NEEDS = {"bleu": "--mode translate", "comet": "--comet"} | dict.fromkeys(JUDGED, "--meaning")
_ROUNDING = 1e-9


class Gate(msgspec.Struct, frozen=True):
    """The result of checking one threshold."""

    metric: str
    limit: float
    value: float | None
    passed: bool
    message: str


class Threshold(msgspec.Struct, frozen=True):
    """The worst total that passes."""

    metric: str
    limit: float

    def check(self, total: Total) -> Gate:
        metric, value = METRICS[self.metric], figure(total, self.metric)
        sign, bound = (-1, "at least") if metric.higher_is_better else (1, "at most")
        passed = value is not None and sign * (value - self.limit) <= _ROUNDING
        message = f"{metric.label}: {metric.show(value)}, and must be {bound} {metric.show(self.limit)}."
        if self.metric in JUDGED and total.unjudged:
            passed = False
            message += f" The judge failed on {total.unjudged:,} of the rows: run again to judge them."
        elif total.undecided and (undecided := total.undecided.get(self.metric)):
            message += f" The judge could not decide {undecided:,} of the rows, which got no credit."
        return Gate(self.metric, self.limit, value, passed, message)


def parse_threshold(typed: str, measured: Sequence[str]) -> Threshold:
    """ "wer_s=15%", "intent>=0.9", or a bare figure for the first of the metrics."""
    found = _THRESHOLD.fullmatch(typed)
    if not found:
        raise ScribeError(f"The threshold {typed!r} is not understood. Write it as wer_s=15% or intent=0.9.")
    name = plain_name(found["name"] or measured[0])
    if name not in METRICS:
        raise ScribeError(f"There is no metric {name!r} for a threshold. Use one of: {', '.join(METRICS)}.")
    if name not in measured:
        raise ScribeError(f"The threshold on {name} cannot be checked without {_NEEDS[name]}. Add that.")
    metric, limit = METRICS[name], float(found["limit"])
    if (found["sign"] or "").startswith("<" if metric.higher_is_better else ">"):
        better = "more" if metric.higher_is_better else "less"
        raise ScribeError(f"The threshold {typed!r} is the wrong way round: {better} is better. Use {name}=…")
    if found["percent"] and not metric.is_fraction:
        raise ScribeError(f"{metric.label} is not a percentage. Leave the % out of {typed!r}.")
    # A slip of a hundredfold would let everything pass.
    if metric.is_fraction and not found["percent"] and limit > 1:
        raise ScribeError(f"The threshold {typed!r} is over 100%. Write {limit:g}% or {limit / 100:g}.")
    if metric.unit == "bleu" and 0 < limit < 1:
        raise ScribeError(f"BLEU runs from 0 to 100. Write bleu={limit * 100:g}.")
    return Threshold(name, limit / 100 if found["percent"] else limit)
