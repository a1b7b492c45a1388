"""Intent: whether the hypothesis keeps the meaning (1), loses it (0), or the rules cannot tell (None)."""

from collections.abc import Iterator, Sequence

from scribe_live.language.negation import negated_stems
from scribe_live.language.opposites import Opposites
from scribe_live.meaning.reasons import change, first_few
from scribe_live.meaning.rules.lattice import Alignment, Side, Stretch
from scribe_live.meaning.rules.punctuation import Finding, break_findings, question_findings


def _negations(side: Side, span: range, others: set[str]) -> int:
    """Negating words, and words that are the opposite of one on the other side: "unhappy" of "happy"."""
    words = [side.words[at] for at in span if not side.is_inside_value(at)]
    return sum(
        side.text.negates(word) or not others.isdisjoint(negated_stems(word.key, word.language))
        for word in words
    )


def negations_added(alignment: Alignment, each: Stretch) -> int:
    said, heard = alignment.said, alignment.heard
    left, right = range(each.start, each.end), range(each.heard_start, each.heard_end)
    before = _negations(said, left, {heard.words[at].key for at in right})
    return _negations(heard, right, {said.words[at].key for at in left}) - before


def reversals(alignment: Alignment, changed: Sequence[Stretch], opposites: Opposites) -> list[str]:
    """Words that became their opposites. A negation may undo that: "not guilty" is "innocent"."""
    if any(negations_added(alignment, each) for each in changed):
        return []
    said, heard = ([word.key for word in side.words] for side in (alignment.said, alignment.heard))
    found = [
        each
        for each in changed
        if opposites.exchanged(said[each.start : each.end], heard[each.heard_start : each.heard_end])
    ]
    return [f"a word became its opposite: {change(*alignment.quotes(each))}" for each in found]


def _findings(alignment: Alignment, changed: Sequence[Stretch], facts: Sequence[str]) -> Iterator[Finding]:
    if alignment.said.words and not alignment.heard.words:
        yield Finding(True, "nothing was transcribed")
        return
    negated = {each: added for each in changed if (added := negations_added(alignment, each))}
    # One lost here and one added there may be the same negation in another place.
    if sum(negated.values()):
        yield from (
            Finding(True, f"a negation changed: {change(*alignment.quotes(each))}") for each in negated
        )
    yield from question_findings(alignment)
    yield from (Finding(True, fact) for fact in facts)
    yield from (Finding(False, change(*alignment.quotes(each))) for each in changed)
    yield from break_findings(alignment)


def judge_intent(
    alignment: Alignment, changed: Sequence[Stretch], facts: Sequence[str]
) -> tuple[int | None, str]:
    """`changed` are the differences that may matter; `facts` the numbers and names known to be changed."""
    findings = list(_findings(alignment, changed, facts))
    if certain := [each.reason for each in findings if each.certain]:
        return 0, f"The meaning is not kept: {first_few(certain)}."
    if doubts := [each.reason for each in findings]:
        return None, f"The rules cannot tell whether the meaning is kept: {first_few(doubts)}."
    return 1, "No difference changes the meaning."
