"""An LLM as the judge. It is asked about one row at a time, and code does the counting."""

import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files
from itertools import tee
from typing import Any, Literal

import msgspec

from scribe_live.language.normalise import word_key
from scribe_live.llm import Chat, Question, Task, digest
from scribe_live.meaning.reasons import rate_reasons
from scribe_live.meaning.rules.judge import RuleJudge
from scribe_live.meaning.rules.judged_rates import recount
from scribe_live.meaning.rules.lattice import Alignment, Stretch, align_pair
from scribe_live.meaning.rules.spelling_variants import SAME
from scribe_live.meaning.verdict import Difference, Entity, JudgeInfo, Pair, Verdict, needs_review, unjudged
from scribe_live.tokenizer.domains import Domain

CANNOT_SEE = (
    "The audio: it judges two texts.",
    "Its own mistakes: a model can be wrong, or misled by a transcript. `scribe-live calibrate` measures it.",
)
_LONGEST_REASON = 200


class _Decision(msgspec.Struct, frozen=True):
    id: str
    reason: str
    same: bool


class _Found(msgspec.Struct, frozen=True):
    text: str
    kind: str
    kept: bool


class Reply(msgspec.Struct, frozen=True):
    id: str
    differences: list[_Decision]
    intent_reason: str
    intent: Literal[0, 1]
    entities: list[_Found]
    entity_reason: str


class _Example(msgspec.Struct, frozen=True):
    language: str
    question: dict[str, Any]
    reply: Reply


class _Prompt(msgspec.Struct, frozen=True):
    instructions: str
    examples: list[_Example]


def _letters(text: str) -> str:
    return "".join(word_key(text).split())


def _check(question: Question, reply: Reply) -> None:
    if reply.id != question["id"]:
        raise ValueError("it is for another row")
    if sorted(each.id for each in reply.differences) != sorted(
        each["id"] for each in question["differences"]
    ):
        raise ValueError("it does not have one decision for each difference")
    reference = _letters(question["reference"])
    if not all(each.text.strip() and _letters(each.text) in reference for each in reply.entities):
        raise ValueError("it lists an entity that is not in the reference")
    if not reply.intent_reason.strip():
        raise ValueError("it gives no reason")


def _narrow(question: Question, schema: Any) -> None:
    """A server that enforces the schema then keeps even a small model to the right ids, and brief."""
    fields, ids = schema["properties"], [each["id"] for each in question["differences"]]
    decision, entity = (fields[name]["items"]["properties"] for name in ("differences", "entities"))
    fields["id"]["enum"] = [question["id"]]
    fields["differences"] |= {"minItems": len(ids), "maxItems": len(ids)}
    fields["entities"]["maxItems"] = len(question["reference"].split())
    if ids:
        decision["id"]["enum"] = ids
    for text in (
        decision["reason"],
        fields["intent_reason"],
        fields["entity_reason"],
        entity["text"],
        entity["kind"],
    ):
        text["maxLength"] = _LONGEST_REASON


@cache
def _prompt() -> _Prompt:
    path = files("scribe_live.meaning") / "data" / "prompts" / "judge.toml"
    return msgspec.toml.decode(path.read_bytes(), type=_Prompt)


@cache
def _task(language: str) -> Task[Reply]:
    prompt = _prompt()
    examples = [each for each in prompt.examples if each.language == language]
    pairs = tuple(({"language": language, **each.question}, each.reply) for each in examples)
    return Task(prompt.instructions, Reply, pairs, _check, _narrow) if pairs else _task("en")


class _Row:
    def __init__(self, pair: Pair) -> None:
        reference, hypothesis, context = (
            unicodedata.normalize("NFC", text) for text in (pair.reference, pair.hypothesis, pair.context)
        )
        self.alignment: Alignment = align_pair(Pair(reference, hypothesis, pair.language))
        self.is_identical = reference.split() == hypothesis.split()
        differing = (each for each in self.alignment.stretches if each.reason != SAME)
        self.stretches: dict[str, Stretch] = {f"d{at}": each for at, each in enumerate(differing, start=1)}
        self.language = self.alignment.said.text.language
        quotes = {name: self.alignment.quotes(each) for name, each in self.stretches.items()}
        self.question = {
            "language": self.language,
            "id": digest([reference, hypothesis, context])[:8],
            "context": context,
            "reference": reference,
            "hypothesis": hypothesis,
            "differences": [
                {"id": name, "reference": said, "hypothesis": heard} for name, (said, heard) in quotes.items()
            ],
        }


class LlmJudge:
    """The rules cut a row into differences, and send it to review if the model passes what they fail."""

    def __init__(self, chat: Chat, domain: Domain = "legal") -> None:
        self._chat, self._rules = chat, RuleJudge(domain)
        prompts = [
            chat.fingerprint(_task(code)) for code in sorted({each.language for each in _prompt().examples})
        ]
        self._hash = digest([prompts, self._rules.info.hash])[:16]

    @property
    def info(self) -> JudgeInfo:
        name = f"LLM {self._chat.model}"
        return JudgeInfo(
            kind="llm", name=name, hash=self._hash, cannot_see=CANNOT_SEE, settings=self._chat.settings
        )

    def judge(self, pairs: Iterable[Pair]) -> Iterator[Verdict]:
        rows, ahead = tee(map(_Row, pairs))
        answers = self._chat.ask_each(
            (_task(row.language), row.question) for row in ahead if not row.is_identical
        )
        try:
            for row in rows:
                if row.is_identical:
                    yield self._identical_verdict(row)
                elif (answer := next(answers)).value is None:
                    yield unjudged(answer.failure, self._hash)
                else:
                    yield self._verdict(row, answer.value)
        finally:
            answers.close()

    def _identical_verdict(self, row: _Row) -> Verdict:
        verdict = self._rules.verdict(row.alignment)
        reasons = dict.fromkeys(verdict.reasons, "The texts are identical, so the model was not asked.")
        return msgspec.structs.replace(verdict, reasons=reasons, judge=self._hash)

    def _verdict(self, row: _Row, reply: Reply) -> Verdict:
        decisions = {each.id: each for each in reply.differences}
        differences = [
            Difference(*row.alignment.quotes(each), decisions[name].same, decisions[name].reason)
            for name, each in row.stretches.items()
        ]
        counts = recount(
            row.alignment, (each for name, each in row.stretches.items() if not decisions[name].same)
        )
        entities = [Entity(each.text, each.kind, each.kept) for each in dict.fromkeys(reply.entities)]
        entity_score = sum(bool(each.kept) for each in entities) / len(entities) if entities else 1.0
        by_rules = self._rules.verdict(row.alignment)
        disputed = reply.intent == 1 and by_rules.intent == 0
        why = reply.intent_reason + f" The built-in rules disagree. {by_rules.reasons['intent']}" * disputed
        return Verdict(
            judged_wer=counts.wer,
            judged_cer=counts.cer,
            intent=reply.intent,
            entity_score=entity_score,
            reasons=rate_reasons(counts, differences) | {"intent": why, "entity_score": reply.entity_reason},
            review=disputed or needs_review(reply.intent, entity_score),
            judge=self._hash,
            recount=counts,
            differences=differences,
            entities=entities,
        )
