"""The rule judge on real recogniser outputs that people rated from 1 to 5."""

from collections import Counter

from scribe_live.meaning import Pair, RuleJudge

# Just under what is measured: 26 and 15 outputs pass, and 12 and 3 fail.
FEWEST_PASSES = {"en": 24, "ml": 14}
FEWEST_FAILS = {"en": 11, "ml": 3}


def judged(rows):
    return list(RuleJudge().judge(Pair(row["text"], row["pred_text"], row["language"]) for row in rows))


def test_no_poorly_rated_output_passes_and_some_fail_for_certain(rated):
    verdicts = judged(row for row in rated if row["rating"] < 4)
    assert len(verdicts) > 20
    assert all(verdict.intent != 1 and verdict.review for verdict in verdicts)
    assert sum(verdict.intent == 0 for verdict in verdicts) >= FEWEST_FAILS[rated[0]["language"]]


def test_the_best_rated_outputs_often_pass_and_never_fail(rated):
    intents = Counter(verdict.intent for verdict in judged(row for row in rated if row["rating"] >= 4.5))
    assert intents[1] >= FEWEST_PASSES[rated[0]["language"]]
    assert not intents[0]
