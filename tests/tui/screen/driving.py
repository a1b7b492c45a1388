"""The real screen on a real server, driven as its operator would."""

import asyncio
from contextlib import asynccontextmanager

from textual import events

from dictation.audio.sources import Playback
from server.client.client import open_dictation
from server.protocol.messages import Start
from tests.support import RECORDING
from tui.screen.app import DictationApp, Setup


class Operator:
    def __init__(self, app):
        self.app = app

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    def press(self, *keys):
        """All at once, as a fast typist's keys can arrive."""
        for key in keys:
            self.app.post_message(events.Key(key, key if len(key) == 1 else None))

    async def until(self, holds, seconds=60):
        try:
            async with asyncio.timeout(seconds):
                while not holds():
                    await asyncio.sleep(0.03)
        except TimeoutError:
            raise AssertionError(f"It did not happen. The screen:\n{self.screen}") from None

    async def sees(self, text):
        await self.until(lambda: text in self.screen)

    async def has(self, text):
        """The server has stored exactly this."""
        await self.until(lambda: self.app.buffer.text == self.app.buffer.replica.confirmed == text, 30)

    async def quit(self):
        self.press("ctrl+q")
        await self.until(lambda: self.app.return_code is not None)


@asynccontextmanager
async def operating(url, source=None, size=(120, 40), start=None, **setup):
    """With no source, it opens paused."""
    setup = Setup(**{"source": source or Playback(RECORDING), "paused": not source} | setup)
    start = Start(sample_rate=setup.source.sample_rate, script=setup.script, **start or {})
    async with open_dictation(url, start) as client:
        app = DictationApp(client, setup)
        async with app.run_test(size=size):
            yield Operator(app)
