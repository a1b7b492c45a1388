import json

import pytest
import typer
from typer.testing import CliRunner

from scribe_live import ScribeError
from tests.scribe_live.meaning.chat_server import chat_server, verdict
from tui.commands.calibrate import calibrate

app = typer.Typer()
app.command()(calibrate)


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def test_the_rules_give_their_recorded_scores_and_no_wrong_verdict():
    result = run("--json")
    found = json.loads(result.stdout)
    assert (result.exit_code, found["rows"], found["drifted"], found["changed_rows"]) == (0, 50, [], [])
    assert found["intent"]["wrong_pass"] == found["intent"]["wrong_fail"] == 0
    assert "built-in rules" in run().stdout


def test_a_model_that_changes_behind_its_name_drifts(tmp_path):
    saved = tmp_path / "series.json"
    with chat_server() as server:
        first = run("--judge", server.url, "--save", saved)
        assert first.exit_code == 0 and "25 wrong pass" in first.stdout
        server.answer = lambda question: verdict(question, intent=int("3.5 cm" not in question["reference"]))
        second = run("--judge", server.url, "--baseline", saved, "--json")
    found = json.loads(second.stdout)
    assert (found["drifted"], found["figures"]["intent"]["drift"], found["changed_rows"]) == (
        ["intent"],
        -2,
        ["en-8"],
    )
    assert "new series" in str(second.exception)


def test_unjudged_rows_are_no_baseline(tmp_path):
    with chat_server(lambda question: (401, {})) as server:
        result = run("--judge", server.url, "--save", tmp_path / "series.json")
    assert "50 of 50 rows are unjudged" in str(result.exception)
    assert not (tmp_path / "series.json").exists()


@pytest.mark.parametrize("option", ["--baseline", "--save"])
def test_another_file_is_refused_and_left_alone(tmp_path, option):
    notes = tmp_path / "notes.txt"
    notes.write_text("my notes")
    result = run(option, notes)
    assert isinstance(result.exception, ScribeError) and "calibration" in str(result.exception)
    assert notes.read_text() == "my notes"
