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
    monkeypatch.setenv("SCRIBE_LIVE_COMET", "no-such-command")
    with pytest.raises(ScribeError, match="environment of its own"):
        comet(["एक", "दो"], REFERENCES, HYPOTHESES)
    with pytest.raises(ScribeError, match="language that was spoken"):
        comet(["एक", ""], REFERENCES, HYPOTHESES)


# The options and the JSON of comet-score 2.2. A row's score is its share of words that are in the reference.
MOCK = """
import argparse, json, sys
parser = argparse.ArgumentParser()
for name in "sources", "translations", "references", "model", "gpus", "to_json":
    parser.add_argument(f"--{name}", required=True)
for name in "quiet", "only_system":
    parser.add_argument(f"--{name}", action="store_true")
given = parser.parse_args()
if given.model == "absent":
    sys.exit("Traceback\\nKeyError: no such model")
pairs = zip(*(map(str.split, open(name)) for name in (given.translations, given.references)), strict=True)
rows = [{"COMET": sum(word in ref for word in mt) / max(len(mt), 1)} for mt, ref in pairs]
json.dump({given.translations: rows}, open(given.to_json, "w"))
"""


def test_comet_s_command_gets_one_line_for_each_row(tmp_path, monkeypatch):
    (command := tmp_path / "comet-score").write_text(f"#!{sys.executable}{MOCK}")
    command.chmod(0o700)
    monkeypatch.setenv("SCRIBE_LIVE_COMET", str(command))
    texts = ["एक", "दो", "तीन"], ["a b", "c\nd", "e"], ["a\r\nx", "c d", ""]
    assert (comet(*texts).rows, comet(*texts).score) == ([0.5, 1, 0], 0.5)
    with pytest.raises(ScribeError, match=r"\(KeyError: no such model\)"):
        comet(*texts, model="absent")
