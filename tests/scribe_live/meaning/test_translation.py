import sys

import pytest
import sacrebleu

from scribe_live import ScribeError
from scribe_live.meaning import bleu, comet

REFERENCES = ["I need to go to the doctor tomorrow morning.", "The appeal is dismissed."]
HYPOTHESES = ["I have to go to the doctor tomorrow morning.", "The appeal is dismissed."]


def test_bleu_is_sacrebleu_s():
    found = bleu(REFERENCES, HYPOTHESES)
    assert found.score == sacrebleu.corpus_bleu(HYPOTHESES, [REFERENCES]).score
    assert found.rows[0] < found.rows[1] == pytest.approx(100)
    assert "tok:13a" in found.signature


def test_comet_names_what_it_lacks(monkeypatch):
    monkeypatch.setitem(sys.modules, "comet", None)
    with pytest.raises(ScribeError, match=r"pip install '\.\[comet\]'"):
        comet(["एक", "दो"], REFERENCES, HYPOTHESES)
    with pytest.raises(ScribeError, match="language that was spoken"):
        comet(["एक", ""], REFERENCES, HYPOTHESES)
