"""Every sample reaches one dictation, and a key's cut falls between words."""

import asyncio
from types import SimpleNamespace

import numpy as np
import pytest

from models.recogniser import SAMPLE_RATE
from server.client.audio_switch import AudioSwitch
from tests.stand_in import recording

BLOCK = 800


class Receiver:
    def __init__(self, position=0):
        self.ready, self.blocks = SimpleNamespace(position=position, language="en"), [np.zeros(0, np.float32)]
        self.speaking = "en"

    async def send(self, switch):
        assert not len(self.audio)
        self.speaking = switch.language

    async def send_audio(self, audio):
        self.blocks.append(audio)

    @property
    def audio(self):
        return np.concatenate(self.blocks)


async def _play(switch, audio):
    for start in range(0, len(audio), BLOCK):
        await switch.send_audio(audio[start : start + BLOCK])
        await asyncio.sleep(0)


@pytest.mark.parametrize("noise", [0, 0.01])
async def test_a_key_pressed_at_any_moment_cuts_no_word(noise):
    audio = recording() + np.random.default_rng(1).normal(0, noise, len(recording())).astype(np.float32)
    for pressed in range(BLOCK * 20, len(audio) - 6 * SAMPLE_RATE, BLOCK * 23):
        switch = AudioSwitch(old := Receiver(), SAMPLE_RATE)
        await _play(switch, audio[:pressed])
        switch.cut()
        await asyncio.gather(switch.connect(new := Receiver()), _play(switch, audio[pressed:]))
        cut = len(old.audio)
        assert np.array_equal(np.concatenate([old.audio, new.audio]), audio)
        assert cut >= pressed and recording()[cut - 1600 : cut].std() < 0.02


async def test_the_next_case_goes_on_in_the_language_that_is_being_spoken():
    switch = AudioSwitch(old := Receiver(), SAMPLE_RATE)
    old.speaking = "hi"
    await _play(switch, recording()[:SAMPLE_RATE])
    assert switch.cut_at(0.5)
    await switch.connect(new := Receiver())
    assert new.speaking == "hi" and len(new.audio)


async def test_a_cue_carries_the_audio_since_then_and_a_failed_move_repeats_none():
    audio = recording()[: 4 * SAMPLE_RATE]
    switch = AudioSwitch(old := Receiver(position=SAMPLE_RATE), SAMPLE_RATE)
    await _play(switch, audio[:32_000])
    assert not switch.cut_at(0.5) and switch.cut_at(2)
    await _play(switch, audio[32_000:40_000])
    await switch.connect(old)
    assert np.array_equal(old.audio, audio[:40_000])
    assert switch.cut_at(2.01)
    await _play(switch, audio[40_000:])
    await switch.connect(new := Receiver())
    assert np.array_equal(new.audio, audio[16_160:])
