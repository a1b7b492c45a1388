import shutil
import tempfile
import wave
from pathlib import Path

import pytest

from dictation.audio.microphone import Microphone, _sounddevice
from models.audio import read_audio, to_pcm
from scribe_live import ScribeError
from tests.support import RECORDING
from tests.tui.room import Room
from tests.tui.terminal import Terminal


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs `scribe-live` in a folder with the given files. Gives the exit code, output and notices."""
    from tui.cli import main

    def run(line, **files):
        for name, text in files.items():
            (tmp_path / name.replace("_", ".")).write_text(text, "utf-8")
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr("sys.argv", ["scribe-live", *line.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code or 0, *capsys.readouterr()

    return run


@pytest.fixture(scope="session")
def sentence(tmp_path_factory):
    """The demo's first sentence: "PW1 is a teacher at the village school." """
    path = tmp_path_factory.mktemp("audio") / "sentence.wav"
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 16_000, 0, "NONE", ""))
        file.writeframes(to_pcm(read_audio(RECORDING)[: round(16_000 * 5.1)]))
    return path


@pytest.fixture
def room(monkeypatch):
    if not all(map(shutil.which, ["pulseaudio", "paplay", "parec"])):
        pytest.skip("PulseAudio is not installed")
    with tempfile.TemporaryDirectory() as folder:  # Short enough for a socket's address.
        room = Room(Path(folder))
        monkeypatch.setenv("PULSE_SERVER", f"unix:{room.socket}")
        room.plug_in()
        try:
            try:
                sound = _sounddevice()
                sound._terminate()  # PortAudio lists the devices only when it starts.
                sound._initialize()
                room.microphone = Microphone("pulse")
            except ScribeError:
                pytest.skip("PortAudio or ALSA's PulseAudio plugin is not installed")
            yield room
        finally:
            room.unplug()


@pytest.fixture
def terminal(monkeypatch):
    if not shutil.which("tmux"):
        pytest.skip("tmux is not installed")
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    with tempfile.TemporaryDirectory() as folder:
        yield (terminal := Terminal(folder))
        terminal.tmux("kill-server")


@pytest.fixture
def no_portaudio(tmp_path, monkeypatch):
    (tmp_path / "sounddevice.py").write_text("raise OSError('PortAudio library not found')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
