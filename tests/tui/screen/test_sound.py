"""Through sounddevice, on a private PulseAudio whose loudspeaker is wired to its microphone."""

import asyncio
import os
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

from dictation.audio import speaker
from dictation.audio.microphone import Microphone, _sounddevice
from models.audio import from_pcm
from scribe_live import ScribeError
from tests.tui.screen.driving import operating


class Room:
    def __init__(self, folder):
        self.socket = folder / "native"
        self._environment = os.environ | dict.fromkeys(
            ["HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"], str(folder)
        )

    def plug_in(self):
        self.socket.unlink(missing_ok=True)
        options = ["-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no", "--disable-shm"]
        modules = ["-L", "module-null-sink sink_name=room norewinds=1"]
        modules += ["-L", f"module-native-protocol-unix socket={self.socket} auth-anonymous=1"]
        command = ["pulseaudio", *options, *modules]
        self._daemon = subprocess.Popen(command, env=self._environment, stderr=subprocess.DEVNULL)
        while not self.socket.exists():
            assert self._daemon.poll() is None, "PulseAudio did not start"
            time.sleep(0.05)

    def freeze(self):
        self._daemon.send_signal(signal.SIGSTOP)

    def unplug(self):
        self._daemon.kill()
        self._daemon.wait()

    @contextmanager
    def listening(self):
        """Afterwards, the list holds what the loudspeaker played."""
        heard = []
        command = ["parec", "--device=room.monitor", "--rate=16000", "--channels=1", "--latency-msec=100"]
        with tempfile.TemporaryFile() as file, subprocess.Popen(command, stdout=file) as recorder:
            try:
                yield heard
            finally:
                recorder.terminate()
                recorder.wait()
            file.seek(0)
            heard.append(from_pcm(file.read()))

    async def play(self, path):
        await asyncio.to_thread(subprocess.run, ["paplay", "--device=room", path], check=True)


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


async def test_words_reach_the_screen_are_played_back_once_and_go_on_after_an_unplug(
    server_url, room, sentence, monkeypatch
):
    monkeypatch.setattr("dictation.audio.level._DEAD_SECONDS", 1)
    monkeypatch.setattr("server.client.audio_feed._RETRY_SECONDS", 0.2)
    async with operating(server_url, room.microphone) as operator:
        app = operator.app
        await operator.sees("The microphone gives no sound")
        await room.play(sentence)
        await operator.sees("teacher at the")
        await operator.until(lambda: "school" in app.buffer.text.lower() and not app.state.lag)

        with room.listening() as heard:
            operator.press("f4")
            await operator.sees("▶ PLAYING")
            await operator.sees("● RECORDING")
        assert np.count_nonzero(np.abs(heard[0]) > 0.05) > 8000

        await operator.until(lambda: app.feed.level.fault == "dead")  # So the microphone is open again.
        room.unplug()
        await operator.sees("has stopped. Plug it in again")
        room.plug_in()
        await operator.sees("● RECORDING")
        await room.play(sentence)
        await operator.quit()
    assert app.buffer.text.count("teacher") == 2  # The playback would have made it three.


async def test_an_unknown_device_is_named(room):
    with pytest.raises(ScribeError, match=r"No single microphone matches 'lapel'.*--device"):
        Microphone("lapel")


async def test_a_loudspeaker_that_hangs_is_given_up(room, monkeypatch):
    monkeypatch.setattr(speaker, "_OPENING_SECONDS", 1)
    room.freeze()
    with pytest.raises(ScribeError, match="does not answer"):
        await speaker.play(np.zeros(1600, np.float32), 16_000)
