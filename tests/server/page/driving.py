"""What a user does on the page."""

import asyncio
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from playwright.async_api import expect

from dictation.journal.store import Store
from dictation.protocol import events
from dictation.protocol.operations import Correct
from server.client.client import open_dictation
from server.protocol.messages import Start
from tests.stand_in import Copy
from tests.support import TOKEN

ELSEWHERE = "court.test"
"""A name for the test's own server, which the browser takes for another machine."""

in_browser = pytest.mark.asyncio(loop_scope="session")


def web(url):
    return url.replace("ws://", "http://")


async def sign_in(page, url, token=TOKEN):
    await page.goto(web(url))
    await page.get_by_label("Token").fill(token)
    await page.keyboard.press("Enter")
    await expect(page.locator("#name")).to_be_focused()


async def press(page, name):
    await page.get_by_role("button", name=name).click()


async def shows(page, state):
    await expect(page.locator("#state")).to_have_text(state)


async def downloaded(page, button):
    async with page.expect_download() as arriving:
        await press(page, button)
    download = await arriving.value
    return download.suggested_filename, Path(await download.path())


async def eventually(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.005)


def stored_text():
    (summary,) = Store().summaries()
    return (Store().folder(summary.id).path / "text.txt").read_text("utf-8").removesuffix("\n")


@asynccontextmanager
async def following(page, url, text="", **fields):
    """Another client dictates, from a document that begins with `text`."""
    async with open_dictation(url, Start(**fields)) as client:
        await client.send(Correct(revision=0, start=0, end=0, text=text))
        await (copy := Copy()).until(client, events.Edit)
        await sign_in(page, url)
        await press(page, "Follow")
        await expect(page.locator("#text")).not_to_have_value("")
        yield client, copy


async def select(page, words):
    await page.locator("#text").evaluate(
        """(field, words) => {
          const start = field.value.indexOf(words);
          field.setSelectionRange(start, start + words.length);
        }""",
        words,
    )
