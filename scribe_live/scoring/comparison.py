"""Compares two texts. Every figure and picture is derived from their one alignment."""

import unicodedata
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from operator import attrgetter

import msgspec
from rapidfuzz.distance import Levenshtein

from scribe_live.alignment.edits import Edit, adjacent_runs, edits_of, merge_term_edits
from scribe_live.alignment.sandhi import find_joins
from scribe_live.alignment.search import JoinFinder, align
from scribe_live.alignment.spoken_numbers import forgive_spoken_values
from scribe_live.errors import ScribeError
from scribe_live.files.legacy_fonts import refuse_legacy_text
from scribe_live.language.opposites import opposites
from scribe_live.language.registry import choose_language
from scribe_live.scoring import scribe_eval
from scribe_live.scoring.cost import CorrectionCost, CostModel
from scribe_live.scoring.critical import CriticalError, critical_errors
from scribe_live.scoring.result import Score, Tally, make_score
from scribe_live.tokenizer.domains import Domain, load_domain, own_opposites
from scribe_live.tokenizer.tokenizer import tokenizer_for
from scribe_live.tokenizer.tokens import Passage, Token

MOST_CHARACTERS = 10_000_000
# Longer texts have their plain rates summed over the spans of the alignment.
_EXACT_CHARACTERS = 30_000
_DEFAULT_COSTS = CostModel()
_KEY: Callable[[Token], str] = attrgetter("key")


class Method(msgspec.Struct, frozen=True, gc=False):
    """The settings of a comparison. `paper` applies scribe-eval's rules instead of ours.

    `opposites` are the court's own, as its domain files give them.
    """

    language: str
    costs: CostModel = _DEFAULT_COSTS
    paper: bool = False
    opposites: tuple[str, ...] = ()


class Comparison(msgspec.Struct, frozen=True, gc=False):
    """Two texts, the edits between them, and the counts from which their score is made."""

    reference: Passage
    hypothesis: Passage
    edits: list[Edit]
    critical: list[CriticalError]
    tally: Tally
    method: Method

    @property
    def score(self) -> Score:
        return make_score(self.tally, self.critical, self.method.language, self.method.costs)


