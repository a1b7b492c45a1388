"""The score with no script: once text is reviewed, the operator's version of it is the reference."""

import msgspec
import numpy as np

from dictation.document.document import Block, Document
from dictation.protocol.events import Corrections
from scribe_live import CostModel, CriticalError, Vocabulary
from scribe_live.scoring.comparison import Comparison, Method, compare_passages
from scribe_live.scoring.result import Tally, make_score
from scribe_live.tokenizer.tokenizer import tokenizer_for
from scribe_live.tokenizer.tokens import Passage


class ReviewScore:
    """Each block is scored alone, and again only when its reviewed text changes."""

    def __init__(self, language: str, domain: tuple[Vocabulary, ...], costs: CostModel) -> None:
        self._method = Method(language, costs)
        self._domain = domain
        self._scored: dict[Block, tuple[tuple[str, str], Tally]] = {}
        self._total = np.zeros(len(Tally.__struct_fields__))

    def compare(self, corrected: str, machine: str) -> Comparison:
        tokenize = tokenizer_for(self._domain)
        passages = (Passage(text, tokenize(text)) for text in (corrected, machine))
        return compare_passages(next(passages), next(passages), self._method)

    def update(self, document: Document, blocks: list[Block], pace: float) -> Corrections | None:
        """The new score, if these blocks change it."""
        critical: list[CriticalError] = []
        moved = False
        for block in blocks:
            texts = _reviewed_texts(block)
            was, old = self._scored.get(block, (("", ""), Tally()))
            if texts == was:
                continue
            comparison, moved = self.compare(*texts), True
            self._scored[block] = texts, comparison.tally
            self._total += np.subtract(*map(msgspec.structs.astuple, (comparison.tally, old)))
            for error in comparison.critical:
                at = document.offset_of(block)
                critical.append(msgspec.structs.replace(error, start=at + error.start, end=at + error.end))
        return self._score(critical, pace) if moved else None

    def _score(self, critical: list[CriticalError], pace: float) -> Corrections:
        counts = dict(zip(Tally.__struct_fields__, self._total.round(6).clip(0).tolist(), strict=True))
        counts["correction_seconds"] *= pace
        tally = msgspec.convert(counts, Tally, strict=False)
        score = make_score(tally, critical, self._method.language, self._method.costs)
        return Corrections(**msgspec.structs.asdict(score), pace=round(pace, 2))


def _reviewed_texts(block: Block) -> tuple[str, str]:
    """The corrected text, with blanks for what is not reviewed so that offsets hold, and the machine's."""
    corrected = "".join(
        [run.text if run.reviewed and not run.gap else " " * len(run.text) for run in block.runs]
    )
    machine = "".join([run.machine if run.reviewed else " " for run in block.runs])
    return corrected.rstrip(), machine.strip()
