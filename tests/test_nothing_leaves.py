"""In a network namespace that has only loopback, strace lists every address that a command tries."""

import re
import shutil
import subprocess
import sys

import pytest

from benchmarks.conditions import saved
from models.store.cache import prepare
from tests.dictation.speaking import between, demo_audio
from tests.models.conformer.clip import CLIP, SPOKEN, TOY, needs_extra
from tests.support import COMMAND

ISOLATED = ["unshare", "--map-root-user", "--net"]
TRACED = ["strace", "-f", "-qq", "--seccomp-bpf", "-e", "trace=connect,sendto,sendmsg,sendmmsg", "-o"]
ADDRESS = re.compile(r'port=htons\((\d+)\)[^}]*?"([0-9a-f.:]+)"')
COMMANDS = """
    scribe-live dictate --input clip.wav --model tiny > said.txt
    scribe-live export "$(ls "$SCRIBE_LIVE_HOME/dictations")" record.docx
    scribe-live score said.txt record.docx
"""


@pytest.fixture
def addresses_tried(tmp_path):
    if not all(map(shutil.which, ("unshare", "strace", "ip"))):
        pytest.skip("unshare, strace or ip is not installed")
    if subprocess.run([*ISOLATED, *TRACED, tmp_path / "trace", "true"], check=False).returncode:
        pytest.skip("this account may not make a network namespace, or trace in it")

    def run(script):
        # A user's shell has none of the variables that importing our package has set in this process.
        clean = "unset ORT_DISABLE_TELEMETRY HF_HUB_DISABLE_TELEMETRY CI"
        start = f'ip link set lo up; {clean}; PATH="{COMMAND.rpartition("/")[0]}:$PATH"\n'
        command = [*ISOLATED, *TRACED, "trace", "sh", "-ec", start + script]
        subprocess.run(command, cwd=tmp_path, check=True, stdin=subprocess.DEVNULL)
        return {(host, int(port)) for port, host in ADDRESS.findall((tmp_path / "trace").read_text())}

    return run


def test_dictating_serving_exporting_and_scoring_try_only_their_own_server(addresses_tried, tmp_path):
    """`dictate` starts the same server as `serve`, on a port of its own."""
    prepare("tiny")
    saved(tmp_path / "clip.wav", [between(demo_audio(), 0, 5)])
    ((host, port),) = addresses_tried(COMMANDS)
    assert host == "127.0.0.1"
    assert port != 53  # A resolver on loopback would pass a look-up on.
    assert "teacher" in (tmp_path / "said.txt").read_text()


def test_onnxruntime_stores_no_device_id(addresses_tried, tmp_path):
    (tmp_path / "user").mkdir()
    program = "from dictation.recognition.vad import VoiceDetector; VoiceDetector()"
    assert not addresses_tried(f'HOME=$PWD/user XDG_CACHE_HOME=$PWD/user {sys.executable} -c "{program}"')
    assert not [path for path in (tmp_path / "user").rglob("*") if path.is_file()]


@needs_extra
def test_a_conformer_tries_no_address(addresses_tried, tmp_path):
    command = f"scribe-live transcribe {CLIP} --language ml --model {TOY}"
    assert not addresses_tried(f"XDG_CACHE_HOME=$PWD/cache {command} > said.txt")
    assert SPOKEN[1].text in (tmp_path / "said.txt").read_text("utf-8")
