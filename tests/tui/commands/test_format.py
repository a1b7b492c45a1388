import json

import pytest
from typer.testing import CliRunner

from scribe_live import ScribeError
from tui.cli import app


@pytest.fixture
def run():
    return lambda text, *options: (
        CliRunner().invoke(app, ["format", *options], text, catch_exceptions=False).stdout
    )


def test_each_line_in_the_language_of_its_script(run):
    heard = "\ufeffP W one came.\r\n\r\nउसने डेढ़ लाख रुपये दिए।".encode()
    assert run(heard) == "PW1 came.\n\nउसने 1,50,000 रुपये दिए।\n"


def test_json_keeps_a_new_paragraph_on_its_line(run):
    lines = run("He came. New paragraph. He left.\nNo one.\n", "--json").splitlines()
    assert [json.loads(line) for line in lines] == ["He came.\n\nHe left.", "No one."]


def test_the_named_language_and_style(run, tmp_path):
    style = tmp_path / "court.toml"
    style.write_text('witness = "{letters}-{number}"')
    assert run("PW one full stop\n", "--language", "Hindi", "--style", str(style)) == "PW-1।\n"


def test_input_that_is_not_utf8(run):
    with pytest.raises(ScribeError, match="UTF-8"):
        run("P W one".encode("utf-16"))


def test_a_mode(run):
    assert run("वह डॉक्टर है।\nHe came.\n", "--mode", "Translit") == "Woh doctor hai.\nHe came.\n"
    with pytest.raises(ScribeError, match="Only speech"):
        run("वह डॉक्टर है।\n", "--mode", "translate")
    with pytest.raises(ScribeError, match="verbatim, translate"):
        run("", "--mode", "literal")
