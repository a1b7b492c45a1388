"""Where each letter is said, from the output of a CTC head on the encoder."""

import numba
import numpy as np
import regex
from numpy.typing import NDArray

POSITION = 320  # Samples to one step of the encoder.

Cuts = list[tuple[int, int]]
"""The places where a clip can be cut, its two ends included: (offset in the text, sample)."""

# Between two syllables: never before a vowel sign or a mark, within a conjunct, or just after a space.
_SEAM = regex.compile(r"(?<=\S)(?= )|(?<=[\p{L}\p{M}])(?<!\p{ccc=Virama})(?=\p{L})")


@numba.njit(cache=True)
def letter_times(scores: NDArray[np.float32], letters: NDArray[np.int64]) -> NDArray[np.int64]:
    """The first position of each letter on the likeliest path. Column 0 of `scores` is the blank."""
    states = np.zeros(2 * len(letters) + 1, np.int64)
    states[1::2] = letters
    best = np.full(len(states), -1e30)
    best[0] = 0.0
    moves = np.zeros((len(scores), len(states)), np.int8)
    for position in range(len(scores)):
        for state in range(len(states) - 1, -1, -1):
            move = 1 if state and best[state - 1] > best[state] else 0
            if state > 1 and states[state] != states[state - 2] and best[state - 2] > best[state - move]:
                move = 2
            moves[position, state] = move
            best[state] = best[state - move] + scores[position, states[state]]
    state = len(states) - 1
    if state and best[state - 1] > best[state]:
        state -= 1
    times = np.zeros(len(letters), np.int64)
    for position in range(len(scores) - 1, -1, -1):
        if state % 2:
            times[state // 2] = position
        state -= moves[position, state]
    return times


def find_cuts(text: str, times: NDArray[np.int64], length: int) -> Cuts:
    cuts = [(0, 0)]
    for seam in _SEAM.finditer(text):
        at = seam.start()
        # A space has no sound, so the letters on either side of it say where the word ends.
        before, after = times[at - 1], times[at + (text[at] == " ")]
        sample = int((0.35 * before + 0.65 * after) * POSITION)
        if cuts[-1][1] < sample < length:
            cuts.append((at, sample))
    return [*cuts, (len(text), length)]
