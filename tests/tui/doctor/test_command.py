"""The whole checkup, with real models, a real sound server and a real terminal."""

import json
import shutil
from types import SimpleNamespace

import psutil
import pytest

from models.store.cache import cache_folder, prepare
from models.store.checksums import is_intact, write_checksums
from tests.support import run
from tui.doctor import checkup, sound
from tui.doctor.findings import Finding

NAMES = {"settings", "microphone", "level", "playback", "fonts", "libreoffice", "disk", "cache"}
NAMES |= {"model", "memory", "speed", "accuracy", "lag"}
SENTENCE = "PW1 is a teacher at the village school."


def findings_in(code, output):
    """The findings by name, from a report that keeps what the manual promises."""
    report = json.loads(output)
    found = {each["name"]: SimpleNamespace(**each) for each in report["findings"]}
    assert set(found) == NAMES and len(report["findings"]) == len(NAMES)
    assert all(each.remedy for each in found.values() if each.status in ("warning", "failed"))
    failed = any(each.status == "failed" for each in found.values())
    assert (code, report["ok"]) == (int(failed), not failed)
    return found


@pytest.fixture
def doctor(command, monkeypatch):
    """In this process, on a computer with no sound devices."""
    monkeypatch.setattr(sound, "input_devices", list)
    monkeypatch.setattr(sound, "check_playback", lambda: Finding("playback", "skipped", ""))
    return lambda options="", **files: findings_in(*command(f"doctor --json {options}", **files)[:2])


@pytest.fixture
def own_tiny(monkeypatch, tmp_path, request):
    """The folder of the only model on a machine whose hub is a mock."""
    folder = prepare("tiny").folder
    request.getfixturevalue("hub")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return shutil.copytree(folder, cache_folder() / folder.name)


def test_with_no_terminal_and_no_sound_library_it_checks_the_rest(no_portaudio):
    prepare("tiny")
    result = run("doctor", "--model", "tiny", "--json", input="")
    found = findings_in(result.returncode, result.stdout)
    assert (found["microphone"].status, found["playback"].status) == ("warning", "warning")
    assert "libportaudio2" in found["microphone"].remedy and "--input" in found["accuracy"].remedy
    assert found["model"].status == "ok" and found["speed"].values["real_time_factor"] > 0
    assert {found[name].status for name in ("level", "accuracy", "lag")} == {"skipped"}
    assert result.stderr == ""


@pytest.mark.parametrize("language", ["en", "hi", "ml"])
def test_a_missing_model_is_never_downloaded_unasked(doctor, own_tiny, hub, home, language):
    home.mkdir()
    (home / "settings.toml").write_text(f'language = "{language}"\ndevice = "USB"')
    found = doctor()
    assert (
        found["model"].status == "failed"
        and f"scribe-live models --language {language}" in found["model"].remedy
    )
    assert found["microphone"].status == "failed"  # The settings name one.
    assert found["speed"].status == "skipped"
    assert hub.paths == []


@pytest.mark.parametrize(("answer", "asked"), [("", False), ("no", False), ("Y", True)])
def test_a_download_needs_a_yes(command, doctor, own_tiny, hub, monkeypatch, answer, asked):
    monkeypatch.setattr("tui.commands.dictate.has_terminal", lambda: True)
    monkeypatch.setattr("builtins.input", lambda _: answer)
    code, output, _ = command("doctor --language ml")
    assert code == 1 and bool(hub.paths) == asked == ("download failed" in " ".join(output.split()))


@pytest.mark.parametrize("damage", ["cut short", "no tokenizer", "blank inside", "one byte"])
def test_a_damaged_model_is_named_with_its_folder(doctor, own_tiny, damage):
    """Only the last has checksums. The others are as an earlier release left them."""
    (own_tiny / "checksums.json").unlink(missing_ok=True)
    if damage == "one byte":
        write_checksums(own_tiny)
        assert is_intact(own_tiny)
    with (own_tiny / "model.bin").open("rb+") as weights:
        if damage == "cut short":
            weights.truncate(20_000_000)
        elif damage == "no tokenizer":
            (own_tiny / "tokenizer.json").write_text("{")
        else:  # Within the table of tokens, so that the file keeps its structure.
            weights.seek(10_000)
            weights.write(bytes(19_000_000) if damage == "blank inside" else b"\x80")
    model = doctor("--model tiny")["model"]
    assert model.status == "failed" and "tiny is damaged" in model.message and str(own_tiny) in model.remedy


def test_a_missing_draft_model_is_a_warning_and_a_folder_gets_checksums(doctor, own_tiny, tmp_path):
    folder = shutil.move(own_tiny, tmp_path / "mine")
    model = doctor(f"--model {folder}")["model"]
    assert model.status == "warning" and "pack-models models.zip --model base" in model.remedy
    assert is_intact(prepare(str(folder)).folder)


def test_broken_settings_and_little_memory_stop_no_other_check(doctor, home, monkeypatch):
    prepare("tiny")
    home.mkdir()
    (home / "settings.toml").write_text("language = ")
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=1e8, total=2e9))
    found = doctor("--model tiny")
    assert found["settings"].status == "failed" and "settings.toml" in found["settings"].message
    assert (found["memory"].status, found["model"].status, found["disk"].values["hours"] > 0) == (
        "failed",
        "skipped",
        True,
    )


def test_a_recording_is_scored_against_its_script(doctor, sentence, quick_engines, monkeypatch):
    monkeypatch.setattr(checkup.Engine, "load", lambda *_: quick_engines.get(None))
    found = doctor(
        f"--model base --input {sentence} --script s.txt", s_txt=SENTENCE.replace("is a", "is not a")
    )
    accuracy = found["accuracy"].values
    assert "teacher" in accuracy["text"] and "negation" in [
        each["kind"] for each in accuracy["score"]["critical"]
    ]
    assert accuracy["score"]["correction_seconds"] > 0 and found["lag"].values["last_word_seconds"] > 0
    assert (found["microphone"].status, found["level"].status) == ("skipped", "ok")


def test_a_mistyped_option_gives_one_message(command):
    code, output, message = command("doctor --json --input absent.wav")
    assert (code, output) == (1, "") and "absent.wav" in message


async def test_a_passage_is_read_aloud_at_a_terminal_and_is_not_stored(
    room, terminal, sentence, tmp_path, home
):
    prepare("tiny")
    (script := tmp_path / "script.txt").write_text(SENTENCE)
    terminal.start("doctor", "--model", "tiny", "--device", "pulse", "--script", script)
    screen = terminal.sees("Read it now?")
    assert SENTENCE in screen and "gives no sound" in screen
    terminal.tmux("send-keys", "Enter")
    terminal.sees("Read now.")
    await room.play(sentence)
    terminal.tmux("send-keys", "Enter")
    terminal.sees("Exit")
    screen = terminal.tmux("capture-pane", "-p", "-J", "-S", "-")
    for expected in ("clear voice", "after it was spoken", "Written: ", "lexical", "against typing"):
        assert expected in screen
    assert "level" not in screen.rpartition("Punctuation is")[2]  # The reading outweighs the first silence.
    assert not (home / "dictations").exists()
