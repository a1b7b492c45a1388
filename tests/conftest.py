"""Real models, loaded once, and a home folder of its own for each test."""

import os
import signal
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from tests.support import TOKEN

# Tests run side by side, and a model's idle threads would spin on the other one's core.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
# A background job ignores Ctrl-C, and the commands that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    folder = tmp_path / "home"
    monkeypatch.setenv("SCRIBE_LIVE_HOME", str(folder))
    monkeypatch.setenv("SCRIBE_LIVE_TOKEN", TOKEN)
    return folder


@pytest.fixture(scope="session")
def quick_engines():
    """Whisper base alone: for tests of everything but accuracy."""
    from dictation.engines.by_language import Engines

    return Engines("en", "base")


@pytest.fixture(scope="session")
def server_url(quick_engines):
    """A real server in this process. It stores into the home folder of the test at hand."""
    from server.app import create_app
    from server.runner import in_background

    with in_background(create_app(quick_engines, TOKEN)) as url:
        yield url


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """A mock of the model hub on loopback, which refuses every request. Nothing is in the hub's cache."""
    import huggingface_hub
    from huggingface_hub import constants

    state = SimpleNamespace(status=404, code="", paths=[])

    class Refusing(BaseHTTPRequestHandler):
        def do_GET(self):
            state.paths.append(self.path)
            self.send_response(state.status)
            self.send_header("X-Error-Code", state.code)
            self.send_header("Content-Length", "0")
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Refusing) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        client = huggingface_hub.HfApi(f"http://127.0.0.1:{server.server_port}", token=False)
        monkeypatch.setattr(huggingface_hub, "model_info", client.model_info)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        yield state
        server.shutdown()
