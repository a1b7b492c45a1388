"""What a judge is given, what it answers, and how it describes itself."""

from collections.abc import Iterable, Iterator
from typing import Literal, Protocol

import msgspec

Metric = Literal["judged_wer", "judged_cer", "intent", "entity_score"]
METRICS: tuple[Metric, ...] = ("judged_wer", "judged_cer", "intent", "entity_score")
REVIEW_ENTITIES_UNDER = 0.8


class Pair(msgspec.Struct, frozen=True, gc=False):
    """With no `language`, the reference's script decides. Only an LLM reads `context`."""

    reference: str
    hypothesis: str
    language: str | None = None
    context: str = ""


class Difference(msgspec.Struct, frozen=True, gc=False):
    """A stretch in which the texts differ, and why it was or was not forgiven."""

    reference: str
    hypothesis: str
    forgiven: bool
    reason: str


class Entity(msgspec.Struct, frozen=True, gc=False):
    """A name, place, date or quantity of the reference. `kept` is None where the judge cannot tell."""

    text: str
    kind: str
    kept: bool | None


class Recount(msgspec.Struct, frozen=True, gc=False):
    """The counts behind the judged rates. A set's rate is its summed errors over its summed lengths."""

    words: int
    word_errors: int
    characters: int
    character_errors: int

    @property
    def wer(self) -> float:
        return self.word_errors / max(1, self.words)

    @property
    def cer(self) -> float:
        return self.character_errors / max(1, self.characters)


class Verdict(msgspec.Struct, frozen=True, kw_only=True):
    """A metric is None where the judge cannot tell. `reasons` has a sentence for each of the four.

    `unjudged` means that the judge failed on this row, so all four are None. `judge` is its hash.
    """

    judged_wer: float | None
    judged_cer: float | None
    intent: int | None
    entity_score: float | None
    reasons: dict[Metric, str]
    review: bool
    unjudged: bool = False
    judge: str
    recount: Recount | None = None
    differences: list[Difference] = []
    entities: list[Entity] = []


class JudgeInfo(msgspec.Struct, frozen=True, kw_only=True):
    """For reports. Verdicts are comparable only while `hash` is the same."""

    kind: Literal["rules", "llm"]
    name: str
    hash: str
    cannot_see: tuple[str, ...]
    settings: dict[str, str | int | float] = {}


class Judge(Protocol):
    @property
    def info(self) -> JudgeInfo: ...

    def judge(self, pairs: Iterable[Pair]) -> Iterator[Verdict]:
        """One verdict a pair, in order, each as soon as it is known."""


def needs_review(intent: int | None, entity_score: float | None) -> bool:
    return intent != 1 or entity_score is None or entity_score < REVIEW_ENTITIES_UNDER


def unjudged(reason: str, judge: str) -> Verdict:
    return Verdict(
        judged_wer=None,
        judged_cer=None,
        intent=None,
        entity_score=None,
        reasons=dict.fromkeys(METRICS, f"Unjudged. {reason}"),
        review=True,
        unjudged=True,
        judge=judge,
    )
