"""The text as runs, in blocks of a few sentences, so that a change costs the same in any length of text."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from dictation.document.entries import Doubt
from dictation.document.runs import Run, placed, rewritten, text_in
from scribe_live.language.sentences import ends_sentence

_MOST_RUNS, _LEAST_RUNS = 64, 16
_FLAG_REACH = 20


@dataclass(eq=False, slots=True)
class Block:
    runs: list[Run]
    text: str = ""


@dataclass(frozen=True, slots=True)
class Splice:
    """The runs from `offset` on were `before`, and became `after`."""

    offset: int
    before: list[Run]
    after: list[Run]


class Document:
    def __init__(self) -> None:
        self._blocks = [Block([])]
        self._ends = np.zeros(1, np.int64)
        self._block_of: dict[Run, Block] = {}
        self._changed: dict[Block, None] = {}
        self.append([Run("", "", 0, 0)])  # So that there is always a run to insert beside.

    def __len__(self) -> int:
        return int(self._ends[-1])

    @property
    def text(self) -> str:
        return "".join([block.text for block in self._blocks])

    def slice(self, start: int, end: int) -> str:
        start = max(start, 0)
        first, stop = self._around(start, end)
        offset = self._start_of(first)
        return "".join([block.text for block in self._blocks[first:stop]])[start - offset : end - offset]

    def runs(self, start: int = 0, end: int | None = None) -> Iterator[tuple[int, Run]]:
        """The runs in a span, each with its offset. Empty ones at its edges are among them."""
        end = len(self) if end is None else end
        first, stop = self._around(start, end)
        for offset, run in placed(self._runs_of(first, stop), self._start_of(first)):
            if (start < offset + len(run.text) and offset < end) if run.text else start <= offset <= end:
                yield offset, run

    def append(self, runs: list[Run]) -> Splice:
        splice, last = Splice(len(self), [], runs), len(self._blocks) - 1
        self._refill(last, last + 1, self._blocks[last].runs + runs)
        return splice

    def replace(self, start: int, end: int, text: str, *, by_operator: bool) -> Splice:
        first, stop = self._around(start, end)
        runs = self._runs_of(first, stop)
        edges = list(accumulate((len(run.text) for run in runs), initial=self._start_of(first)))
        low = next((at for at in range(len(runs)) if edges[at + 1] > start), len(runs))
        high = next(at for at in range(low, len(edges)) if edges[at] >= end)
        if low == high > 0 and not text[:1].isspace() and (by_operator or _is_plain(runs[low - 1])):
            low -= 1  # Letters added to the end of a word belong to it.
        before, offset = runs[low:high], edges[low]
        was = text_in(before)
        now = was[: start - offset] + text + was[end - offset :]
        after = rewritten(before, now, runs[low - 1] if low else None, by_operator=by_operator)
        self._refill(first, stop, runs[:low] + after + runs[high:])
        if not before:  # A neighbour holds the place of an insertion that is undone.
            near = runs[max(low - 1, 0)]
            return (
                Splice(edges[low - 1], [near], [near, *after]) if low else Splice(0, [near], [*after, near])
            )
        return Splice(offset, before, after)

    def find(self, wanted: list[Run]) -> int | None:
        """The offset of these same run objects, if they are still adjacent."""
        found = self._find(wanted)
        if found is None:
            return None
        first, stop, at = found
        return self._start_of(first) + len(text_in(self._runs_of(first, stop)[:at]))

    def swap(self, present: list[Run], others: list[Run]) -> None:
        """Put `others` in the place of runs that `find` has found."""
        found = self._find(present)
        assert found
        first, stop, at = found
        runs = self._runs_of(first, stop)
        self._refill(first, stop, runs[:at] + others + runs[at + len(present) :])

    def mark_reviewed(self, start: int, end: int, checked: bool) -> None:
        for _, run in self.runs(start, end):
            run.reviewed = run.checked = checked
            self._changed[self._block_of[run]] = None

    def doubt(self, doubt: Doubt) -> None:
        for _, run in self.runs(doubt.offset, doubt.offset + 1):
            if run.text:
                run.risk, run.doubtful = doubt.risk, run.doubtful or doubt.marked
                run.alternatives += doubt.alternatives
                self._changed[self._block_of[run]] = None

    def flag(self, splice: Splice) -> Splice:
        """Flag a change's words for review, and give it widened to whole words: at least the one before."""
        earlier = [run for _, run in self.runs(splice.offset - _FLAG_REACH, splice.offset) if run.text]
        near: list[Run] = []
        while earlier and not ((text := text_in(near + splice.after)).strip() and text[0].isspace()):
            near.insert(0, earlier.pop())
        for run in near + splice.after:
            run.doubtful = bool(run.text.strip())
        return Splice(splice.offset - len(text_in(near)), near + splice.before, near + splice.after)

    def take_changed(self, *, everything: bool = False) -> list[Block]:
        """The blocks that changed since the last call. One that is gone has no runs."""
        changed, self._changed = self._changed, {}
        return list(changed | dict.fromkeys(self._blocks) if everything else changed)

    def offset_of(self, block: Block) -> int:
        return self._start_of(self._blocks.index(block))

    def _find(self, wanted: list[Run]) -> tuple[int, int, int] | None:
        if not wanted or wanted[0] not in self._block_of or wanted[-1] not in self._block_of:
            return None
        first, last = (self._blocks.index(self._block_of[run]) for run in (wanted[0], wanted[-1]))
        at = self._blocks[first].runs.index(wanted[0])
        together = self._runs_of(first, last + 1)[at : at + len(wanted)] == wanted
        return (first, last + 1, at) if together else None

    def _around(self, start: int, end: int) -> tuple[int, int]:
        """The blocks that overlap or touch a span."""
        first, last = self._ends.searchsorted((start, end + 1)).tolist()
        return min(first, len(self._blocks) - 1), min(last + 1, len(self._blocks))

    def _start_of(self, index: int) -> int:
        return int(self._ends[index - 1]) if index else 0

    def _runs_of(self, first: int, stop: int) -> list[Run]:
        return [run for block in self._blocks[first:stop] for run in block.runs]

    def _refill(self, first: int, stop: int, runs: list[Run]) -> None:
        old = self._blocks[first:stop]
        for block in old:
            for run in block.runs:
                del self._block_of[run]
            block.runs = []
        parts = list(_cut(runs))
        new = old[: len(parts)] + [Block([]) for _ in parts[len(old) :]]
        for block, part in zip(new, parts, strict=True):
            block.runs, block.text = part, text_in(part)
            self._block_of.update(dict.fromkeys(part, block))
        self._changed.update(dict.fromkeys(old + new))
        ends = list(accumulate((len(block.text) for block in new), initial=self._start_of(first)))[1:]
        moved = self._ends[stop:] + (ends[-1] - self._ends[stop - 1])
        self._ends = np.concatenate([self._ends[:first], ends, moved])
        self._blocks[first:stop] = new


def _is_plain(run: Run) -> bool:
    return bool(run.text) and not (run.corrected or run.gap)


def _cut(runs: list[Run]) -> Iterator[list[Run]]:
    """Blocks are scored one by one, so they prefer to end between sentences, outside corrections."""

    def fitness(at: int) -> tuple[bool, bool, bool]:
        last, following = runs[at - 1], runs[at]
        spaced = following.text[:1].isspace() or last.text[-1:].isspace()
        at_break = ends_sentence(last.text, following.text) or "\n" in following.text
        return spaced, not (last.corrected or following.corrected), at_break

    start = 0
    while len(runs) - start > _MOST_RUNS:
        end = max(range(start + _MOST_RUNS - _LEAST_RUNS, start + _LEAST_RUNS, -1), key=fitness)
        yield runs[start:end]
        start = end
    yield runs[start:]
