"""Synthetic speech from Kokoro, in blends of its voices and with Indian pronunciations."""

import json
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

import msgspec
import numpy as np
import regex
import soxr
from huggingface_hub import hf_hub_download

from models.recogniser import SAMPLE_RATE, Audio

KOKORO = "onnx-community/Kokoro-82M-v1.0-ONNX"
KOKORO_RATE = 24_000
HELD_OUT = ("hm_omega", "bf_isabella", "am_puck")
"""Never trained on, even in a blend, so that they can measure."""

# How to spell for eSpeak what it would say wrongly.
_RESPELLINGS = {"lakh": "laakh", "lakhs": "laakhs", "crore": "krore", "crores": "krores", "paise": "pie-say"}
_RESPELLINGS |= {
    "Smt": "Shreemati",
    "Sri": "Sree",
    "Mr": "Mister",
    "Mrs": "Missus",
    "Ms": "Miz",
    "Dr": "Doctor",
}
_RESPELLINGS |= {"POCSO": "pokso", "SARFAESI": "sarfaysee", "SIM": "sim", "PAN": "pan", "Messrs": "Messers"}
# Each Indian speaker has some of these habits. They apply to eSpeak's British phonemes.
_INDIAN_SOUNDS = (
    {"t(?!ʃ)": "ʈ", "d(?!ʒ)": "ɖ"},
    {"θ": "tʰ", "ð": "d"},
    {"[wv]": "ʋ"},
    {"ɹ": "ɾ"},
    {"eɪ": "eː", "əʊ": "oː"},
    {"ɜː": "əɾ", "ɒ": "ɔ"},
    {"(?<=[ɑɔ]ː)(?![ɹɾ])(?=[ ,.])": "ɾ", "z(?=[ ,.])": "s"},
)


class Speech(msgspec.Struct, frozen=True):
    """All that Kokoro needs to say one text."""

    phonemes: list[int]
    blend: dict[str, float]
    """The weight of each voice. They add up to one."""
    speed: float = 1.0

    def inputs(self, folder: Path) -> dict[str, Any]:
        row = len(self.phonemes) - 1
        style = sum(weight * _styles(folder / f"{voice}.bin")[row] for voice, weight in self.blend.items())
        return {
            "input_ids": np.array([[0, *self.phonemes, 0]]),
            "style": np.asarray(style, np.float32),
            "speed": np.array([self.speed], np.float32),
        }


@cache
def _styles(path: Path) -> Any:
    return np.fromfile(path, np.float32).reshape(-1, 1, 256)


@cache
def _espeak() -> Any:
    from piper.phonemize_espeak import EspeakPhonemizer

    return EspeakPhonemizer()


@cache
def _phoneme_ids() -> dict[str, int]:
    return json.loads(Path(hf_hub_download(KOKORO, "tokenizer.json")).read_bytes())["model"]["vocab"]


def phonemes(text: str, accent: str = "en-us", habits: tuple[dict[str, str], ...] = ()) -> list[int]:
    """`accent` is one of eSpeak's: en-us, en (British) or hi."""
    text = regex.sub(r"\w+", lambda word: _RESPELLINGS.get(word[0], word[0]), text)
    text = regex.sub(
        r"([ap])\.m\.( \p{Lu}|$)?", lambda m: f"{m[1].upper()}M{'' if m[2] is None else '.' + m[2]}", text
    )
    text = regex.sub(
        r"\b(?:[A-Z]{2,5}|CrPC)(s?)\b",
        lambda m: " ".join(m[0].removesuffix("s").upper()) + "'s" * len(m[1]),
        text,
    )
    text = regex.sub(r"(?<=[\w,] )A\b|^A(?= (?:[A-Z]\b|one|two|three|four|five|six))", "eigh", text)
    spelt = " ".join("".join(sentence) for sentence in _espeak().phonemize(accent, text))
    for habit in habits:
        for sound, said in habit.items():
            spelt = regex.sub(sound, said, spelt)
    return [_phoneme_ids()[letter] for letter in spelt if letter in _phoneme_ids()]


def random_speech(text: str, folder: Path, random: Random, language: str = "en") -> Speech:
    """The text in a voice that is most likely new: a blend of up to three, half the time partly Indian."""
    names = sorted(path.stem for path in folder.glob("*.bin") if path.stem not in HELD_OUT)
    blend: dict[str, float] = {}
    for name in random.sample(names, random.choice([1, 1, 2, 2, 3])):
        blend[name] = random.uniform(0.2, 1)
    blend = {name: weight / sum(blend.values()) for name, weight in blend.items()}
    way = random.random()
    if way < 0.25:
        share = min(random.uniform(0.5, 1.3), 1)
        blend = {name: weight * (1 - share) for name, weight in blend.items()}
        blend["hf_alpha"] = blend.get("hf_alpha", 0) + share
    elif way < 0.55:  # What sets the Indian voice apart from the other women's, added to any voice.
        share, women = random.uniform(0.4, 1), [name for name in names if name[:2] in ("af", "bf")]
        for name, weight in {"hf_alpha": 1.0, **dict.fromkeys(women, -1 / len(women))}.items():
            blend[name] = blend.get(name, 0) + share * weight
    accent = random.choice(["en-us", "en"]) if language == "en" else language
    has_habits = accent == "en" and random.random() < 0.6
    habits = tuple(habit for habit in _INDIAN_SOUNDS if has_habits and random.random() < 0.55)
    if random.random() < 0.25:  # Not every comma is a pause.
        text = regex.sub(", ", lambda _: random.choice([", ", " "]), text)
    return Speech(phonemes(text, accent, habits), blend, random.triangular(0.75, 1.3, 1.0))


class Kokoro:
    def __init__(self, folder: Path) -> None:
        import onnxruntime

        self._folder = folder
        path = hf_hub_download(KOKORO, "onnx/model.onnx")
        # Of those that onnxruntime offers, one sends the work to a cloud service.
        wanted = ("CUDAExecutionProvider", "CPUExecutionProvider")
        providers = [each for each in wanted if each in onnxruntime.get_available_providers()]
        self._session = onnxruntime.InferenceSession(path, providers=providers)

    def say(self, speech: Speech) -> Audio:
        (waveform,) = self._session.run(None, speech.inputs(self._folder))
        return soxr.resample(waveform.ravel(), KOKORO_RATE, SAMPLE_RATE)
