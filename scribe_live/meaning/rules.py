"""The built-in judge: rules and word lists, with no model and no network."""

from collections.abc import Iterable, Iterator

from scribe_live.comparison import compare
from scribe_live.meaning.verdict import METRICS, Judge, JudgeInfo, Pair, Recount, Verdict, needs_review
from scribe_live.vocabulary import Domain, load_domain


class RuleJudge(Judge):
    def __init__(self, domain: Domain = "legal") -> None:
        self._vocabularies = load_domain(domain)

    @property
    def info(self) -> JudgeInfo:
        blind = ("Whether two different words mean the same: such rows are null, and go to review.",)
        return JudgeInfo(kind="rules", name="built-in rules", hash="rules-0", cannot_see=blind)

    def judge(self, pairs: Iterable[Pair]) -> Iterator[Verdict]:
        for pair in pairs:
            found = compare(pair.reference, pair.hypothesis, pair.language, self._vocabularies)
            tally = found.tally
            errors = min(tally.word_errors, tally.words), min(tally.character_errors, tally.characters)
            recount = Recount(tally.words, errors[0], tally.characters, errors[1])
            intent = 0 if found.critical else None if tally.word_errors else 1
            entity_score = None if tally.word_errors else 1.0
            yield Verdict(
                judged_wer=recount.wer,
                judged_cer=recount.cer,
                intent=intent,
                entity_score=entity_score,
                reasons=dict.fromkeys(METRICS, "The texts differ." if tally.word_errors else "No change."),
                review=needs_review(intent, entity_score),
                judge=self.info.hash,
                recount=recount,
            )
