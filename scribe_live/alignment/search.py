"""The alignment of two token sequences, as the steps of the best path."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

import msgspec

from scribe_live.alignment.sandhi import Join
from scribe_live.tokenizer.tokens import CATEGORIES, Token

if TYPE_CHECKING:
    from scribe_live.alignment.band import Path

JoinFinder = Callable[[Sequence[Token], Sequence[Token]], list[Join]]

# Up to this many cells the whole matrix is searched.
_SMALL = 40_000
_MARGINS = (8, 32, 128)
# Only this much of a key counts towards the distance between two words, which bounds the work per cell.
_LONGEST_KEY = 64
_CATEGORY_CODES = {category: code for code, category in enumerate(CATEGORIES)}


class AlignedSpan(msgspec.Struct, frozen=True, gc=False):
    """A part of the alignment. Each step takes some reference tokens and some hypothesis tokens.

    `merges` and `splits` are the joins that were possible in the reference and in the hypothesis.
    """

    reference: Sequence[Token]
    hypothesis: Sequence[Token]
    steps: list[list[int]]
    merges: Sequence[Join] = ()
    splits: Sequence[Join] = ()


@cache
def _compiled() -> tuple[Any, Any, Any, Any]:
    """numpy and the kernel, loaded on first use, and the kernel's arguments for no joins and no band."""
    import numpy as np

    from scribe_live.alignment import kernel

    return np, kernel, np.zeros((0, 4), np.int32), np.zeros((2, 0), np.int32)


def _align_span(
    reference: Sequence[Token], hypothesis: Sequence[Token], find_joins: JoinFinder, rough_path: "Path | None"
) -> AlignedSpan:
    n = len(reference)
    tokens = [*reference, *hypothesis]
    keys = [token.key for token in tokens]
    if keys[:n] == keys[n:]:
        return AlignedSpan(reference, hypothesis, [[1, 1]] * n)
    if not reference or not hypothesis:
        return AlignedSpan(reference, hypothesis, [[1, 0] if reference else [0, 1]] * len(tokens))
    np, kernel, joins, whole = _compiled()
    ids: dict[str, int] = {}
    columns = list(map(ids.setdefault, keys, range(len(keys))))
    columns += [_CATEGORY_CODES[token.category] for token in tokens]
    lengths = list(map(len, keys))
    if max(lengths) > _LONGEST_KEY:
        keys = [key[:_LONGEST_KEY] for key in keys]
        lengths = list(map(len, keys))
    table = np.fromiter(columns + lengths, np.int32, 3 * len(keys)).reshape(3, -1)
    letters = np.frombuffer("".join(keys).encode("utf-32-le", "surrogatepass"), np.uint32)
    merges, splits = find_joins(reference, hypothesis), find_joins(hypothesis, reference)
    if merges or splits:
        rows = [
            (offset + join.end - 1, join.length, ids[join.key], round(join.reward * kernel.REWARD_SCALE))
            for offset, found in ((0, merges), (n, splits))
            for join in found
        ]
        joins = np.array(sorted(rows), np.int32)
    if rough_path is None:
        steps = kernel.best_path(table, letters, n, joins, whole)[::-1]
        return AlignedSpan(reference, hypothesis, steps.tolist(), merges, splits)

    from scribe_live.alignment.band import band_around

    for margin in _MARGINS:
        steps = kernel.best_path(table, letters, n, joins, band_around(rough_path, margin))[::-1]
        # A path that strays far from the rough one may have been held back by the band.
        i, j = steps.cumsum(axis=0).T
        low, high = band_around(rough_path, margin // 2)
        if ((low[i] <= j) & (j <= high[i])).all():
            break
    return AlignedSpan(reference, hypothesis, steps.tolist(), merges, splits)


def align(
    reference: Sequence[Token], hypothesis: Sequence[Token], find_joins: JoinFinder
) -> Iterator[AlignedSpan]:
    """The best alignment, in consecutive spans. Time and memory grow with the length, not its square."""
    if len(reference) * len(hypothesis) <= _SMALL:
        yield _align_span(reference, hypothesis, find_joins, None)
        return

    from scribe_live.alignment.band import rough_paths

    ids: dict[str, int] = {}
    left, right = (
        [ids.setdefault(token.key, len(ids)) for token in side] for side in (reference, hypothesis)
    )
    i = j = 0
    for rough_path in rough_paths(left, right):
        n, m = len(rough_path) - 1, int(rough_path[-1])
        yield _align_span(reference[i : i + n], hypothesis[j : j + m], find_joins, rough_path)
        i, j = i + n, j + m
