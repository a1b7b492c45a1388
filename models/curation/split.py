"""Split rows into training and test sets that share no speaker and no sentence, and lose few rows.

The test set is the rows that its speakers read of its sentences. Any other row with one of those speakers
or sentences is lost. For given speakers the cheapest sentences are found by sorting, so only the speakers
are searched for, by simulated annealing.
"""

import math
import random
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Literal

import numpy as np
import regex
from numpy.typing import NDArray

from scribe_live import tokenize
from scribe_live.language.normalise import text_key
from scribe_live.language.sentences import SENTENCE_ENDS

Side = Literal["train", "test", "shared speaker", "shared sentence"]
Numbers = NDArray[np.intp]

_STEPS = 6000
_VOICES = 4
"""The search gives up some rows to have this many speakers in the test set."""
_SHORTFALL_COST = 50
_SAME_VOICE_COST = 2
_INNER_MARK = regex.compile(r"[.?!।॥|].*\w")


def sentence_keys(text: str, fewest_words: int = 1) -> frozenset[str]:
    """The keys of the whole text, and of each sentence in it that has that many words."""
    tokens = tokenize(text) if _INNER_MARK.search(text) else []
    cuts = [0, *(token.end for token in tokens if token.key in SENTENCE_ENDS)]
    parts = [text[start:end] for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True)]
    long_enough = (part for part in parts if len(part.split()) >= fewest_words)
    return frozenset(filter(None, map(text_key, [text, *long_enough])))


def default_test_rows(rows: int) -> int:
    return max(1, min(rows // 10, 60), min(rows // 25, 2000))


def _numbered(values: Sequence[Hashable]) -> Numbers:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], np.intp)


class _Search:
    def __init__(self, speakers: Numbers, sentences: Numbers, wanted: int) -> None:
        self._wanted = wanted
        self._rows = len(speakers)
        self._readings = np.bincount(sentences)
        # Many readings of one sentence test little, so only two count, unless sentences are scarce.
        self._readings_that_count = max(2, math.ceil(5 * wanted / len(self._readings)))
        self._sizes = np.bincount(speakers)
        self._read_by = np.split(sentences[np.argsort(speakers, kind="stable")], self._sizes.cumsum()[:-1])

    def sentences_for(self, speakers: list[int]) -> tuple[Numbers, float]:
        """The test sentences for these test speakers, and what that split costs, in rows."""
        read, inside = np.unique(np.concatenate([self._read_by[s] for s in speakers]), return_counts=True)
        outside = self._readings[read] - inside
        worth = np.minimum(inside, self._readings_that_count)
        order = np.argsort(outside / worth, kind="stable")
        left_to_train = self._rows - inside.sum() - outside[order].cumsum()
        enough = max(np.searchsorted(worth[order].cumsum(), self._wanted) + 1, (outside == 0).sum())
        taken = order[: min(enough, (left_to_train > 0).sum())]
        if not len(taken):
            return read[taken], math.inf
        shortfall = max(0, self._wanted - worth[taken].sum())
        varied = np.minimum(self._sizes[speakers], math.ceil(self._wanted / _VOICES)).sum()
        used = inside.sum() + outside[taken].sum()
        # A test set is not worth most of the training set.
        cost = used + _SHORTFALL_COST * (shortfall + max(0, used - self._rows // 2))
        return read[taken], float(cost + _SAME_VOICE_COST * max(0, self._wanted - varied))

    def speakers(self, chance: random.Random) -> list[int]:
        everyone = len(self._sizes)
        shuffled = chance.sample(range(everyone), everyone)
        shuffled.sort(key=lambda speaker: bool(self._sizes[speaker] > self._wanted))
        count = int(np.searchsorted(self._sizes[shuffled].cumsum(), self._wanted)) + 1
        best = now = shuffled[: min(count, everyone - 1)]
        least = cost = self.sentences_for(now)[1]
        steps = min(_STEPS, 100 * everyone)
        for step in range(steps):
            if least <= self._wanted * 1.02:
                break
            trial = now.copy()
            move = chance.choice(("add", "drop", "swap"))
            if move != "add":
                trial.pop(chance.randrange(len(trial)))
            if move != "drop" and (other := chance.randrange(everyone)) not in trial:
                trial.append(other)
            if not trial:
                continue
            trial_cost = self.sentences_for(trial)[1]
            temperature = self._wanted / 15 * (1 - step / steps)
            if trial_cost <= cost + temperature * chance.expovariate(1):
                now, cost = trial, trial_cost
                if cost < least:
                    best, least = now, cost
        return best


def split(speakers: Sequence[Hashable], sentences: Sequence[Hashable], wanted: int, seed: int) -> list[Side]:
    """Each row's side. All are for training if no test row can be had."""
    if len(set(speakers)) < 2:
        return ["train"] * len(speakers)
    voices, texts = _numbered(speakers), _numbered(sentences)
    search = _Search(voices, texts, wanted)
    test_voices = search.speakers(random.Random(seed))
    test_texts, _ = search.sentences_for(test_voices)
    if not len(test_texts):
        return ["train"] * len(speakers)
    sides: tuple[Side, ...] = ("train", "shared speaker", "shared sentence", "test")
    return [sides[code] for code in np.isin(voices, test_voices) + 2 * np.isin(texts, test_texts)]


def part_inner_sentences(sides: list[Side], sentences: Sequence[frozenset[str]]) -> list[Side]:
    """Rows of several sentences may still share one. The side with fewer such rows gives them up."""
    counts = {
        name: Counter(
            key for side, keys in zip(sides, sentences, strict=True) if side == name for key in keys
        )
        for name in ("train", "test")
    }
    # Test rows are scarcer, so each weighs as three.
    loser = {
        key: "train" if counts["train"][key] <= 3 * counts["test"][key] else "test"
        for key in counts["train"].keys() & counts["test"].keys()
    }
    return [
        "shared sentence" if any(loser.get(key) == side for key in keys) else side
        for side, keys in zip(sides, sentences, strict=True)
    ]
