import asyncio

import numpy as np
import pytest
from textual import events
from textual._xterm_parser import XTermParser

from dictation.audio import speaker
from dictation.audio.sources import NoMicrophone
from dictation.formatting import Term
from server.app import create_app
from server.protocol.messages import Pause
from server.runner import in_background
from tests.heard_twice import heard_twice
from tests.stand_in import StandInEngines, speak, spoken, text_until
from tests.support import TOKEN
from tests.tui.screen.driving import operating
from tui.screen.actions import Actions
from tui.screen.keys import pass_alt_digits


@pytest.fixture
def url():
    with in_background(create_app(StandInEngines(), TOKEN)) as url:
        yield url


async def test_fix_find_replace_copy_and_cut(url):
    async with operating(url, size=(80, 24), start={"terms": (Term("Sreelatha"),)}) as operator:
        operator.press(*"Srilata met Ravi, not ravi.", "ctrl+home", "f5")
        await operator.has("Sreelatha met Ravi, not ravi.")

        operator.press("ctrl+r", *"rax", "backspace", *"vi", "enter", *"Raju", "enter", "ctrl+g", "ctrl+r")
        await operator.has("Sreelatha met Ravi, not Raju.")

        await operator.sees("That was the last place. You replaced 1.")

        operator.press("ctrl+g", "ctrl+c", "ctrl+end", "ctrl+v", "ctrl+f", *"MET", "enter", "ctrl+x")
        await operator.has("Sreelatha  Ravi, not Raju.Ravi")
        assert operator.app.clipboard == "met" and not operator.app.interrupted

        operator.press("ctrl+f")
        await operator.until(lambda: getattr(operator.app.focused, "selected_text", "") == "MET")
        operator.press("ctrl+c")
        await operator.until(lambda: operator.app.clipboard == "MET")
        assert not operator.app.interrupted


async def test_replacing_goes_round_once_and_each_place_is_one_step_of_undo(url):
    async with operating(url) as operator:
        operator.press(*"Ram, Ram")
        await operator.has("Ram, Ram")
        operator.press("ctrl+r", *"Ram", "tab", *"Raman", "enter", *["ctrl+r"] * 3)
        await operator.sees("Replace ─")
        operator.press("escape", "ctrl+z")
        await operator.has("Raman, Ram")


async def test_each_alternative_is_one_key_and_stays_in_view_while_the_words_are_played(url, monkeypatch):
    played = []

    async def play(_):
        played.append(operator.app.buffer.selection)
        with operator.app._actions._off_the_record():
            await asyncio.Future()

    monkeypatch.setattr(Actions, "_play", play)
    async with operating(
        url, NoMicrophone(), size=(80, 24), start={"resume": heard_twice().id}, paused=True
    ) as operator:
        buffer, said = operator.app.buffer, "He took the liver rode to town that day."
        await operator.sees("Tab checks the text, and F9 reads it back.")
        await operator.has(said)
        operator.press("f8")
        await operator.sees("There is no microphone")
        operator.press("tab")
        await operator.sees("A doubtful phrase")
        operator.press("f4")
        await operator.sees("PLAYING")
        await operator.sees("Alt+1 liver → river  Alt+2 liver → silver  Alt+3 the liver → a silver")
        assert buffer.text[slice(*buffer.selection)] == "liver rode"

        operator.press("alt+3")
        await operator.has(said.replace("the liver", "a silver"))
        operator.press("alt+1")
        await operator.has(said.replace("liver", "river"))
        operator.press("alt+4")
        await operator.sees("There is no alternative 4")
        operator.press("f5", "f5", "f5")
        await operator.has(said)
        operator.press("alt+2", "ctrl+z")
        await operator.until(lambda: "Alt+1" not in operator.screen)
        await operator.has(said)

        operator.press("tab", "f4")  # The next stop is played at once, though the last is still playing.
        await operator.until(lambda: len(played) == 2)


def test_alt_and_a_digit_reach_the_screen_as_that_key():
    pass_alt_digits()
    parser = XTermParser()
    assert [key.key for key in [*parser.feed("\x1b3"), *parser.feed("")]] == ["alt+3"]


async def test_a_sum_that_is_typed_while_the_alternatives_are_fetched_is_one_step_of_undo(url):
    async with operating(url) as operator:
        operator.app.post_message(events.Paste("He paid 50,000 today."))
        await operator.has("He paid 50,000 today.")
        operator.press("tab")
        await operator.sees("A number. Type to replace it")
        operator.press(*"60")
        await operator.sees("Off the record")  # The hint goes with the selection.
        operator.press("f4")
        await operator.has("He paid 60 today.")
        await operator.sees("has no audio")
        operator.press(*",000", "ctrl+z")
        await operator.has("He paid 50,000 today.")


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
