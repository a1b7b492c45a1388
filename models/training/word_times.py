"""When each word of a clip ends, from where the decoder looks in the audio as it reads the text."""

import numba
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

_MEDIAN_WIDTH = 7


def token_starts(attention: Tensor) -> NDArray[np.int64]:
    """The position at which each token starts. `attention` is by head, token and position.

    This is OpenAI's method, which CTranslate2 also uses, so training and dictation agree on the times.
    """
    weights = attention / attention.sum(-1, keepdim=True)
    deviation, mean = torch.std_mean(weights, dim=1, keepdim=True, correction=0)
    weights = functional.pad((weights - mean) / (deviation + 1e-9), (_MEDIAN_WIDTH // 2,) * 2, "replicate")
    likeness = weights.unfold(-1, _MEDIAN_WIDTH, 1).median(-1).values.mean(0)
    return _warp(likeness.cpu().numpy())


@numba.njit(cache=True)
def _warp(likeness: NDArray[np.float32]) -> NDArray[np.int64]:
    """Dynamic time warping: the first position of each token on the best path."""
    tokens, positions = likeness.shape
    best = np.full((tokens + 1, positions + 1), -np.inf)
    best[0, 0] = 0
    for token in range(tokens):
        for position in range(positions):
            before = max(best[token, position], best[token, position + 1], best[token + 1, position])
            best[token + 1, position + 1] = likeness[token, position] + before
    starts = np.zeros(tokens, np.int64)
    token, position = tokens, positions
    while token and position:
        starts[token - 1] = position - 1
        both, up, left = best[token - 1, position - 1], best[token - 1, position], best[token, position - 1]
        token, position = token - (max(both, up) > left), position - (both >= up or left >= up)
    return starts
