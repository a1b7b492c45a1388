import json

import pytest


def test_score_aligns_the_texts_and_lists_critical_errors(command):
    code, output, _ = command(
        "score a.txt b.txt", a_txt="I did not pay [red]\n500.", b_txt="I did pay [red] 600."
    )
    assert code == 0
    assert output.splitlines()[:3] == [
        "said  I did not pay [ red ] 500 .",
        "heard I did ·   pay [ red ] 600 .",
        "            L!              N!",
    ]
    assert "line 2, number: “500” → “600”" in output


def test_score_as_json_with_options(command):
    files = {"a_txt": "Leela took 5 mg", "b_txt": "Leila took 5mg", "names_txt": "Leela"}
    _, output, _ = command(
        "score a.txt b.txt --json --domain medical --domain names.txt --typing-speed 60", **files
    )
    result = json.loads(output)
    assert result["errors"] == {"lexical": 0, "punctuation": 0, "numeral": 0, "entity": 1}
    assert (result["tokens"], result["typing_seconds"]) == (3, pytest.approx(3))


def test_score_paper(command):
    _, output, _ = command("score a.txt b.txt --json --paper", a_txt="it is legal", b_txt="it illegal")
    assert (json.loads(output)["wer_s"], json.loads(output)["sandhi"]) == (0, 1)


def test_an_empty_hypothesis_is_scored_but_an_empty_reference_is_not(command):
    assert json.loads(command("score a.txt b.txt --json", a_txt="He left.", b_txt="")[1])["wer_s"] == 1
    code, output, notice = command("score b.txt a.txt --json")
    assert (code, output) == (1, "")
    assert "b.txt is empty" in notice


ROWS = """text,pred_text,source_dataset,language
a b c d e f g h,a b c d e f g h,[long],
yes,no,short,
പണം ഇല്ല,പണമില്ല,short,Malayalam
"""


def test_evaluate_sums_by_counts(command):
    result = json.loads(command("evaluate set.csv --json --language en", set_csv=ROWS)[1])
    assert [(row["wer_s"], row["language"]) for row in result["rows"]] == [(0, "en"), (1, "en"), (0, "ml")]
    summary = result["summary"]
    assert (summary["rows"], summary["tokens"], summary["wer_s"]) == (3, 11, pytest.approx(1 / 11))
    assert summary["by_source_dataset"]["short"]["wer_s"] == pytest.approx(1 / 3)


def test_evaluate_in_the_terminal(command):
    _, output, _ = command("evaluate set.csv", set_csv=ROWS)
    assert "[long]" in output
    assert "row 3, negation: “yes” → “no”" in output


@pytest.mark.parametrize(
    ("row", "cause"), [(",x,,", "reference is empty"), ("x,x,,Klingon", "not a language")]
)
def test_evaluate_names_the_bad_row(command, row, cause):
    code, _, notice = command("evaluate set.csv", set_csv=ROWS + row)
    assert code == 1
    assert "set.csv, row 5" in notice
    assert cause in notice
