import shlex
import subprocess
import sys
from importlib.metadata import version

import pytest
from typer.main import get_command

from tui.cli import app

COMMANDS = get_command(app).commands


def test_the_version_is_printed(command):
    assert command("--version")[:2] == (0, f"scribe-live {version('scribe-live')}\n")


def test_the_help_begins_with_dictating(command):
    output = command("--help")[1]
    assert output.index("─ Dictate ─") < output.index("transcribe") < output.index("─ Train a model ─")


@pytest.mark.parametrize("name", ["", *COMMANDS, "token issue"])
def test_no_flag_shows_a_type(command, name):
    output = command(f"{name} --help")[1]
    assert "--help" in output and "<bool>" not in output


@pytest.mark.parametrize("name", [name for name, each in COMMANDS.items() if each.epilog])
def test_an_example_is_a_valid_command_line(name):
    _, _, named, *arguments = shlex.split(COMMANDS[name].epilog)
    assert named == name
    assert any(COMMANDS[name].make_context(name, arguments).params.values())


def test_the_command_line_starts_without_the_audio_and_server_code():
    code = "import sys, tui.cli; print(*{'av', 'textual', 'websockets', 'ctranslate2'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []
