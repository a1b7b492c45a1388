"""Through sounddevice, on a private PulseAudio whose loudspeaker is wired to its microphone."""

from itertools import groupby

import numpy as np
import pytest

from dictation.audio import speaker
from dictation.audio.microphone import Microphone
from dictation.audio.sources import NoMicrophone
from dictation.document.entries import Details, Said, Spoken
from dictation.journal.journal import Journal
from dictation.journal.store import Store
from models.recogniser import to_samples
from scribe_live import ScribeError
from server.app import create_app
from server.runner import in_background
from tests.stand_in import StandInEngines
from tests.support import TOKEN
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


async def test_reading_back_plays_the_words_from_the_cursor_without_the_long_silences(room):
    folder, pitches = stored_tones(pauses=[0, 0, 4, 125])
    with in_background(create_app(StandInEngines(), TOKEN)) as url:
        async with operating(url, NoMicrophone(), start={"resume": folder.id}, paused=True) as operator:
            buffer = operator.app.buffer
            await operator.sees("He took the road")
            with room.listening() as heard:
                operator.press("home", "ctrl+right", "ctrl+t", "ctrl+t", "f9")
                await operator.until(lambda: not buffer.following)
                await operator.until(lambda: buffer.following and not operator.app.status.playing)
    sound = np.trim_zeros(heard[0])
    frames = sound[: len(sound) // 800 * 800].reshape(-1, 800)
    peaks = [np.abs(np.fft.rfft(frame)).argmax() * 20 for frame in frames if frame.std() > 0.1]
    assert [pitch for pitch, alike in groupby(peaks) if len(list(alike)) > 1] == pitches[1:]
    assert len(frames) < 2 * len(peaks)


def stored_tones(pauses):
    """A stored dictation in which each word is a tone. `pauses` has the total silence before each."""
    words, audio, pitches = [], np.zeros(to_samples(pauses[-1] + 3), np.float32), [300, 500, 700, 900]
    for at, (text, pitch) in enumerate(zip(["He", " took", " the", " road"], pitches, strict=True)):
        start = to_samples(0.7 * at + pauses[at])
        words.append(Said(text, start, start + 8000, 1))
        audio[start : start + 8000] = 0.5 * np.sin(2 * np.pi * pitch * np.arange(8000) / 16_000)
    journal = Journal(folder := Store().create(Details(created=1.8e9, language="en", model="base")))
    journal.add_audio(audio)
    journal.add(Spoken(tuple(words), len(audio)))
    journal.save()
    journal.close()
    return folder, pitches


async def test_an_unknown_device_is_named(room):
    with pytest.raises(ScribeError, match=r"No single microphone matches 'lapel'.*--device"):
        Microphone("lapel")


async def test_a_loudspeaker_that_hangs_is_given_up(room, monkeypatch):
    monkeypatch.setattr(speaker, "_OPENING_SECONDS", 1)
    room.freeze()
    with pytest.raises(ScribeError, match="does not answer"):
        await speaker.play(np.zeros(1600, np.float32), 16_000)
