"""A set of rows to their scores and totals."""

from collections.abc import Iterable

import msgspec

from scribe_live.advice import Advice, Adviser
from scribe_live.comparison import Comparison, compare
from scribe_live.cost import CostModel
from scribe_live.errors import ScribeError
from scribe_live.languages import language_code
from scribe_live.result import CriticalError, Score, Tally, language_notes, make_score
from scribe_live.sets import Row
from scribe_live.vocabulary import Domain, load_domain


class Total(Score, frozen=True, kw_only=True):
    """The score of several rows, from their summed counts: a long row weighs more than a short one."""

    rows: int


class Summary(Total, frozen=True, kw_only=True):
    by_source_dataset: dict[str, Total]
    advice: Advice


class Evaluation(msgspec.Struct, frozen=True):
    summary: Summary
    rows: list[Score]


class _Group(msgspec.Struct):
    tallies: list[Tally] = []
    critical: list[CriticalError] = []
    languages: set[str] = set()

    def add(self, comparison: Comparison) -> None:
        self.tallies.append(comparison.tally)
        self.critical += comparison.critical
        self.languages.add(comparison.method.language)

    def total(self, costs: CostModel) -> Total:
        tally = Tally(*map(sum, zip(*map(msgspec.structs.astuple, self.tallies), strict=True)))
        languages = sorted(self.languages)
        fields = msgspec.structs.asdict(make_score(tally, self.critical, ",".join(languages), costs))
        fields["notes"] = [note for language in languages for note in language_notes(language)]
        return Total(**fields, rows=len(self.tallies))


def evaluate(
    rows: Iterable[Row],
    language: str | None = None,
    domain: Domain = "legal",
    *,
    paper: bool = False,
    costs: CostModel | None = None,
) -> Evaluation:
    """Score every row. A row's own language comes before `language`."""
    vocabularies, costs = load_domain(domain), costs or CostModel()
    language = language and language_code(language)
    scores: list[Score] = []
    everything, adviser = _Group(), Adviser()
    sources: dict[str, _Group] = {}
    for row in rows:
        try:
            comparison = compare(
                row.reference,
                row.hypothesis,
                row.language or language,
                vocabularies,
                paper=paper,
                costs=costs,
            )
        except ScribeError as error:
            raise ScribeError(f"{row.where}: {error}") from None
        scores.append(comparison.score)
        everything.add(comparison)
        if row.source not in sources:
            sources[row.source] = _Group()
        sources[row.source].add(comparison)
        adviser.add(comparison)
    if not scores:
        raise ScribeError("The set has no rows. Give at least one reference and hypothesis.")
    by_source = {name: group.total(costs) for name, group in sources.items()}
    whole = msgspec.structs.asdict(everything.total(costs))
    return Evaluation(Summary(**whole, by_source_dataset=by_source, advice=adviser.advice()), scores)
