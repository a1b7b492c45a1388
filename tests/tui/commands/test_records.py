"""The commands for stored dictations, and `transcribe`, which makes them."""

import json
import signal
import subprocess
import wave
from functools import partial
from pathlib import Path

import pytest
from typer.testing import CliRunner

from models.audio import to_pcm
from models.recogniser import SAMPLE_RATE, to_samples
from scribe_live import read_script
from tests.dictation.journal.operator import Operator
from tests.stand_in import recording
from tests.support import COMMAND, RECORDING, failure, run
from tui.cli import app


@pytest.fixture
def clip(tmp_path):
    """The sentence with the sum of money."""
    with wave.open(str(path := tmp_path / "clip.wav"), "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        file.writeframes(to_pcm(recording()[to_samples(14.8) : to_samples(19.6)]))
    return path


def _do(*arguments):
    """In this process, which spares a second of imports each time."""
    result = CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def _json(*arguments):
    return [json.loads(line) for line in _do(*arguments, "--json").splitlines()]


def test_a_recording_is_formatted_in_the_given_style_and_not_stored(clip, tmp_path, home):
    (style := tmp_path / "style.toml").write_text('money = "₹{amount}"', "utf-8")
    assert "₹50,000" in _json("transcribe", clip, "--model", "base", "--style", style)[-1]["text"]
    assert not (home / "dictations").exists()


def test_a_dictation_is_stored_listed_renamed_exported_and_deleted(clip, server_url, tmp_path, home):
    older = Operator().store(created=1e9)
    ready, *_, done = _json("transcribe", clip, "--realtime", "--server", server_url, "--name", "[red]Rao")
    assert "Rs. 50,000/-" in done["text"]
    assert "[red]Rao" in _do("list")
    _do("rename", ready["id"], "State v. Rao", "--heading", "S.C. 12")
    assert [(each["id"], each["name"]) for each in _json("list")[0]] == [
        (ready["id"], "State v. Rao"),
        (older.id, ""),
    ]
    history = _json("history", ready["id"])[0]
    assert "rupees" in "".join(each["text"] for each in history if each["kind"] == "heard").lower()

    folder = Path(ready["text_file"]).parent
    assert "--yes" in failure(run("delete", ready["id"], stdin=subprocess.DEVNULL))
    _do("delete", ready["id"], "--audio", "--yes")
    assert not list(folder.glob("audio*"))
    _do("export", ready["id"], path := tmp_path / "record.txt")
    assert path.read_text("utf-8") == f"S.C. 12\n\n{done['text']}\n"

    _do("delete", ready["id"], "--yes")
    assert not folder.exists()
    assert not any(b"father" in each.read_bytes() for each in home.rglob("*") if each.is_file())
    assert "scribe-live list" in failure(run("export", ready["id"], tmp_path / "gone.txt"))


def test_after_ctrl_c_the_text_is_on_disk():
    command = [COMMAND, "transcribe", RECORDING, "--realtime", "--json", "--model", "base"]
    # A test run in the background hands down an ignored Ctrl-C.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, stdout=-1, stderr=-1, text=True, preexec_fn=heed) as process:
        received = map(json.loads, process.stdout)
        ready = next(received)
        next(event for event in received if event["type"] == "final" and "teacher" in event["text"])
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 130
    assert "teacher" in Path(ready["text_file"]).read_text("utf-8")


def test_an_old_dictation_becomes_a_paper_from_a_copied_template_and_is_locked(tmp_path, caplog):
    (operator := Operator()).say("Call on 16.06.2027.")
    wanted = operator.store().id
    _do("template", "order", own := tmp_path / "own.docx")
    _do("export", wanted, tmp_path / ".docx", "--template", own, "--field", "Case=C.C. 7/2023")
    assert "Next date: 16.06.2027" in read_script(tmp_path / "C.C. 7-2023.docx")
    assert "Not checked yet: 3 words" in caplog.text
    _do("lock", wanted, "--paper", "order", "--field", "case=C.C. 8/2023")
    _do("export", wanted, tmp_path / ".odt")
    assert "ORDER" in read_script(tmp_path / "C.C. 8-2023 order.odt")
