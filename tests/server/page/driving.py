"""What a user does on the page."""

import asyncio
from pathlib import Path

import pytest
from playwright.async_api import expect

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
            await asyncio.sleep(0.02)
