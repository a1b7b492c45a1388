import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from server.app import create_app
from server.runner import in_background
from tests.stand_in import StandInEngines
from tests.support import TOKEN


@pytest.fixture(scope="module")
def engines():
    return StandInEngines()


@pytest.fixture(scope="module")
def url(engines):
    """A real server, with a recogniser that answers at once."""
    with in_background(create_app(engines, TOKEN, ["https://drafts.example"])) as address:
        yield address


@pytest.fixture(scope="session")
def killable_server():
    """Starts a server in a process of its own, gives its address and pid, and kills it after the block."""
    command, root = [sys.executable, "-m", "tests.server.killable_server"], Path(__file__).parents[2]
    with subprocess.Popen(command, stdin=-1, stdout=-1, text=True, bufsize=1, cwd=root) as parent:

        @contextmanager
        def serving():
            parent.stdin.write(os.environ["SCRIBE_LIVE_HOME"] + "\n")
            child, url = parent.stdout.readline().split()
            try:
                yield url, int(child)
            finally:
                with suppress(ProcessLookupError):
                    os.kill(int(child), signal.SIGKILL)

        yield serving
