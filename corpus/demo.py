"""Make the demo's recording: `python -m corpus.demo VOICES`. Its voice and its sentences are held out."""

import sys
from pathlib import Path

import numpy as np

from benchmarks.synthesis import save_opus
from corpus.voices import Kokoro, Speech, phonemes
from dictation.demo import RECORDING
from models.recogniser import to_samples

_SPOKEN = (
    "PW three runs a small rice mill near the river.",
    "On the twelfth of August twenty twenty three, the accused asked him for a loan.",
    "He lent rupees one lakh twenty five thousand, and took a cheque for that sum.",
    "The bank did not honour it, and the memo is Exhibit P four.",
    "The learned counsel for the defence could not shake this witness.",
    "I therefore find that the offence under Section one thirty eight of the Act is proved.",
)

if __name__ == "__main__":
    kokoro, pause = Kokoro(Path(sys.argv[1])), np.zeros(to_samples(0.2), np.float32)
    sentences = (kokoro.say(Speech(phonemes(text, "en"), {"hm_omega": 1.0})) for text in _SPOKEN)
    save_opus(np.concatenate([part for sentence in sentences for part in (pause, sentence)]), RECORDING)
