"""The built-in judge: rules and word lists, with no model and no network."""

import hashlib
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

import msgspec

from scribe_live.language.opposites import opposites
from scribe_live.meaning.reasons import rate_reasons
from scribe_live.meaning.rules.disfluencies import harmless_stretches
from scribe_live.meaning.rules.entities import judge_entities
from scribe_live.meaning.rules.intent import judge_intent, reversals
from scribe_live.meaning.rules.judged_rates import recount
from scribe_live.meaning.rules.lattice import Alignment, align_pair
from scribe_live.meaning.rules.spelling_variants import SAME
from scribe_live.meaning.verdict import Difference, JudgeInfo, Pair, Verdict, needs_review
from scribe_live.tokenizer.domains import Domain, bundled_domains, load_domain, own_opposites
from scribe_live.tokenizer.tokenizer import tokenizer_for

CANNOT_SEE = (
    "Synonyms, paraphrase, colloquial forms and word order: they count as errors, and intent is null.",
    "Names in a script without capitals, unless a vocabulary lists them: if a word that may be one "
    "differs, the entity score is null.",
    "Words that differ only in what it forgives, such as a nukta, or a vowel's length in Latin letters.",
    "Negations, opposites and number words outside its lists, which are model-written and cover English, "
    "Hindi, Malayalam and Kannada.",
    "A row's context.",
)


@cache
def _code_hash() -> bytes:
    """The judge depends on most of the package, so any change to its code or lists gives another hash."""
    package = Path(__file__).parents[2]
    paths = (path for path in package.rglob("*") if path.suffix in (".py", ".toml", ".txt", ".tsv"))
    contents = (path.read_bytes().replace(b"\r\n", b"\n") for path in sorted(paths, key=Path.as_posix))
    return hashlib.sha256(b"\0".join(contents)).digest()


class RuleJudge:
    """Judges whether each hypothesis keeps its reference's meaning. Terms of `domain` count as entities."""

    def __init__(self, domain: Domain = "legal") -> None:
        vocabularies = load_domain(domain)
        self._tokenize = tokenizer_for(vocabularies)
        self._opposites = opposites(own_opposites(vocabularies))
        own = tuple(each for each in vocabularies if each not in load_domain(bundled_domains()))
        self._listed_names = frozenset(
            token.key for each in own for term in each.terms for token in self._tokenize(term)
        )
        terms = msgspec.json.encode([msgspec.structs.replace(each, name="") for each in vocabularies])
        digest = hashlib.sha256(_code_hash() + terms).hexdigest()[:16]
        self.info = JudgeInfo(kind="rules", name="built-in rules", hash=digest, cannot_see=CANNOT_SEE)

    def judge(self, pairs: Iterable[Pair]) -> Iterator[Verdict]:
        return (self.verdict(align_pair(pair)) for pair in pairs)

    def verdict(self, alignment: Alignment) -> Verdict:
        wrong = [each for each in alignment.stretches if not each.reason]
        harmless = harmless_stretches(alignment)
        changed = [each for each in wrong if each not in harmless]
        differences = [
            Difference(
                *alignment.quotes(each), bool(each.reason), each.reason or harmless.get(each, "not the same")
            )
            for each in alignment.stretches
            if each.reason != SAME
        ]
        counts = recount(alignment, wrong)
        entities = judge_entities(alignment, changed, self._tokenize, self._listed_names)
        facts = reversals(alignment, changed, self._opposites) + entities.changes
        intent, why = judge_intent(alignment, changed, facts)
        return Verdict(
            judged_wer=counts.wer,
            judged_cer=counts.cer,
            intent=intent,
            entity_score=entities.score,
            reasons=rate_reasons(counts, differences) | {"intent": why, "entity_score": entities.reason},
            review=needs_review(intent, entities.score),
            judge=self.info.hash,
            recount=counts,
            differences=differences,
            entities=entities.entities,
        )
