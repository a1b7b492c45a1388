"""What a key and a dictated word cost the browser page in a long text: python -m benchmarks.page [WORDS]

The figures are CPU time of Chromium's main thread, with its drawing. No model is loaded.
"""

import asyncio
import os
import shutil
import sys
import tempfile
from collections.abc import Awaitable, Callable
from functools import partial

from playwright.async_api import Page, async_playwright

from dictation.protocol import events
from dictation.protocol.operations import Correct
from server.app import create_app
from server.client.client import open_dictation
from server.protocol.messages import Start
from server.runner import in_background
from tests.stand_in import StandInEngines

_TOKEN = "for-this-benchmark-only"
_PARAGRAPH = "The witness said that he did not pay Rs. 50,000/- to the accused on that day. " * 5
_DRAWN = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
_TIMES = 20


async def _milliseconds(page: Page, action: Callable[[], Awaitable[object]]) -> float:
    session = await page.context.new_cdp_session(page)
    await session.send("Performance.enable")

    async def used() -> float:
        metrics = (await session.send("Performance.getMetrics"))["metrics"]
        return float(next(each["value"] for each in metrics if each["name"] == "ThreadTime"))

    before = await used()
    for _ in range(_TIMES):
        await action()
        await page.evaluate(_DRAWN)
    return 1000 * (await used() - before) / _TIMES


async def _measure(url: str, words: int) -> None:
    async with async_playwright() as playwright, open_dictation(url, Start()) as client:
        revision = length = 0

        async def add(text: str) -> None:
            nonlocal revision, length
            await client.send(Correct(revision=revision, start=length, end=length, text=text))
            while not isinstance(event := await client.receive(), events.Edit):
                pass
            revision, length = event.revision, length + len(text)

        for _ in range(words // len(_PARAGRAPH.split()) // 5):
            await add(f"{_PARAGRAPH.strip()}\n\n" * 5)
        browser = await playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-gpu"]
        )
        page = await browser.new_page(viewport={"width": 1024, "height": 600})
        await page.goto(f"{url.replace('ws:', 'http:')}/?token={_TOKEN}&dictation={client.ready.id}")
        await page.locator("#marks .negation").first.wait_for(timeout=120_000)
        print(f"{words:,} words in Chromium {browser.version}")
        print(f"A new word: {await _milliseconds(page, lambda: add(' word')):.0f} ms")
        await page.evaluate("text.setSelectionRange(text.textLength / 2, text.textLength / 2)")
        for name, key in (("The next mark", "F2"), ("A letter", "x"), ("A line break", "Enter")):
            print(f"{name}: {await _milliseconds(page, partial(page.keyboard.press, key)):.0f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(SCRIBE_LIVE_HOME=home, SCRIBE_LIVE_TOKEN=_TOKEN)
        with in_background(create_app(StandInEngines(), _TOKEN)) as address:
            asyncio.run(_measure(address, int(sys.argv[1]) if sys.argv[1:] else 30_000))
