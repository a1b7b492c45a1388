"""Scores the rows of a set, and sums them up."""

import gc
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

import msgspec
from msgspec.structs import asdict, astuple

from scribe_live.errors import ScribeError
from scribe_live.evaluation.metrics import JUDGED, measured_metrics
from scribe_live.evaluation.sets import Row
from scribe_live.evaluation.summary import Evaluation, RowScore, Summary, Total
from scribe_live.language.registry import choose_language, language_code
from scribe_live.modes import Mode, written_language
from scribe_live.scoring.advice import Advice, Adviser
from scribe_live.scoring.comparison import Comparer, Comparison, Method, compare_passages
from scribe_live.scoring.cost import CostModel
from scribe_live.scoring.result import Score, Tally, language_notes, make_score
from scribe_live.tokenizer.domains import Domain, Vocabulary, load_domain
from scribe_live.tokenizer.tokens import Passage

if TYPE_CHECKING:
    from scribe_live.evaluation.series import Series
    from scribe_live.meaning import Judge, Verdict

T = TypeVar("T")
# Taking each step for many rows at once keeps its code and tables in the processor's cache.
_BLOCK_CHARACTERS = 100_000
_VERDICT_FIELDS = (*JUDGED, "reasons", "review", "unjudged", "judge", "differences", "entities")


class Track(Protocol):
    def __call__(self, items: Iterable[T], activity: str, total: int) -> Iterable[T]:
        """Pass the items on, and show how many have gone by."""


def quietly(items: Iterable[T], activity: str, total: int) -> Iterable[T]:
    return items


class Scoring(msgspec.Struct, frozen=True, kw_only=True):
    """How rows are scored. `comet` is the name of COMET's model, if that is wanted."""

    language: str | None = None
    vocabularies: tuple[Vocabulary, ...] = msgspec.field(default_factory=lambda: load_domain("legal"))
    paper: bool = False
    costs: CostModel = CostModel()
    mode: Mode = "transcribe"
    judge: "Judge | None" = None
    comet: str | None = None

    @property
    def metrics(self) -> list[str]:
        return measured_metrics(self.mode, self.judge is not None, self.comet is not None)

    def comparer(self) -> Comparer:
        return Comparer(self.vocabularies, self.paper, self.costs)

    def spoken_language(self, row: Row) -> str:
        return choose_language(row.language or self.language, row.reference)

    def prepare(self, comparer: Comparer, row: Row) -> tuple[Passage, Passage, Method]:
        """Tokenise a row. If it cannot be scored, the error names the row."""
        try:
            language = written_language(self.spoken_language(row), self.mode)
            return comparer.prepare(row.reference, row.hypothesis, language)
        except ScribeError as error:
            raise ScribeError(f"{row.where}: {error}") from None


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Scoring makes no reference cycles, and looking for some would take a tenth of its time."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


def _blocks(rows: Iterable[Row]) -> Iterator[list[Row]]:
    block, size = [], 0
    for row in rows:
        block.append(row)
        size += len(row.reference) + len(row.hypothesis)
        if size > _BLOCK_CHARACTERS:
            yield block
            block, size = [], 0
    yield block


def _compared(row: Row, prepared: tuple[Passage, Passage, Method]) -> Comparison:
    try:
        return compare_passages(*prepared)
    except ScribeError as error:
        raise ScribeError(f"{row.where}: {error}") from None


