"""The key that switches language, on the page."""

import re

import pytest
import regex
from playwright.async_api import expect

from server.app import create_app
from server.runner import in_background
from tests.server.page.driving import in_browser, press, shows, sign_in, stored_text
from tests.support import TOKEN
from tests.two_languages import TwoEngines

pytestmark = in_browser


@pytest.fixture(scope="module")
def url():
    with in_background(create_app(TwoEngines(), TOKEN)) as address:
        yield address


async def _start(page, url, other):
    await sign_in(page, url)
    await page.get_by_label("Ctrl+E switches to").select_option(other)
    await press(page, "Start")
    await shows(page, "Not recording")


async def test_one_key_switches_and_the_language_outlasts_a_reload(page, url):
    await _start(page, url, "hi")
    speaking, text = page.locator("#speaking"), page.locator("#text")
    await expect(speaking).to_have_text("English")
    await page.keyboard.press("F8")
    await expect(text).to_have_value(re.compile("Zu"))
    await page.keyboard.press("Control+e")
    await expect(speaking).to_have_text("Hindi")
    await expect(text).to_have_value(re.compile("जु"))
    await press(page, "Finish")
    await shows(page, "Finished")
    assert regex.fullmatch(r"[\p{Latin} .]+[\p{Devanagari} ।]+", stored_text())
    await page.reload()
    await press(page, "Resume")
    await expect(speaking).to_have_text("Hindi")
    await press(page, "Switch to English")
    await expect(speaking).to_have_text("English")


async def test_a_language_with_no_model_is_refused(page, url):
    await _start(page, url, "ml")
    await page.keyboard.press("Control+e")
    await expect(page.locator("#notice")).to_contain_text("no model for 'ml'")
    await expect(page.locator("#speaking")).to_have_text("English")
