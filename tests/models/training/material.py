"""A small corpus, and a model that is small enough to train in a moment."""

import json
import shutil
import wave
from itertools import pairwise

import numpy as np
import pytest
import regex

from models.audio import read_audio, to_pcm
from models.recogniser import to_samples
from models.training.job import trainable
from tests.support import RECORDING, SCRIPT

MALAYALAM = ["സാക്ഷി വന്നു.", "പ്രതി പോയി.", "അവൻ കണ്ടില്ല.", "പണം തന്നു.", "അത് ശരിയല്ല.", "മാല എടുത്തു.", "കേസ് ഉണ്ട്."]


def needs_the_extra():
    for name in ("torch", "transformers", "accelerate", "peft"):
        pytest.importorskip(name, reason="the training extra is not installed")


def demo_rows(texts=None, language="en"):
    """The bundled reading, cut at its longest silences: one row a sentence."""
    sentences = regex.split(r"(?<=\.) (?=\p{Lu})", SCRIPT.read_text("utf-8").strip())
    audio = read_audio(RECORDING)
    loud = np.flatnonzero(np.abs(audio) > 0.02)
    gaps = np.sort(np.argsort(np.diff(loud))[1 - len(sentences) :])
    bounds = np.array([0, *(loud[gaps] + loud[gaps + 1]) // 2, len(audio)]) / 16000
    row = {"audio_filepath": str(RECORDING), "language": language}
    return [
        row | {"offset": start, "duration": stop - start, "text": text}
        for text, (start, stop) in zip(texts or sentences, pairwise(bounds), strict=True)
    ]


def demo_corpus(folder):
    """A manifest with a file for each sentence, and a speaker for each so that it can be split."""
    audio, rows = read_audio(RECORDING), []
    for at, row in enumerate(demo_rows()):
        with wave.open(str(folder / f"{at}.wav"), "wb") as file:
            file.setparams((1, 2, 16000, 0, "NONE", ""))
            file.writeframes(to_pcm(audio[to_samples(row["offset"]) :][: to_samples(row["duration"])]))
        rows.append(
            {"audio_filepath": f"{at}.wav", "text": row["text"], "language": "en", "speaker": f"s{at}"}
        )
    return write_rows(folder / "manifest.jsonl", rows)


def write_rows(path, rows):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def malayalam_data(folder):
    """The texts are not what is said, which does not matter to a model that knows nothing."""
    rows = demo_rows(MALAYALAM, "ml")
    write_rows(folder / "test.jsonl", rows[:1])
    return write_rows(folder / "train.jsonl", rows[1:]).parent


def toy_whisper(folder):
    import torch
    from transformers import WhisperConfig, WhisperForConditionalGeneration

    torch.manual_seed(0)
    shape = {"layers": 2, "attention_heads": 2, "ffn_dim": 32}
    sizes = {f"{stack}_{name}": size for stack in ("encoder", "decoder") for name, size in shape.items()}
    WhisperForConditionalGeneration(WhisperConfig(d_model=16, init_std=0.2, **sizes)).save_pretrained(folder)
    shutil.copyfile(trainable("tiny") / "tokenizer.json", folder / "tokenizer.json")
    return folder
