import csv
import json

import pytest

from benchmarks.conditions import saved
from tests.dictation.speaking import between, demo_audio
from tests.scribe_live.meaning.chat_server import chat_server, verdict

SET = """ground_truth,asr_output,old,language,context,rating
He paid five hundred.,He paid 500.,He paid 600.,en,a loan,5
He did not sign [/b].,He did sign [/b].,He did not sign [/b].,en,a will,1
वह घर गया,वह शहर गया,वह घर गया,hi,an alibi,3
"""


def lines(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_meaning_in_every_form(command, tmp_path):
    files = "--html r.html --csv r.csv --summary-csv s.csv"
    code, output, _ = command(f"evaluate set.csv --meaning --json --against old {files}", set_csv=SET)
    report = json.loads(output)
    assert (code, report["lead"][0], report["run"]["judge"]["kind"]) == (0, "judged_wer", "rules")
    assert [row["intent"] for row in report["rows"]] == [1, 0, None]
    assert all({"judged_wer", "judged_cer", "entity_score", "reasons"} <= set(row) for row in report["rows"])
    assert [row["intent"] for row in report["against"]["rows"]] == [0, 1, 1]
    assert report["ratings"]["rating"]["critical"]["rho"] == pytest.approx(-(0.75**0.5))
    assert [line["intent"] for line in lines(tmp_path / "r.csv")] == ["1", "0", ""]
    intent = next(line for line in lines(tmp_path / "s.csv") if line["metric"] == "intent")
    assert (intent["total"], intent["undecided"], intent["difference"]) == ("0.333333", "1", "-0.333333")
    assert "<title>asr_output against old, on set.csv</title>" in (tmp_path / "r.html").read_text("utf-8")


def test_the_terminal_leads_with_the_modes_metric(command):
    _, output, _ = command("evaluate set.csv --meaning --mode translit --against old", set_csv=SET)
    assert output.splitlines()[3].startswith("Judged CER")
    assert "Intent kept ≥33.3% (1 row undecided)" in output
    assert "said  He did not sign [ / b ] ." in output
    assert "built-in rules" in output and "LLM" not in output
    assert "sign" not in command("evaluate set.csv --meaning --no-text")[1]


@pytest.mark.parametrize(("limit", "expected"), [("critical=1", 0), ("critical=0", 3), ("wer_s=5%", 3)])
def test_a_threshold_sets_the_exit_code_and_the_report_still_comes(command, limit, expected):
    code, output, notice = command(f"evaluate set.csv --json --threshold {limit}", set_csv=SET)
    assert (code, json.loads(output)["gates"][0]["passed"]) == (expected, not expected)
    assert ("Failed" if expected else "Passed") in notice


def test_a_row_that_the_llm_fails_on_passes_no_threshold(command):
    def answer(question):
        return (400, {}) if question["context"] == "a will" else verdict(question)

    with chat_server(answer) as server:
        line = f"evaluate set.csv --json --judge {server.url} --threshold judged_wer=100%"
        code, output, notice = command(line, set_csv=SET)
    report = json.loads(output)
    assert (code, report["summary"]["unjudged"], report["summary"]["intent"]) == (3, 1, pytest.approx(2 / 3))
    assert (report["rows"][1]["judged_wer"], "unjudged" in report["review"][0]["flags"]) == (None, True)
    assert "The judge failed on 1" in notice


def test_against_another_file(command):
    files = {"a_csv": "text,pred_text\nx y,x y\nz,z", "b_csv": "text,pred_text\nx  y,x\nz,z"}
    report = json.loads(command("evaluate a.csv --against b.csv --json", **files)[1])
    assert report["against"]["differences"]["wer"]["difference"] == pytest.approx(-1 / 3)
    _, _, notice = command("evaluate a.csv --against c.csv", c_csv="text,pred_text\nz,z\nx y,x")
    assert "c.csv, row 2 has another reference than a.csv, row 2" in notice


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--csv set.csv", "another name"),
        ("--html nowhere/r.html", "cannot be written"),
        ("--against newer", "names no column and no file"),
        ("--column speaker=x", "FIELD=NAME"),
        ("--retranscribe", "'audio' (the audio) is missing"),
        ("--mode sing", "no mode"),
        ("--comet", "--mode translate"),
        ("--split test", "no subsets or splits"),
    ],
)
def test_mistakes_are_named_before_any_work(command, tmp_path, options, message):
    code, output, notice = command(f"evaluate set.csv {options}", set_csv=SET)
    assert (code, output, (tmp_path / "set.csv").read_text("utf-8")) == (1, "", SET)
    assert message in notice


def test_an_empty_cell_is_not_quietly_filled_by_our_model(command):
    _, output, notice = command("evaluate a.csv --json", a_csv="text,pred_text,audio\nx,x,a.wav\ny,,b.wav")
    assert [row["wer"] for row in json.loads(output)["rows"]] == [0, 1]
    assert "give --model" in notice
    assert "a.csv, row 3: b.wav cannot be read" in command("evaluate a.csv --model base")[2]


def test_recordings_are_transcribed_once(command, tmp_path, home, monkeypatch):
    saved(tmp_path / "a.wav", [between(demo_audio(), 0, 9)])
    (tmp_path / "b.wav").write_bytes(b"damaged")
    rows = [{"audio": "a.wav"}, {"audio": "b.wav"}, {"audio": "absent.wav", "pred_text": "x"}]
    text = "\n".join(json.dumps(row | {"transcription": "many years."}) for row in rows)
    line = "evaluate set.jsonl --model base --json"
    code, _, notice = command(line, set_jsonl=text)
    assert code == 1 and "set.jsonl, row 2: b.wav is empty, damaged" in notice

    saved(tmp_path / "b.wav", [between(demo_audio(), 0, 1) * 0])
    _, output, notice = command(f"{line} --keep-transcripts")
    assert "Transcribing 1 row with base. 1 done in an earlier run." in notice
    assert "Two systems are mixed" in notice
    system = json.loads(output)["system"]
    assert system["hypotheses"][0].endswith("many years.") and system["hypotheses"][1:] == ["", "x"]
    assert len(system["transcription"]["models"]["base"]) == 64
    assert not any(path.stat().st_mode & 0o077 for path in (home / "evaluations").rglob("*"))

    class Loaded(Exception):
        pass

    def load(model):
        raise Loaded

    monkeypatch.setattr("dictation.evaluation.transcribe.for_recordings", load)
    for change in ("--beam 2", "--mode verbatim"):
        with pytest.raises(Loaded):
            command(f"{line} {change}")
    assert json.loads(command(line)[1])["system"] == system
    assert not list((home / "evaluations").glob("*/*"))


def test_a_dataset_with_embedded_audio(command, tmp_path):
    pytest.importorskip("datasets", reason="the datasets extra is not installed")
    from tests.scribe_live.hub_layout import dataset

    sound = saved(tmp_path / "a.flac", [between(demo_audio(), 0, 9)], "flac").read_bytes()
    dataset([sound], ["many years."]).save_to_disk(tmp_path / "bench")
    report = json.loads(command("evaluate bench --model base --json")[1])
    assert report["system"]["hypotheses"][0].endswith("many years.")
