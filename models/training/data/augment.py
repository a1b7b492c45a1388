"""Other noises, rooms, microphones and voices than the corpus has."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import soxr
from numpy.random import Generator
from numpy.typing import NDArray

from models.audio import read_audio
from models.recogniser import SAMPLE_RATE, Audio, to_samples
from models.training.recipe import Stage
from scribe_live import ScribeError

Features = NDArray[np.float32]

_AUDIO_ENDINGS = {".wav", ".flac", ".ogg", ".opus", ".mp3", ".m4a"}
_BLOCK = 4096  # Transforms are quick on multiples of this.


def read_noises(folder: str | None) -> list[Audio]:
    if folder is None:
        return []
    paths = sorted(path for path in Path(folder).rglob("*") if path.suffix.lower() in _AUDIO_ENDINGS)
    if not paths:
        raise ScribeError(
            f"The recipe's noise_folder, {folder}, holds no recordings. Add some, or remove it."
        )
    return [read_audio(path) for path in paths]


def colour(audio: Audio, stage: Stage, noises: Sequence[Audio], random: Generator) -> Audio:
    """`audio` as it might have been recorded elsewhere, and at another level."""
    if random.random() < stage.room:
        audio = _in_room(audio, random)
    if random.random() < stage.noise:
        added = noise(len(audio), noises, random)
        audio = audio + added * float(audio.std() * 10 ** (-random.uniform(5, 35) / 20))
    if random.random() < stage.microphone:
        audio = _through_microphone(audio, random)
    peak = 10 ** random.uniform(-1, 0)
    return np.asarray(audio * (peak / (np.abs(audio).max() + 1e-9)), np.float32)


def at_speed(audio: Audio, speed: float) -> Audio:
    return audio if speed == 1 else soxr.resample(audio, SAMPLE_RATE * speed, SAMPLE_RATE, "MQ")


def noise(length: int, recorded: Sequence[Audio], random: Generator) -> Audio:
    """At unit power: a stretch of a recording, or else hiss or rumble with knocks, tones and hum."""
    if recorded:
        source = recorded[int(random.integers(len(recorded)))]
        sound = source.take(np.arange(length) + random.integers(len(source)), mode="wrap")
    else:
        hertz = np.fft.rfftfreq(_padded(length), 1 / SAMPLE_RATE)
        sound = _filtered(random.standard_normal(length, np.float32), (hertz + 50) ** -random.uniform(0, 1))
        turns = 2 * np.pi * np.arange(length, dtype=np.float32) / SAMPLE_RATE
        sound *= 1 + random.uniform(0, 0.6) * np.sin(turns * random.uniform(0.2, 4))
        if (kind := random.random()) < 0.4:  # Keys, knocks and claps, or bells and plucked strings.
            sound = _struck(sound / sound.std(), kind < 0.15, random)
        sound += sound.std() * random.uniform(0, 0.7) * np.sin(turns * 50 * int(random.integers(1, 4)))
    return np.asarray(sound / (sound.std() + 1e-9), np.float32)


def _struck(hiss: Audio, rings: bool, random: Generator) -> Audio:
    """Sounds that start at once and die away, over a faint background."""
    sound = hiss * 0.05
    for start in random.integers(len(hiss), size=1 + int(random.uniform(0, 8) * len(hiss) / SAMPLE_RATE)):
        seconds = np.arange(min(len(hiss) - start, SAMPLE_RATE), dtype=np.float32) / SAMPLE_RATE
        struck = hiss[start : start + len(seconds)]
        if rings:
            turns = 2 * np.pi * random.uniform(100, 900) * seconds
            struck = np.sum([np.sin(overtone * turns) / overtone for overtone in (1, 2, 3)], axis=0)
        sound[start : start + len(seconds)] += struck * np.exp(
            -seconds * random.uniform(3, 9 if rings else 90)
        )
    return sound


def mask(features: Features, random: Generator) -> Features:
    """Stretch the bands as another throat would, then hide some bands and moments (SpecAugment)."""
    bands, frames = features.shape
    source = np.minimum(np.arange(bands) * random.uniform(0.93, 1.07), bands - 1)
    below, part = source.astype(int), (source % 1)[:, None]
    masked = features[below] * (1 - part) + features[np.minimum(below + 1, bands - 1)] * part
    level = masked.mean()
    for start in random.integers(bands, size=2):
        masked[start : start + random.integers(bands // 7)] = level
    for start in random.integers(frames, size=frames // 100):
        masked[:, start : start + random.integers(8)] = level
    return np.asarray(masked, np.float32)


def _in_room(audio: Audio, random: Generator) -> Audio:
    """The direct sound, and echoes that die away by 60 dB. At a far microphone the echoes are louder."""
    length = to_samples(random.uniform(0.15, 1.0))
    echoes = random.standard_normal(length) * 10 ** np.linspace(0, -3, length)
    echoes *= 10 ** (-random.triangular(-5, 8, 15) / 20) / np.linalg.norm(echoes)
    echoes[0] = 1
    return _filtered(audio, np.fft.rfft(echoes, _padded(len(audio) + length)))


def _through_microphone(audio: Audio, random: Generator) -> Audio:
    """An uneven response within a narrower band, and now and then overload."""
    hertz = np.fft.rfftfreq(_padded(len(audio)), 1 / SAMPLE_RATE) + 1
    decibels = np.interp(np.log(hertz), np.log(np.geomspace(100, 8000, 7)), random.normal(0, 4, 7))
    low, high = random.uniform(40, 300), random.uniform(3400, 10_000)
    audio = _filtered(audio, 10 ** (decibels / 20) / (1 + (low / hertz) ** 2) / (1 + (hertz / high) ** 8))
    limit = np.abs(audio).max() * min(random.uniform(0.4, 3), 1)
    return np.asarray(audio.clip(-limit, limit), np.float32)


def _padded(length: int) -> int:
    return -(-length // _BLOCK) * _BLOCK


def _filtered(audio: Audio, response: NDArray[np.inexact]) -> Audio:
    spectrum = np.fft.rfft(audio, 2 * (len(response) - 1))
    return np.fft.irfft(spectrum * response)[: len(audio)].astype(np.float32)
