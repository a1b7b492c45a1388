"""Through sounddevice, on a private PulseAudio whose loudspeaker is wired to its microphone."""

import numpy as np
import pytest

from dictation.audio import speaker
from dictation.audio.microphone import Microphone
from scribe_live import ScribeError
from tests.tui.screen.driving import operating


async def test_words_reach_the_screen_are_played_back_once_and_go_on_after_an_unplug(
    server_url, room, sentence, monkeypatch
):
    monkeypatch.setattr("dictation.audio.level._DEAD_SECONDS", 1)
    monkeypatch.setattr("server.client.audio_feed._RETRY_SECONDS", 0.2)
    async with operating(server_url, room.microphone) as operator:
        app = operator.app
        await operator.sees("The microphone gives no sound")
        await room.play(sentence)
        await operator.sees("teacher at the")
        await operator.until(lambda: "school" in app.buffer.text.lower() and not app.state.lag)

        with room.listening() as heard:
            operator.press("f4")
            await operator.sees("▶ PLAYING")
            await operator.sees("● RECORDING")
        assert np.count_nonzero(np.abs(heard[0]) > 0.05) > 8000

        await operator.until(lambda: app.feed.level.fault == "dead")  # So the microphone is open again.
        room.unplug()
        await operator.sees("has stopped. Plug it in again")
        room.plug_in()
        await operator.sees("● RECORDING")
        await room.play(sentence)
        await operator.quit()
    assert app.buffer.text.count("teacher") == 2  # The playback would have made it three.


async def test_an_unknown_device_is_named(room):
    with pytest.raises(ScribeError, match=r"No single microphone matches 'lapel'.*--device"):
        Microphone("lapel")


async def test_a_loudspeaker_that_hangs_is_given_up(room, monkeypatch):
    monkeypatch.setattr(speaker, "_OPENING_SECONDS", 1)
    room.freeze()
    with pytest.raises(ScribeError, match="does not answer"):
        await speaker.play(np.zeros(1600, np.float32), 16_000)
