"""A private PulseAudio whose loudspeaker is wired to its microphone."""

import asyncio
import os
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager

from models.audio import from_pcm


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
