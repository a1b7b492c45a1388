"""One real Chromium for all these tests. Its microphone plays the demo recording from each opening."""

import shutil
import threading
import wave
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright, expect

from models.audio import to_pcm
from models.recogniser import SAMPLE_RATE
from server.app import create_app
from server.runner import in_background
from tests.server.page.driving import ELSEWHERE
from tests.stand_in import StandInEngines, recording
from tests.support import TOKEN

PATIENCE_MS = 60_000
QUIET = "gpu quic background-networking component-update sync"


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def chromium(tmp_path_factory):
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on PATH")
    speech = tmp_path_factory.mktemp("microphone") / "speech.wav"
    with wave.open(str(speech), "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        file.writeframes(to_pcm(recording()))
    flags = [f"--disable-{each}" for each in QUIET.split()] + [
        "--no-first-run",
        "--no-proxy-server",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-audio-capture={speech}%noloop",
        f"--host-resolver-rules=MAP {ELSEWHERE} 127.0.0.1",
    ]
    expect.set_options(timeout=PATIENCE_MS)
    async with async_playwright() as playwright:
        yield await playwright.chromium.launch(executable_path=program, args=flags)


@pytest_asyncio.fixture(loop_scope="session")
async def page(chromium):
    """A test fails if its page throws, breaks the content policy, or asks anything of another host."""
    context = await chromium.new_context(permissions=["microphone"], viewport={"width": 1280, "height": 800})
    context.set_default_timeout(PATIENCE_MS)
    page, faults = await context.new_page(), []
    ours = ("http://127.0.0.1:", f"http://{ELSEWHERE}:", "blob:", "file:")
    page.on("pageerror", lambda error: faults.append(error.stack))
    page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    page.on("request", lambda request: request.url.startswith(ours) or faults.append(request.url))
    yield page
    await context.close()
    assert not faults


@pytest.fixture(scope="session")
def tool(tmp_path_factory):
    """A drafting tool's own web server: its origin, and the folder that it serves."""
    folder = tmp_path_factory.mktemp("tool")
    (folder / "index.html").write_text("<!doctype html><meta charset=utf-8><textarea></textarea>")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", folder
        server.shutdown()


@pytest.fixture(scope="module")
def url(tool):
    with in_background(create_app(StandInEngines(), TOKEN, [tool[0]], [ELSEWHERE])) as address:
        yield address
