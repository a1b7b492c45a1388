"""Each metric as one value a row, from which totals, means, medians and intervals all follow."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import msgspec
import numpy as np
from numpy.typing import NDArray

from scribe_live.scoring.result import Score, Tally
from scribe_live.tokenizer.tokens import CATEGORIES

if TYPE_CHECKING:
    from scribe_live.meaning import Verdict

Floats = NDArray[np.float64]


class Series(msgspec.Struct, frozen=True):
    """A total is the summed `counts` over the summed `sizes`, or with no sizes the sum alone.

    A row that the judge did not decide is given no credit in `counts`, and full credit in `best_counts`.
    """

    counts: Floats
    sizes: Floats | None
    decided: NDArray[np.bool_]
    best_counts: Floats

    @classmethod
    def of(cls, counts: Floats | Sequence[float], sizes: Floats | None) -> "Series":
        array = np.asarray(counts, np.float64)
        return cls(array, sizes, np.ones(len(array), np.bool_), array)

    def part(self, rows: Sequence[int]) -> "Series":
        if len(rows) == len(self.counts):
            return self
        at = np.asarray(rows)
        sizes = None if self.sizes is None else self.sizes[at]
        return Series(self.counts[at], sizes, self.decided[at], self.best_counts[at])

    @property
    def values(self) -> Floats:
        """Each row's own figure, or NaN where it is undecided."""
        return np.where(self.decided, self._figures(), np.nan)

    @property
    def undecided(self) -> int:
        return len(self.decided) - int(self.decided.sum())

    @property
    def total(self) -> float | None:
        return self._pooled(self.counts) if self.decided.any() else None

    @property
    def at_best(self) -> float:
        return self._pooled(self.best_counts)

    def mean_and_median(self) -> tuple[float | None, float | None]:
        figures = self._figures()
        return (float(figures.mean()), float(np.median(figures))) if self.decided.any() else (None, None)

    def _figures(self) -> Floats:
        return self.counts if self.sizes is None else self.counts / self.sizes

    def _pooled(self, counts: Floats) -> float:
        return float(counts.sum() / (1 if self.sizes is None else self.sizes.sum()))


def error_series(tallies: Sequence[Tally], scores: Sequence[Score]) -> dict[str, Series]:
    table = np.array(list(map(msgspec.structs.astuple, tallies)), np.float64)
    column = dict(zip(Tally.__struct_fields__, table.T, strict=True))
    tokens, words, characters = (np.maximum(1, column[name]) for name in ("tokens", "words", "characters"))
    return {
        "wer_s": Series.of(np.sum([column[name] for name in CATEGORIES], axis=0), tokens),
        **{name: Series.of(column[name], tokens) for name in CATEGORIES},
        "wer": Series.of(column["word_errors"], words),
        "cer": Series.of(column["character_errors"], characters),
        "cer_scribe": Series.of(column["key_errors"], np.maximum(1, column["key_characters"])),
        "critical": Series.of([len(score.critical) for score in scores], None),
        "correction": Series.of(column["correction_seconds"], column["typing_seconds"]),
    }


def share_series(values: Sequence[float | None]) -> Series:
    """For a figure in which every row weighs the same."""
    array = np.array(values, np.float64)
    ones = np.ones(len(array))
    return Series(np.nan_to_num(array), ones, ~np.isnan(array), np.nan_to_num(array, nan=1))


def judged_series(tallies: Sequence[Tally], verdicts: Sequence["Verdict"]) -> dict[str, Series]:
    def rate(errors: Floats, sizes: Floats, values: list[float | None]) -> Series:
        decided = np.array([value is not None for value in values])
        return Series(np.minimum(errors, sizes), np.maximum(1, sizes), decided, errors * decided)

    # Where the judge failed, nothing is forgiven.
    recounts = [each.recount or tally for tally, each in zip(tallies, verdicts, strict=True)]
    words, word_errors, characters, character_errors = np.array(
        [(each.words, each.word_errors, each.characters, each.character_errors) for each in recounts],
        np.float64,
    ).T
    return {
        "judged_wer": rate(word_errors, words, [each.judged_wer for each in verdicts]),
        "judged_cer": rate(character_errors, characters, [each.judged_cer for each in verdicts]),
        "intent": share_series([each.intent for each in verdicts]),
        "entity_score": share_series([each.entity_score for each in verdicts]),
    }
