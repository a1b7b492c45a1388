import asyncio
import os
import signal
import stat
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from playwright.async_api import expect

from scribe_live import ScribeError
from server.page.launch import open_page
from tests.server.page.driving import eventually, in_browser
from tests.support import COMMAND, TOKEN


@asynccontextmanager
async def _command(folder, *arguments, **settings):
    """The command, and the address that it gives the user's browser."""
    (opened := folder / "opened").touch()
    (launcher := folder / "launcher").write_text(f'#!/bin/sh\necho "$@" >> "{opened}"\n')
    launcher.chmod(0o700)
    caches = {"XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME") or str(Path.home() / ".cache")}
    environment = os.environ | caches | {"HOME": str(folder), "BROWSER": str(launcher)} | settings
    process = await asyncio.create_subprocess_exec(
        COMMAND, "browser", *arguments, env=environment, stdin=-1, stderr=-1
    )
    try:
        await eventually(lambda: opened.read_text() or process.returncode is not None)
        assert process.returncode is None, await process.stderr.read()
        yield process, opened
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()


@in_browser
async def test_it_signs_in_to_a_named_server_and_shows_no_secret(page, url, tmp_path):
    async with _command(tmp_path, "--server", url, "--language", "Malayalam") as (process, opened):
        address = opened.read_text().strip()
        file = Path(unquote(urlsplit(address).path))
        assert file.parent == tmp_path and not file.name.startswith(".")
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
        assert "ticket" not in address and TOKEN not in file.read_text()
        visited = []
        page.on("request", lambda request: visited.append(request.url + request.headers.get("referer", "")))
        await page.goto(address)
        await expect(page.locator("#language")).to_have_value("ml")
        printed = (await process.stderr.read()).decode()
        assert await process.wait() == 0 and not file.exists()
    assert "?ticket=" in printed and TOKEN not in printed + "".join(visited)
    assert page.url.endswith("/?language=ml") and not await page.context.cookies()


@in_browser
async def test_it_runs_a_server_of_its_own_until_interrupted(page, tmp_path):
    async with _command(tmp_path, "--model", "tiny", SCRIBE_LIVE_TOKEN="") as (process, opened):
        await page.goto(opened.read_text().strip())
        await expect(page.get_by_text("None yet.")).to_be_visible()
        process.stdin.write(b"\n")
        await eventually(lambda: len(opened.read_text().split()) == 2)
        process.send_signal(signal.SIGINT)
        assert await process.wait() == 0
    assert not list(tmp_path.glob("*.html"))


def test_a_wrong_token_is_explained(url):
    with pytest.raises(ScribeError, match="SCRIBE_LIVE_TOKEN"):
        open_page(url, "wrong")
