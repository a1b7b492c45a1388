"""The rules on real recogniser outputs that people rated."""

import json

import pytest

from scribe_live.meaning import Pair, RuleJudge
from tests.support import SPEECH

RATED = SPEECH.with_name("scoring")


@pytest.mark.skipif(not RATED.is_dir(), reason="the rated outputs in ../shared are absent")
@pytest.mark.parametrize("language", ["en", "ml"])
def test_no_poorly_rated_output_passes(language):
    rows = map(json.loads, (RATED / f"rated-{language}.jsonl").read_text("utf-8").splitlines())
    pairs = [Pair(row["text"], row["pred_text"], language) for row in rows if row["rating"] < 4]
    assert len(pairs) > 20
    assert all(verdict.intent != 1 and verdict.review for verdict in RuleJudge().judge(pairs))
