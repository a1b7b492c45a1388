"""The compiled alignment. Importing this module loads numba."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int32]
F = TypeVar("F", bound=Callable[..., object])

MATCH = 4.0
ACROSS_CATEGORIES = -3.0
WITHIN_CATEGORY = -1.5
PER_CHARACTER = -0.2
GAP = -2.5
PUNCTUATION_GAP = -1.2
PUNCTUATION = 1
# Join rewards arrive as integers, in these parts of a point.
REWARD_SCALE = 1e8
_TIE = 1e-7
_NEVER = -1e30


def _compiled(function: F) -> F:
    """numba keeps the machine code beside this file or, if that is read-only, in the user's cache folder."""
    try:
        return cast(F, numba.njit(cache=True, nogil=True)(function))
    except RuntimeError:  # nowhere is writable: compile in every process
        return cast(F, numba.njit(nogil=True)(function))


@_compiled
def _distance(letters: NDArray[np.uint32], a: int, a_end: int, b: int, b_end: int, row: Ints) -> int:
    width = b_end - b
    for column in range(width + 1):
        row[column] = column
    for at in range(a, a_end):
        diagonal = row[0]
        row[0] += 1
        for column in range(1, width + 1):
            change = diagonal + (letters[at] != letters[b + column - 1])
            diagonal = row[column]
            row[column] = min(change, diagonal + 1, row[column - 1] + 1)
    return int(row[width])


@_compiled
def best_path(table: Ints, letters: NDArray[np.uint32], n: int, joins: Ints, band: Ints) -> Ints:
    """The steps of the best alignment, last first, as rows of (reference tokens, hypothesis tokens).

    `table` has a column for each token, the `n` of the reference first. Its rows are the key's id,
    the category and the key's length; `letters` holds the keys end to end.
    `joins` has a row (index of the last token, length, key id, reward) for each join, in order of index.
    `band` has the first and last column searched in each row of the matrix; empty, it means all.
    Of equal steps, the order of preference is split, merge, diagonal, deletion, insertion.
    """
    ids, categories, lengths = table[0], table[1], table[2]
    count = len(ids)
    m = count - n
    offsets = np.zeros(count + 1, np.int64)
    first_join = np.zeros(count + 1, np.int64)
    longest, join = 0, 0
    for at in range(count):
        offsets[at + 1] = offsets[at] + lengths[at]
        longest = max(longest, lengths[at])
        while join < len(joins) and joins[join, 0] == at:
            join += 1
        first_join[at + 1] = join
    low, high = np.zeros(n + 1, np.int64), np.zeros(n + 1, np.int64)
    row_start = np.zeros(n + 2, np.int64)
    for i in range(n + 1):
        low[i] = band[0, i] if band.size else 0
        high[i] = band[1, i] if band.size else m
        row_start[i + 1] = row_start[i] + high[i] - low[i] + 1

    # A move is 8 * reference tokens + hypothesis tokens. Only the last eight rows of scores are kept.
    moves = np.zeros(row_start[n + 1], np.uint8)
    scores = np.zeros((8, m + 1))
    scratch = np.zeros(longest + 1, np.int32)
    for i in range(n + 1):
        row, above, r = scores[i & 7], scores[(i - 1) & 7], i - 1
        for j in range(low[i], high[i] + 1):
            h = n + j - 1
            best, move = (0.0 if i == 0 and j == 0 else _NEVER), 0
            if j > low[i]:
                best, move = row[j - 1] + (PUNCTUATION_GAP if categories[h] == PUNCTUATION else GAP), 1
            if i > 0 and low[r] <= j <= high[r]:
                score = above[j] + (PUNCTUATION_GAP if categories[r] == PUNCTUATION else GAP)
                if score > best - _TIE:
                    best, move = score, 8
            if i > 0 and j > 0:
                if low[r] < j <= high[r] + 1:
                    score = above[j - 1]
                    if ids[r] == ids[h]:
                        score += MATCH
                    elif categories[r] != categories[h]:
                        score += ACROSS_CATEGORIES
                    elif score + WITHIN_CATEGORY + PER_CHARACTER > best - _TIE:
                        apart = _distance(
                            letters, offsets[r], offsets[i], offsets[h], offsets[h + 1], scratch
                        )
                        score += WITHIN_CATEGORY + PER_CHARACTER * apart
                    else:
                        score = _NEVER
                    if score > best - _TIE:
                        best, move = score, 9
                for join in range(first_join[r], first_join[i]):
                    source = i - joins[join, 1]
                    if joins[join, 2] == ids[h] and low[source] < j <= high[source] + 1:
                        score = scores[source & 7, j - 1] + joins[join, 3] / REWARD_SCALE
                        if score > best - _TIE:
                            best, move = score, 8 * joins[join, 1] + 1
                for join in range(first_join[h], first_join[h + 1]):
                    source = j - joins[join, 1]
                    if joins[join, 2] == ids[r] and low[r] <= source <= high[r]:
                        score = above[source] + joins[join, 3] / REWARD_SCALE
                        if score > best - _TIE:
                            best, move = score, 8 + joins[join, 1]
            row[j] = best
            moves[row_start[i] + j - low[i]] = move

    steps = np.zeros((count, 2), np.int32)
    i, j, taken = n, m, 0
    while i > 0 or j > 0:
        move = moves[row_start[i] + j - low[i]]
        steps[taken, 0], steps[taken, 1] = move >> 3, move & 7
        i -= move >> 3
        j -= move & 7
        taken += 1
    return steps[:taken]
