import asyncio

import numpy as np
import pytest

from dictation.audio import speaker
from dictation.audio.sources import NoMicrophone
from dictation.formatting import Term
from server.app import create_app
from server.protocol.messages import Pause
from server.runner import in_background
from tests.stand_in import StandInEngines, speak, spoken, text_until
from tests.support import TOKEN
from tests.tui.screen.driving import operating


@pytest.fixture
def url():
    with in_background(create_app(StandInEngines(), TOKEN)) as url:
        yield url


async def test_fix_find_replace_copy_and_cut(url):
    async with operating(url, size=(80, 24), start={"terms": (Term("Sreelatha"),)}) as operator:
        operator.press(*"Srilata met Ravi, not ravi.", "ctrl+home", "f5")
        await operator.has("Sreelatha met Ravi, not ravi.")

        operator.press("ctrl+r")
        await operator.sees("Replace ─")
        operator.press(*"ravi", "enter")
        await operator.until(lambda: operator.app.focused is operator.app.screen.query("Input").last())
        operator.press(*"Raju", "enter")
        await operator.sees("1 of 2")
        operator.press("ctrl+g", "ctrl+r")
        await operator.has("Sreelatha met Ravi, not Raju.")

        operator.press("ctrl+c", "ctrl+end", "ctrl+v", "ctrl+f")
        await operator.sees("Find ─")
        operator.press(*"MET", "enter")
        await operator.sees("1 of 1")
        operator.press("ctrl+x")
        await operator.has("Sreelatha  Ravi, not Raju.Ravi")
        assert operator.app.clipboard == "met" and not operator.app.interrupted


async def test_reading_back_with_no_microphone_has_the_script_and_follows_the_words(url, monkeypatch):
    async def play(audio, rate, on_start):
        on_start()
        await asyncio.Future()

    monkeypatch.setattr(speaker, "play", play)
    async with operating(url, script="Zubak Zubal") as operator:
        await speak(operator.app.client, 0, 5.2)
        await operator.app.client.send(Pause())
        await operator.has(text_until(5.2))
        await operator.quit()
    async with operating(url, NoMicrophone(), start={"resume": operator.app.client.ready.id}) as operator:
        buffer, last = operator.app.buffer, text_until(5.2).split()[-1]
        await operator.sees("There is no microphone")
        await operator.has(text_until(5.2))
        await operator.sees("Against the script")
        operator.press("ctrl+t", "ctrl+t", "ctrl+t", "f9")
        await operator.until(
            lambda: buffer.text[slice(*buffer.selection)] == last != spoken()[0].text.strip()
        )
        operator.press(*"Devi")
        await operator.has(text_until(5.2).replace(last, "Devi"))
        await operator.until(lambda: not operator.app.status.playing)


def test_a_quicker_read_back_keeps_the_pitch():
    tone = np.sin(2 * np.pi * 200 * np.arange(32_000) / 16_000).astype(np.float32)
    quick = speaker.at_speed(tone, 16_000, 2)
    assert len(quick) == pytest.approx(16_000, rel=0.05)
    assert np.abs(np.fft.rfft(quick, 16_000)).argmax() == pytest.approx(200, abs=2)
