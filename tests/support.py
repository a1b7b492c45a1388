"""Helpers for tests in every package."""

import subprocess
import sys
from pathlib import Path

import pytest

TOKEN = "a-token-for-tests"
COMMAND = str(Path(sys.executable).with_name("scribe-live"))
SPEECH = Path(__file__).resolve().parents[2] / "shared" / "speech"
# A synthetic reading, whose sentence times many tests rely on. benchmarks/synthesis.py made it.
RECORDING = Path(__file__).with_name("deposition.opus")
SCRIPT = RECORDING.with_suffix(".txt")

needs_recordings = pytest.mark.skipif(not SPEECH.is_dir(), reason="the recordings in ../shared are absent")


def run(*arguments, **options):
    """The installed command, as a user runs it."""
    command = [COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False, **options)


def failure(result):
    """The one message of a command that failed cleanly."""
    assert result.returncode != 0
    assert "Traceback" not in result.stderr
    return result.stderr
