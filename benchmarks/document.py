"""What a final word and an edit cost in a long document, against a short one in the same run.

Run it as `python -m benchmarks.document`. It times the server's side: the formatter, the document, both
scores, the synced journal and the plain copy. It fails if the long document takes over twice as long.
"""

import os
import random
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from statistics import mean, median
from tempfile import TemporaryDirectory

from dictation.formatting import Term
from dictation.protocol.operations import Correct, Review, Undo
from dictation.recognition.endpointing import Span
from dictation.recognition.policy import Commit
from dictation.session.core import CaseOptions
from dictation.session.durable import DurableSession, SessionOptions
from models.recogniser import Word, to_samples
from scribe_live import warm_up

SIZES = (300, 30_000)
ROUNDS = 150
MOST_RATIO = 2
_BEAT = to_samples(0.3)
_WORDS = "witness accused house village said went took gave morning police money chain road father shop"


def deposition(words: int) -> list[str]:
    chance, text = random.Random(1), list[str]()
    while len(text) < words:
        middle = " ".join(chance.choices(_WORDS.split(), k=9))
        text += f"The {middle} under section {chance.randrange(100, 500)} with Sreelatha.".split()
    return text


class Dictation:
    """A dictation that has reached `size` words, all of them reviewed."""

    def __init__(self, size: int) -> None:
        words = deposition(size + ROUNDS)
        case = CaseOptions(script=" ".join(words), terms=(Term("Sreelatha"),))
        self.durable = DurableSession(SessionOptions(language="en", model="none"), case)
        self.session = self.durable.session
        self._words = iter(words)
        self._chance = random.Random(2)
        for _ in range(size // 30):
            self.session.commit(self._next(30))
        self.durable.handle(
            Review(revision=self.session.revisions.latest, start=0, end=len(self.session.document))
        )

    def steps(self) -> dict[str, Callable[[], object]]:
        return {"final word": self.word, "edit": self.edit, "undo": partial(self.durable.handle, Undo())}

    def word(self) -> None:
        self.durable.handle(self._next(1))

    def edit(self) -> None:
        at = self._chance.randrange(len(self.session.document) - 100)
        self.durable.handle(Correct(revision=self.session.revisions.latest, start=at, end=at + 3, text="xyz"))

    def _next(self, count: int) -> Commit:
        start = self.session.revisions.transcribed_to
        starts = range(start, start + count * _BEAT, _BEAT)
        words = tuple(Word(f" {next(self._words)}", at, at + _BEAT) for at in starts)
        return Commit(words, Span(start, words[-1].end), count * _BEAT)


def main() -> int:
    warm_up()
    times: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    with TemporaryDirectory() as home:
        os.environ["SCRIBE_LIVE_HOME"] = home
        dictations = {size: Dictation(size) for size in SIZES}
        for _ in range(ROUNDS):  # In turns, so that a busy moment falls on both.
            for size, dictation in dictations.items():
                for name, step in dictation.steps().items():
                    started = time.perf_counter()
                    step()
                    times[name][size].append(1000 * (time.perf_counter() - started))
        for dictation in dictations.values():
            dictation.durable.close()
    print(f"| Median ms | {SIZES[0]:,} words | {SIZES[1]:,} words | Ratio | Of means |")
    print("|---" * 5 + "|")
    worst = 0.0
    for name, by_size in times.items():
        short, long = by_size.values()
        figures = median(short), median(long), median(long) / median(short), mean(long) / mean(short)
        print("|", " | ".join([name, *(f"{figure:.2f}" for figure in figures)]), "|")
        worst = max(worst, figures[2])
    return worst > MOST_RATIO


if __name__ == "__main__":
    sys.exit(main())
