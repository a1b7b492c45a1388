"""Synthetic speech from Piper, which the `bench` extra installs.

`python -m benchmarks.synthesis reading` makes one of the tests' recordings again, as do the other
names. Piper adds noise of its own, so no two runs give the same samples.
"""

import argparse
from collections.abc import Iterable
from pathlib import Path

import av
import numpy as np
import soxr
from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig

from models.recogniser import SAMPLE_RATE, Audio, to_samples

VOICES = ("en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high")
PAUSE_SECONDS = 0.6

ROOT = Path(__file__).parent.parent
READING_SPOKEN = (
    "P W one is a teacher at the village school.",
    "The witness has known the accused for many years.",
    "On the nineteenth of February two thousand ten, the accused came to her house.",
    "He asked her father for fifty thousand rupees in cash.",
    "Her father did not give him the money.",
    "The accused then took a gold chain from the table and ran away.",
    "The police registered a case under section three hundred and eighty of the Indian Penal Code.",
)
TEST_SPOKEN = (
    "P W two paid five lakh rupees on third March twenty eighteen.",
    "The receipt is exhibit B two, full stop.",
    "New paragraph.",
    "The suit was filed late. Scratch that.",
    "Section one twenty B does not apply.",
)
ORDERS_SPOKEN = (
    "Both sides are present.",
    "Insert notice.",
    "The defendant.",
    "Next blank.",
    "Twelfth March two thousand twenty seven.",
    "Next case.",
    "Pass over.",
    "The accused is present, and bail is granted.",
    "Next case.",
    "The suit is dismissed.",
)
WITNESS_SPOKEN = ("I was waiting in the court.", "Next case.", "That is what the clerk called out.")
SHORT_SPOKEN = ("Thank you.", "No.", "I did not see him, I did not see him, I did not see him.")
CLIPS = {
    "short": (ROOT / "tests/dictation/short-answers.opus", VOICES[1], SHORT_SPOKEN),
    "reading": (ROOT / "tests/deposition.opus", VOICES[0], READING_SPOKEN),
    "orders": (ROOT / "tests/tui/screen/orders.opus", VOICES[0], ORDERS_SPOKEN),
    "witness": (ROOT / "tests/tui/screen/witness.opus", VOICES[2], WITNESS_SPOKEN),
    "test": (ROOT / "tests/dictation/session/deposition.opus", VOICES[2], TEST_SPOKEN),
}


def load_voice(name: str) -> PiperVoice:
    locale, speaker, quality = name.split("-")
    stem = f"{locale[:2]}/{locale}/{speaker}/{quality}/{name}.onnx"
    model, config = (hf_hub_download("rhasspy/piper-voices", file) for file in (stem, f"{stem}.json"))
    return PiperVoice.load(model, config)


def speak(voice: PiperVoice, sentences: Iterable[str], slowness: float = 1.1) -> Audio:
    """The sentences, with a pause before, between and after them."""
    pause = np.zeros(to_samples(PAUSE_SECONDS), np.float32)
    parts = [pause]
    for sentence in sentences:
        for chunk in voice.synthesize(sentence, SynthesisConfig(length_scale=slowness, volume=0.8)):
            parts.append(soxr.resample(chunk.audio_float_array, chunk.sample_rate, SAMPLE_RATE))
        parts.append(pause)
    return np.concatenate(parts).astype(np.float32)


def save_opus(audio: Audio, path: Path) -> None:
    with av.open(str(path), "w", format="ogg") as container:
        stream = container.add_stream("libopus", rate=SAMPLE_RATE, layout="mono", bit_rate=24_000)
        frame = av.AudioFrame.from_ndarray(audio[np.newaxis], format="flt", layout="mono")
        frame.sample_rate = SAMPLE_RATE
        container.mux([*stream.encode(frame), *stream.encode(None)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clip", choices=CLIPS)
    target, voice_name, spoken = CLIPS[parser.parse_args().clip]
    save_opus(speak(load_voice(voice_name), spoken), target)
