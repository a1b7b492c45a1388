"""The errors to expect with no script: each word's risk, until the operator has corrected or checked it."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from dictation.document.document import Block
from dictation.document.risk import FITTED
from dictation.document.runs import placed
from dictation.protocol.events import Estimate
from scribe_live import CATEGORIES, CostModel, Vocabulary
from scribe_live.language.sentences import SENTENCE_ENDS
from scribe_live.scoring.comparison import Comparison
from scribe_live.tokenizer.tokenizer import tokenizer_for

_KEYS_PER_FIX = 5
_Sums = dict[str, float]


def kind_of_mark(mark: str) -> str:
    """Marks inside a sentence are often disputed, and come with the sentences that lack others."""
    return "errors_per_stop" if mark in SENTENCE_ENDS else "errors_per_comma"


class Estimator:
    """Each block is summed alone, and again only when it changes."""

    def __init__(
        self,
        language: str,
        domain: tuple[Vocabulary, ...],
        costs: CostModel,
        compare: Callable[[str, str], Comparison],
    ) -> None:
        self._tokenize, self._compare = tokenizer_for(domain), compare
        self._key_seconds = costs.key_seconds(language)
        reach = costs.find + costs.move
        word = reach + costs.recall + _KEYS_PER_FIX * self._key_seconds
        self._seconds = {
            "lexical": word,
            "punctuation": reach + self._key_seconds,
            "numeral": word + costs.check_number,
            "entity": word + costs.listen,
        }
        self._changed: set[Block] = set()
        self._sums: dict[Block, _Sums] = {}
        self._total: _Sums = defaultdict(float)

    def note(self, changed: Iterable[Block]) -> None:
        self._changed.update(changed)

    def estimate(self, pace: float) -> Estimate | None:
        """None if nothing has changed."""
        if not self._changed:
            return None
        while self._changed:
            block = self._changed.pop()
            old, self._sums[block] = self._sums.get(block, {}), self._sum(block)
            for name, value in self._sums[block].items():
                self._total[name] += value - old.get(name, 0)
        if not (total := self._total)["characters"]:
            return None
        errors = {category: round(max(0.0, total[category]), 2) for category in CATEGORIES}
        rates = {category: count / max(1, total["tokens"]) for category, count in errors.items()}
        return Estimate(
            tokens=round(total["tokens"]),
            words=round(total["words"]),
            errors=errors,
            rates=rates,
            wer_s=sum(rates.values()),
            correction_seconds=round(max(0.0, total["seconds"]) * pace, 1),
            typing_seconds=round(total["characters"] * self._key_seconds, 1),
            checked=round(total["checked"] / total["characters"], 3),
        )

    def _sum(self, block: Block) -> _Sums:
        fitted = FITTED["estimate"]
        sums: _Sums = dict.fromkeys(CATEGORIES, 0.0)
        tokens = self._tokenize(block.text)
        remaining = iter(tokens)
        token = next(remaining, None)
        for offset, run in placed(block.runs, 0):
            while token and token.start < offset + len(run.text):
                if not (run.reviewed or run.corrected or run.gap):
                    sums[token.category] += (
                        fitted[kind_of_mark(token.text)]
                        if token.category == "punctuation"
                        else run.risk * fitted["errors_per_risk"]
                    )
                token = next(remaining, None)
        sums["seconds"] = sum(sums[category] * self._seconds[category] for category in CATEGORIES)
        if any(run.corrected for run in block.runs):
            written = "".join([run.text for run in block.runs if not run.gap])
            machine = "".join([run.machine for run in block.runs if not run.gap])
            tally = self._compare(written, machine).tally
            sums["seconds"] += tally.correction_seconds
            for category in CATEGORIES:
                sums[category] += getattr(tally, category)
        sums["checked"] = sum(len(run.text) for run in block.runs if run.reviewed)
        sizes = {"tokens": len(tokens), "words": len(block.text.split()), "characters": len(block.text)}
        return sums | sizes