def _distance(left: str, right: str) -> int:
    return Levenshtein.distance(left, right, score_hint=len(left) // 16 if len(left) > 1000 else None)


def _plain_counts(reference: str, hypothesis: str) -> tuple[int, int, int, int]:
    """Words, word errors, characters and character errors."""
    said = unicodedata.normalize("NFC", reference).split()
    heard = unicodedata.normalize("NFC", hypothesis).split()
    left, right = " ".join(said), " ".join(heard)
    return len(said), Levenshtein.distance(said, heard), len(left), _distance(left, right)


def _plain_totals(reference: Passage, hypothesis: Passage, cuts: list[tuple[int, int]]) -> tuple[int, ...]:
    if len(cuts) < 2 or len(reference.text) + len(hypothesis.text) <= 2 * _EXACT_CHARACTERS:
        return _plain_counts(reference.text, hypothesis.text)

    def parts(passage: Passage, indices: Sequence[int]) -> list[str]:
        text, edges = passage.text, [0]
        for index in indices[:-1]:
            edge = passage.span(index, index)[1] - passage.offset
            limit = min(len(text), edge + 200)
            while edge < limit and not text[edge].isspace():
                edge += 1
            edges.append(max(edge, edges[-1]))
        return [text[start:end] for start, end in zip(edges, [*edges[1:], len(text)], strict=True)]

    left, right = zip(*cuts, strict=True)
    counts = [
        _plain_counts(*pair) for pair in zip(parts(reference, left), parts(hypothesis, right), strict=True)
    ]
    words, word_errors, characters, character_errors = map(sum, zip(*counts, strict=True))
    return words, word_errors, characters + sum(1 for count in counts if count[0]) - 1, character_errors


def _key_totals(
    said: Sequence[Token], heard: Sequence[Token], cuts: list[tuple[int, int]], paper: bool
) -> tuple[int, int]:
    """The characters and character errors of CER_SCRIBE, which is CER over the normalised tokens."""
    key = scribe_eval.normalised if paper else _KEY
    left = " ".join(map(key, said))
    if len(left) <= _EXACT_CHARACTERS:
        return len(left), _distance(left, " ".join(map(key, heard)))
    return len(left), sum(
        _distance(" ".join(map(key, said[i:end])), " ".join(map(key, heard[j:heard_end])))
        for (i, j), (end, heard_end) in pairwise([(0, 0), *cuts])
    )


def compare_passages(reference: Passage, hypothesis: Passage, method: Method) -> Comparison:
    said, heard, language = reference.tokens, hypothesis.tokens, method.language
    finder: JoinFinder = scribe_eval.find_joins if method.paper else partial(find_joins, language=language)
    edits: list[Edit] = []
    cuts: list[tuple[int, int]] = []
    i = j = 0
    for aligned in align(said, heard, finder):
        edits += edits_of(aligned, i, j)
        i, j = i + len(aligned.reference), j + len(aligned.hypothesis)
        cuts.append((i, j))
    if method.paper:
        edits = scribe_eval.forgive_styles(edits, said, heard)
    elif edits:
        edits = forgive_spoken_values(edits, said, heard, language, finder)
        edits = merge_term_edits(edits, said, heard, language)

    errors = {"lexical": 0, "punctuation": 0, "numeral": 0, "entity": 0}
    critical: list[CriticalError] = []
    cost, seconds = CorrectionCost(said, heard, method.costs, language), 0.0
    for run in adjacent_runs(edits):
        for edit in run:
            errors[edit.category] += 1
        if found := critical_errors(run, reference, hypothesis, language, opposites(method.opposites)):
            critical += found
        seconds += cost.seconds(run, critical=bool(found))
    words, word_errors, characters, character_errors = _plain_totals(reference, hypothesis, cuts)
    key_characters, key_errors = _key_totals(said, heard, cuts, method.paper)
    tally = Tally(
        key_characters=key_characters,
        key_errors=key_errors,
        tokens=len(said),
        sandhi=[edit.kind for edit in edits].count("sandhi"),
        words=words,
        word_errors=word_errors,
        characters=characters,
        character_errors=character_errors,
        correction_seconds=seconds,
        typing_seconds=characters * method.costs.key_seconds(language),
        **errors,
    )
    return Comparison(reference, hypothesis, edits, critical, tally, method)


def check_reference(text: str, tokens: Sequence[Token], name: str = "reference") -> None:
    if not tokens:
        raise ScribeError(
            f"The {name} is empty, so there is nothing to score against. Give the correct text."
        )
    refuse_legacy_text(text, f"The {name}")


def check_size(text: str) -> None:
    if len(text) > MOST_CHARACTERS:
        raise ScribeError(f"A text has more than {MOST_CHARACTERS:,} characters. Score it in parts.")


class Comparer:
    """Compares many pairs of texts under the same settings."""

    def __init__(self, domain: Domain, paper: bool, costs: CostModel | None) -> None:
        vocabularies = load_domain(domain)
        self._tokenize = (scribe_eval.tokenizer_for if paper else tokenizer_for)(vocabularies)
        self._opposites = own_opposites(vocabularies)
        self._costs, self._paper = costs or _DEFAULT_COSTS, paper

    def __call__(self, reference: str, hypothesis: str, language: str | None) -> Comparison:
        return compare_passages(*self.prepare(reference, hypothesis, language))

    def prepare(
        self, reference: str, hypothesis: str, language: str | None
    ) -> tuple[Passage, Passage, Method]:
        """The arguments of `compare_passages`."""
        check_size(reference)
        check_size(hypothesis)
        said = self._tokenize(reference)
        check_reference(reference, said)
        heard = said if hypothesis == reference else self._tokenize(hypothesis)
        method = Method(choose_language(language, reference), self._costs, self._paper, self._opposites)
        return Passage(reference, said), Passage(hypothesis, heard), method


def compare(
    reference: str,
    hypothesis: str,
    language: str | None = None,
    domain: Domain = "legal",
    *,
    paper: bool = False,
    costs: CostModel | None = None,
) -> Comparison:
    """Like `score`, but with the tokens and the edits too."""
    return Comparer(domain, paper, costs)(reference, hypothesis, language)


def score(
    reference: str,
    hypothesis: str,
    language: str | None = None,
    domain: Domain = "legal",
    *,
    paper: bool = False,
    costs: CostModel | None = None,
) -> Score:
    """Score what a recogniser wrote against what was said.

    With no `language`, the reference's script decides. `paper` applies scribe-eval's rules instead of ours.
    """
    return compare(reference, hypothesis, language, domain, paper=paper, costs=costs).score


def warm_up() -> None:
    """Load the compiled kernel and the patterns now, so that the first real score is quick."""
    score("PW1 paid Rs. 5 u/s 3 today.", "PW2 said two things.")
