"""The toy Conformer-TDT and its synthetic Malayalam clip. make_toy.py made both, and gives the credit."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

import pytest

from models.audio import read_audio
from models.recogniser import Word, text_of

TOY = Path(__file__).with_name("toy")
CLIP = TOY.with_name("clip.opus")
_ROWS = [line.split("\t") for line in CLIP.with_suffix(".tsv").read_text("utf-8").splitlines()]
SPOKEN = [Word(f" {text}", int(start), int(end)) for text, start, end in _ROWS]
TEXT = text_of(SPOKEN).strip()

needs_extra = pytest.mark.skipif(not find_spec("onnx_asr"), reason="the koyal extra is not installed")


@cache
def clip():
    return read_audio(CLIP)
