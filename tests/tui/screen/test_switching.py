"""The key that switches language, on the screen."""

import pytest

from dictation.protocol.events import Gap
from server.app import create_app
from server.protocol.messages import Pause
from server.runner import in_background
from tests.stand_in import speak
from tests.support import TOKEN
from tests.tui.screen.driving import operating
from tests.two_languages import TwoEngines, before_word, mixed_text


@pytest.fixture(scope="module")
def url():
    with in_background(create_app(TwoEngines(), TOKEN)) as address:
        yield address


async def test_one_key_switches_and_the_language_is_always_shown(url):
    async with operating(url, size=(80, 24), start={"other_language": "hi"}) as operator:
        app = operator.app
        await operator.sees("English (Ctrl+E Hindi)")
        app.handle(Gap(0, 1, "other_language", "[another language 0:00–0:01]"))
        await operator.sees("Ctrl+E switches to Hindi.")
        await speak(app.client, 0, before_word(4))
        operator.press("ctrl+e")
        await operator.sees("Hindi (Ctrl+E English)")
        await speak(app.client, before_word(4), before_word(9))
        await app.client.send(Pause())
        await operator.until(lambda: app.buffer.text.replace(".", "").rstrip("।") == mixed_text(4, 9))


@pytest.mark.parametrize(("other", "message"), [(None, "No other language is set."), ("ml", "no model for")])
async def test_a_switch_that_cannot_be_made_is_explained(url, other, message):
    async with operating(url, start={"other_language": other}) as operator:
        operator.press("ctrl+e")
        await operator.sees(message)
        await operator.until(lambda: operator.screen.split()[2] == "English")
