"""How loud the input is, and whether the microphone is dead or clipping. It has no clock."""

import math
from typing import Literal, NamedTuple

import numpy as np

from models.recogniser import Audio

STEPS = 10
_READING_SECONDS = 0.2
_QUIETEST_DECIBELS = -50
# A live microphone in a quiet room still hisses above this: about three steps of a 16-bit sample.
_DEAD_SWING = 1e-4
_DEAD_SECONDS = 4
_CLIPPED, _CLIPPED_SHARE = 0.985, 0.002
_CLIPPING_SECONDS = 3


class Level(NamedTuple):
    steps: int = 0
    fault: Literal["dead", "clipping"] | None = None


def is_dead(audio: Audio) -> bool:
    return _swing(audio) <= _DEAD_SWING


def is_clipping(audio: Audio) -> bool:
    return bool(np.count_nonzero(np.abs(audio) >= _CLIPPED) > _CLIPPED_SHARE * len(audio))


def _swing(audio: Audio) -> float:
    """Not the peak, since a dead input may rest away from zero."""
    return float(np.ptp(audio)) / 2


class Meter:
    def __init__(self, sample_rate: int) -> None:
        self._rate = sample_rate
        self._blocks: list[Audio] = []
        self._samples = 0
        self._since_sound = 0.0
        self._since_clipping = math.inf
        self.level = Level()

    def add(self, block: Audio) -> bool:
        """Whether the level has changed, which it does at most five times a second."""
        self._blocks.append(block)
        self._samples += len(block)
        seconds = self._samples / self._rate
        if seconds < _READING_SECONDS:
            return False
        audio = np.concatenate(self._blocks)
        self._blocks, self._samples = [], 0
        self._since_sound = self._since_sound + seconds if is_dead(audio) else 0
        self._since_clipping = 0 if is_clipping(audio) else self._since_clipping + seconds
        decibels = 20 * math.log10(_swing(audio) + 1e-9)
        steps = max(0, min(STEPS, round(STEPS * (1 - decibels / _QUIETEST_DECIBELS))))
        was = self.level
        if steps == was.steps + 1 and steps <= STEPS // 2:
            steps = was.steps  # A room's hum, flickering between two steps, is not worth a redraw.
        if self._since_sound >= _DEAD_SECONDS:
            self.level = Level(steps, "dead")
        else:
            self.level = Level(steps, "clipping" if self._since_clipping < _CLIPPING_SECONDS else None)
        return self.level != was