class Measurement:
    """Everything that is known of one system's rows. `series` has each metric, row by row."""

    def __init__(self, rows: Sequence[Row], scoring: Scoring, track: Track = quietly) -> None:
        from scribe_live.evaluation.series import error_series

        if not rows:
            raise ScribeError("The set has no rows. Give at least one reference and hypothesis.")
        self.rows, self.scoring = rows, scoring
        self.scores: list[Score] = []
        self.verdicts: list[Verdict] = []
        self.signatures: dict[str, str] = {}
        self._tallies: list[Tally] = []
        self._totals: dict[tuple[int, ...], Total] = {}
        advice = self._score(track)
        self.series: dict[str, Series] = error_series(self._tallies, self.scores)
        extras = [self._judge(scoring.judge, track)] if scoring.judge else []
        extras += self._translation() if scoring.mode == "translate" else []
        self.summary = self._summary(advice)
        for at, fields in enumerate(zip(*extras, strict=True)):
            merged = {name: value for each in fields for name, value in each.items()}
            self.scores[at] = RowScore(**asdict(self.scores[at]), **merged)

    def compare(self, at: int) -> Comparison:
        """The tokens and edits of a row. They are not kept, since they are large."""
        return compare_passages(*self.scoring.prepare(self.scoring.comparer(), self.rows[at]))

    @_collector_paused()
    def _score(self, track: Track) -> Advice:
        comparer, adviser = self.scoring.comparer(), Adviser()
        for block in _blocks(track(self.rows, "Scoring", len(self.rows))):
            prepared = [self.scoring.prepare(comparer, row) for row in block]
            comparisons = list(map(_compared, block, prepared))
            self.scores += [each.score for each in comparisons]
            self._tallies += [each.tally for each in comparisons]
            for each in comparisons:
                adviser.add(each)
        return adviser.advice()

    def _judge(self, judge: "Judge", track: Track) -> list[dict[str, Any]]:
        from scribe_live.evaluation.series import judged_series
        from scribe_live.meaning import Pair

        pairs = (
            Pair(row.reference, row.hypothesis, score.language, row.context)
            for row, score in zip(self.rows, self.scores, strict=True)
        )
        self.verdicts = list(track(judge.judge(pairs), "Judging", len(self.rows)))
        self.series |= judged_series(self._tallies, self.verdicts)
        return [{name: getattr(verdict, name) for name in _VERDICT_FIELDS} for verdict in self.verdicts]

    def _translation(self) -> list[list[dict[str, Any]]]:
        from scribe_live.evaluation.series import share_series
        from scribe_live.meaning import bleu, comet

        texts = [row.reference for row in self.rows], [row.hypothesis for row in self.rows]
        found = {"bleu": bleu(*texts)}
        if self.scoring.comet:
            found["comet"] = comet([row.original for row in self.rows], *texts, self.scoring.comet)
        self.series |= {name: share_series(each.rows) for name, each in found.items()}
        self.signatures = {name: each.signature for name, each in found.items()}
        return [[{name: value} for value in each.rows] for name, each in found.items()]

    def _summary(self, advice: Advice) -> Summary:
        rows = self.rows
        languages = [score.language for score in self.scores]
        if self.scoring.mode == "translate":
            languages = list(map(self.scoring.spoken_language, rows))
        return Summary(
            **asdict(self._total(tuple(range(len(rows))))),
            by_source_dataset=self._grouped([row.source for row in rows]),
            by_language=self._grouped(languages),
            by_domain=self._grouped([row.domain or row.source for row in rows]),
            advice=advice,
        )

    def _grouped(self, labels: list[str]) -> dict[str, Total]:
        groups: dict[str, list[int]] = {}
        for at, label in enumerate(labels):
            groups.setdefault(label.casefold(), []).append(at)
        return {labels[rows[0]]: self._total(tuple(rows)) for rows in groups.values()}

    def _total(self, rows: tuple[int, ...]) -> Total:
        """Groups often coincide, as when a set has one language, so each is summed once."""
        if rows not in self._totals:
            scores = [self.scores[at] for at in rows]
            tally = Tally(*map(sum, zip(*[astuple(self._tallies[at]) for at in rows], strict=True)))
            critical = [error for score in scores for error in score.critical]
            languages = sorted({score.language for score in scores})
            fields = asdict(make_score(tally, critical, ",".join(languages), self.scoring.costs))
            fields["notes"] = [note for language in languages for note in language_notes(language)]
            self._totals[rows] = Total(**fields, **self._statistics(rows), rows=len(rows))
        return self._totals[rows]

    def _statistics(self, rows: tuple[int, ...]) -> dict[str, Any]:
        series = {name: each.part(rows) for name, each in self.series.items()}
        mean_and_median = {name: each.mean_and_median() for name, each in series.items()}
        fields: dict[str, Any] = {
            "mean": {name: mean for name, (mean, _) in mean_and_median.items()},
            "median": {name: median for name, (_, median) in mean_and_median.items()},
        }
        fields |= {name: series[name].total for name in (*JUDGED, "comet") if name in series}
        if self.verdicts:
            fields["undecided"] = {name: series[name].undecided for name in JUDGED}
            fields["at_best"] = {name: series[name].at_best for name in JUDGED}
            fields["unjudged"] = sum(self.verdicts[at].unjudged for at in rows)
        if "bleu" in series:
            from scribe_live.meaning import bleu

            chosen = [self.rows[at] for at in rows]
            fields["bleu"] = bleu([row.reference for row in chosen], [row.hypothesis for row in chosen]).score
        return fields


def evaluate(
    rows: Iterable[Row],
    language: str | None = None,
    domain: Domain = "legal",
    *,
    paper: bool = False,
    costs: CostModel | None = None,
    mode: Mode = "transcribe",
    judge: "Judge | None" = None,
) -> Evaluation:
    """Score every row. A row's own language comes before `language`.

    A `judge` from `scribe_live.meaning` adds the meaning-level metrics.
    """
    scoring = Scoring(
        language=language and language_code(language),
        vocabularies=load_domain(domain),
        paper=paper,
        costs=costs or CostModel(),
        mode=mode,
        judge=judge,
    )
    measurement = Measurement(list(rows), scoring)
    return Evaluation(measurement.summary, measurement.scores)
