import asyncio

import pytest

from dictation.audio import speaker
from models.recogniser import SAMPLE_RATE
from server.app import create_app
from server.protocol.messages import Pause
from server.runner import in_background
from tests.scripted import turn_into_gap
from tests.stand_in import StandInEngines, speak, spoken, text_until
from tests.support import TOKEN
from tests.tui.screen.driving import operating


async def test_a_gap_is_found_played_warned_of_and_filled_in(monkeypatch, tmp_path):
    played, word = asyncio.Queue(), spoken()[3].text.strip()
    monkeypatch.setattr(speaker, "play", lambda audio, _: played.put(audio))
    turn_into_gap(monkeypatch, word)
    with in_background(create_app(StandInEngines(), TOKEN)) as url:
        async with operating(url, size=(80, 24)) as operator:
            buffer = operator.app.buffer
            await speak(operator.app.client, 0, 5.2)
            await operator.app.client.send(Pause())
            await operator.until(lambda: buffer.text.endswith(text_until(5.2)[-5:]))
            (note,) = buffer.gap_notes
            assert buffer.text == text_until(5.2).replace(word, note)

            operator.press("f7", "ctrl+s")  # Checked text still has its gap.
            await operator.sees("Export ─")
            operator.press(*str(tmp_path / "paper.txt"), "enter")
            await operator.sees("has 1 gap")
            await operator.sees(f"{note[-10:]}.")
            assert note in (tmp_path / "paper.txt").read_text("utf-8")

            operator.press("tab")
            await operator.sees("A gap.")
            assert buffer.text[slice(*buffer.selection)] == note
            operator.press("f4")
            assert len(await asyncio.wait_for(played.get(), 60)) / SAMPLE_RATE == pytest.approx(0.7, abs=0.1)

            operator.press(*word)
            await operator.has(text_until(5.2))
            assert not buffer.gap_notes
            operator.press("ctrl+z")
            await operator.until(lambda: buffer.gap_notes == [note])
