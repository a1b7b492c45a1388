"""Advice from the errors of a text or a set: common confusions, terms to add, and punctuation."""

from collections import Counter
from collections.abc import Iterable

import msgspec

from scribe_live.scoring.comparison import Comparison
from scribe_live.scoring.cost import is_name
from scribe_live.scoring.critical import states_number
from scribe_live.tokenizer.tokens import Category

_SHOWN = 10
# A word that is short is common, and a vocabulary would not help with it.
_RARE_WORD_LETTERS = 7


class Confusion(msgspec.Struct, frozen=True):
    """An empty `heard` is a deletion, and an empty `reference` an insertion."""

    reference: str
    heard: str
    category: Category
    count: int


class Term(msgspec.Struct, frozen=True):
    term: str
    missed: int


class Punctuation(msgspec.Struct, frozen=True):
    expected: int
    produced: int
    verdict: str


class Advice(msgspec.Struct, frozen=True):
    confusions: list[Confusion]
    terms: list[Term]
    punctuation: Punctuation


class Adviser:
    """Gathers counts one comparison at a time, so that a large set need not be kept."""

    def __init__(self) -> None:
        self._confusions: Counter[tuple[str, str, Category]] = Counter()
        self._missed: Counter[str] = Counter()
        self._said: Counter[str] = Counter()
        self._names: set[str] = set()
        self._expected = self._produced = 0

    def add(self, comparison: Comparison) -> None:
        reference, hypothesis = comparison.reference, comparison.hypothesis
        said = reference.tokens
        self._said.update([token.text for token in said if token.category == "lexical"])
        self._expected += [token.category for token in said].count("punctuation")
        self._produced += [token.category for token in hypothesis.tokens].count("punctuation")
        for edit in comparison.edits:
            if not edit.is_error or edit.kind == "case":
                continue
            text = reference.quote(edit.start, edit.end)
            self._confusions[text, hypothesis.quote(edit.heard_start, edit.heard_end), edit.category] += 1
            if edit.kind != "substitution" or states_number(said[edit.start], comparison.method.language):
                continue
            if edit.category == "lexical" or (edit.category == "entity" and not said[edit.start].role):
                self._missed[text] += 1
                if is_name(said, edit.start):
                    self._names.add(text)

    def advice(self) -> Advice:
        confusions = [Confusion(*pair, count) for pair, count in self._confusions.most_common(_SHOWN)]
        terms = [
            Term(text, missed) for text, missed in self._missed.most_common() if self._is_term(text, missed)
        ]
        return Advice(confusions, terms[:_SHOWN], self._punctuation())

    def _is_term(self, text: str, missed: int) -> bool:
        """A name, or a long or uncased word that is missed again and again, and mostly."""
        rare = len(text) >= (_RARE_WORD_LETTERS if text.isascii() else 4)
        return text in self._names or (rare and missed >= 2 and 2 * missed >= self._said[text])

    def _punctuation(self) -> Punctuation:
        surplus = self._produced - self._expected
        if abs(surplus) <= 0.1 * self._expected:
            verdict = "balanced"
        else:
            verdict = "over-produced" if surplus > 0 else "under-produced"
        return Punctuation(self._expected, self._produced, verdict)


def advise(comparisons: Iterable[Comparison]) -> Advice:
    adviser = Adviser()
    for comparison in comparisons:
        adviser.add(comparison)
    return adviser.advice()
