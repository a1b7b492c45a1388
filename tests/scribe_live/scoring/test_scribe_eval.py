"""`paper=True` against scribe-eval itself."""

import json
import random
from pathlib import Path

import pytest
import scribe

from scribe_live import score

THEIR_LEGAL_FILE = Path(scribe.__file__).parent / "config" / "legal_terms.txt"


def theirs(reference, hypothesis, domain=None):
    report = scribe.text_error_rates(reference, hypothesis, domain)
    cer = scribe.compute_cer_scribe(reference, hypothesis, domain)["cer_scribe"]
    return pytest.approx((sum(category["error_rate"] for category in report.values()), cer))


def test_the_papers_figure():
    result = score("ഇന്ന് അല്ലെങ്കിൽ നാളെയാകട്ടെ", "ഇന്നല്ലെങ്കിൽ നാളെ ആകട്ടെ", paper=True)
    assert (result.wer, result.wer_s, result.sandhi) == (1, 0, 2)


@pytest.mark.parametrize("legal", [False, True])
def test_every_rated_row(rated, legal):
    domain = scribe.DomainConfig.legal() if legal else None
    for row in rated:
        pair = row["text"], row["pred_text"]
        ours = score(*pair, domain="legal" if legal else "none", paper=True)
        assert (ours.wer_s, ours.cer_scribe) == theirs(*pair, domain)


def test_court_text_with_their_vocabulary():
    lines = Path(__file__).with_name("cases.jsonl").read_text("utf-8").splitlines()
    pairs = [(case["text"], case["pred_text"]) for case in map(json.loads, lines)]
    rng = random.Random(0)
    pairs.append(tuple(map(" ".join, zip(*rng.choices(pairs, k=70), strict=True))))
    for pair in pairs:
        ours = score(*pair, domain=THEIR_LEGAL_FILE, paper=True)
        assert (ours.wer_s, ours.cer_scribe) == theirs(*pair, scribe.DomainConfig.legal()), pair


def test_a_change_of_meaning_that_they_forgive():
    pair = "The order is legal.", "The order illegal."
    assert score(*pair, paper=True).wer_s == 0 < score(*pair).wer_s
