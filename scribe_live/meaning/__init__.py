"""Meaning-level metrics: judged WER and CER, intent, entity preservation, BLEU and COMET.

    judge = RuleJudge(domain="legal")
    verdicts = list(judge.judge([Pair(reference, hypothesis, language, context), ...]))
    judge.info  # its name, its hash and what it cannot see

`scribe_live.meaning.llm_judge.LlmJudge` is used in the same way.
"""

from scribe_live.meaning.rules.judge import RuleJudge
from scribe_live.meaning.translation import COMET_MODEL, TranslationScore, bleu, comet
from scribe_live.meaning.verdict import (
    METRICS,
    Difference,
    Entity,
    Judge,
    JudgeInfo,
    Metric,
    Pair,
    Recount,
    Verdict,
)

__all__ = [
    "COMET_MODEL",
    "METRICS",
    "Difference",
    "Entity",
    "Judge",
    "JudgeInfo",
    "Metric",
    "Pair",
    "Recount",
    "RuleJudge",
    "TranslationScore",
    "Verdict",
    "bleu",
    "comet",
]
