"""A rough path through two long texts, so that the exact search can keep to a narrow band around it."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from scribe_live.errors import ScribeError

# One row of a path for each reference token and one for the end: the hypothesis token reached there.
Path = NDArray[np.int64]

_WINDOW = 1500
_WIDEST_WINDOW = 200_000
_NEIGHBOURHOOD = 40


def _rough(reference: Sequence[int], hypothesis: Sequence[int]) -> tuple[Path, NDArray[np.bool_]]:
    """The path of the plain edit distance, and which reference tokens match on it."""
    path = np.full(len(reference) + 1, len(hypothesis))
    matched = np.zeros(len(reference), np.bool_)
    for tag, start, end, other, _ in Levenshtein.opcodes(reference, hypothesis).as_list():
        path[start:end] = other if tag == "delete" else np.arange(other, other + end - start)
        matched[start:end] = tag == "equal"
    path[0] = 0
    return path, matched


def _safe_cuts(path: Path, matched: NDArray[np.bool_]) -> NDArray[np.int64]:
    """The places in the middle of four matches in a row, where much of the text around matches too."""
    if len(matched) < _NEIGHBOURHOOD:
        return np.zeros(0, np.int64)
    places = np.arange(2, len(matched) - 2)
    in_run = matched[places - 2] & matched[places - 1] & matched[places] & matched[places + 1]
    in_run &= path[places + 1] - path[places - 2] == 3
    density = np.convolve(matched, np.ones(_NEIGHBOURHOOD) / _NEIGHBOURHOOD, "same")
    return places[in_run & (density[places] >= 0.5)]


def _split_path(path: Path, cuts: NDArray[np.int64]) -> Iterator[Path]:
    """Cut a path into pieces of about a window, at safe places where there are any."""
    start, end = 0, len(path) - 1
    while end - start > 2 * _WINDOW:
        near = cuts[(cuts > start + _WINDOW // 2) & (cuts <= start + _WINDOW)]
        cut = int(near[-1]) if len(near) else start + _WINDOW
        yield path[start : cut + 1] - path[start]
        start = cut
    yield path[start:] - path[start]


def rough_paths(reference: Sequence[int], hypothesis: Sequence[int]) -> Iterator[Path]:
    """Consecutive pieces that cover both texts, each as a path from its own origin.

    A window moves along the texts, so related texts take linear time. It widens where they part.
    """
    i, j, window = 0, 0, _WINDOW
    while True:
        last = len(reference) - i <= 2 * window and len(hypothesis) - j <= 2 * window
        size = 2 * window if last else window
        path, matched = _rough(reference[i : i + size], hypothesis[j : j + size])
        cuts = _safe_cuts(path, matched)
        if last:
            yield from _split_path(path, cuts)
            return
        # The far end of a window is bent towards its corner, so it is left to the next one.
        trusted = cuts[(cuts < window * 2 // 3) & (path[cuts] < window * 2 // 3)]
        if len(trusted) and max(trusted[-1], path[trusted[-1]]) > window // 3:
            cut = int(trusted[-1])
            yield from _split_path(path[: cut + 1], cuts)
            i, j, window = i + cut, j + int(path[cut]), _WINDOW
        elif window < _WIDEST_WINDOW // 4:
            window *= 4
        else:
            raise ScribeError(
                f"The texts have little in common for {window:,} tokens after token {i:,} of the reference. "
                "Check that they are the right pair, or score them in parts."
            )


def band_around(path: Path, margin: int) -> NDArray[np.int32]:
    """The first and last column of each row that lie within `margin` rows and columns of the path."""
    rows = np.arange(len(path))
    low = path[np.maximum(rows - margin, 0)] - margin
    high = path[np.minimum(rows + margin + 1, len(path) - 1)] + margin
    return np.clip(np.stack([low, high]), 0, path[-1]).astype(np.int32)
