"""The installed command in a real terminal, which is a private tmux."""

import shlex
import subprocess
import time
from pathlib import Path

import regex

from tests.support import COMMAND


class Terminal:
    def __init__(self, folder):
        self._tmux = ["tmux", "-u", "-f", "/dev/null", "-S", f"{folder}/tmux"]

    def tmux(self, *arguments):
        return subprocess.run([*self._tmux, *arguments], capture_output=True, encoding="utf-8").stdout

    def start(self, *arguments):
        command = shlex.join([COMMAND, *map(str, arguments)])
        self.tmux("new", "-d", "-x", "80", "-y", "24", f"{command}; echo Exit $?; sleep 600")

    def sees(self, text):
        deadline = time.monotonic() + 120
        while text not in (screen := self.tmux("capture-pane", "-p", "-J")):
            assert time.monotonic() < deadline, screen
            time.sleep(0.1)
        return screen

    def kept_text(self):
        return Path(regex.search(r"The text is in (\S+)", self.sees("Exit"))[1]).read_text("utf-8")
