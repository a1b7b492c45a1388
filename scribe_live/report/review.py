"""The rows that a person should look at, worst first."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import msgspec

from scribe_live.evaluation.measure import Measurement
from scribe_live.language.normalise import word_key
from scribe_live.language.opposites import opposites
from scribe_live.report.aligned import Column, columns
from scribe_live.scoring.result import Score

if TYPE_CHECKING:
    from scribe_live.meaning import Verdict

# With no judge to say which rows lost their meaning, these are the likeliest.
MANY_ERRORS = 0.3
_GRAVE, _DOUBTFUL, _SLIGHT = range(3)


class Reviewed(msgspec.Struct, frozen=True, omit_defaults=True):
    """`index` counts from 0 in the report's rows. `flags` quote no text; the judge's `reasons` may."""

    index: int
    place: str
    flags: list[str]
    reasons: list[str] = []
    aligned: list[Column] = []
    aligned_against: list[Column] = []


def _judged_flags(verdict: "Verdict") -> Iterator[tuple[int, str, str]]:
    from scribe_live.meaning.verdict import REVIEW_ENTITIES_UNDER

    intent, entities = verdict.reasons["intent"], verdict.reasons["entity_score"]
    if verdict.unjudged:
        yield _DOUBTFUL, "unjudged", intent
        return
    if verdict.intent == 0:
        yield _GRAVE, "intent lost", intent
    elif verdict.intent is None:
        yield _DOUBTFUL, "intent undecided", intent
    if verdict.entity_score is None:
        yield _DOUBTFUL, "entities undecided", entities
    elif verdict.entity_score < REVIEW_ENTITIES_UNDER:
        yield _GRAVE, "entities lost", entities


def _flags(score: Score, verdict: "Verdict | None", translated: bool) -> list[tuple[int, str, str]]:
    """The row's flags, each as its severity, its name and the judge's reason."""
    found = [
        (_GRAVE, "opposite word" if error.kind == "opposite" else f"{error.kind} changed", "")
        for error in score.critical
    ]
    if verdict:
        found += _judged_flags(verdict)
        if verdict.review and not found:
            found.append((_DOUBTFUL, "marked by the judge", verdict.reasons["judged_wer"]))
    elif score.wer_s > MANY_ERRORS and not translated:  # A good translation may share few words.
        found.append((_SLIGHT, "many errors", ""))
    return found


def _risk(flags: list[tuple[int, str, str]], score: Score, verdict: "Verdict | None") -> tuple[float, ...]:
    """Sorts the worst row first. Of the undecided, those that touch a name or a deciding word lead."""
    if verdict is None or verdict.judged_cer is None:
        return min(flags)[0], 0, -score.wer_s
    words = [
        word_key(word)
        for each in verdict.differences
        if not each.forgiven
        for word in f"{each.reference} {each.hypothesis}".split()
    ]
    weighty = any(map(opposites().sides, words)) or not all(each.kept for each in verdict.entities)
    return min(flags)[0], -weighty, -verdict.judged_cer


def rows_to_review(ours: Measurement, theirs: Measurement | None, most_aligned: int) -> list[Reviewed]:
    translated = ours.scoring.mode == "translate"
    flagged = [
        (_risk(flags, score, verdict), at, flags)
        for at, score in enumerate(ours.scores)
        for verdict in [ours.verdicts[at] if ours.verdicts else None]
        if (flags := _flags(score, verdict, translated))
    ]
    return [
        Reviewed(
            at,
            ours.rows[at].place,
            list(dict.fromkeys([flag for _, flag, _ in flags])),
            list(dict.fromkeys([reason for _, _, reason in flags if reason])),
            list(columns(ours.compare(at))) if rank < most_aligned else [],
            list(columns(theirs.compare(at))) if theirs and rank < most_aligned else [],
        )
        for rank, (_, at, flags) in enumerate(sorted(flagged))
    ]
