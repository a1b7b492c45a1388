"""Court sentences in synthetic voices that the model never heard, dictated live and scored as written."""

import argparse
import asyncio
import hashlib
from pathlib import Path
from random import Random

import numpy as np

from benchmarks import ours
from benchmarks.measures import RATE, SPEECH, wer
from corpus.sentences import lines_of
from corpus.voices import Kokoro, Speech, phonemes
from scribe_live import score
from scribe_live.paths import cache_path

SENTENCES = Path(__file__).with_name("sentences")
VOICES = SPEECH.with_name("voices")
# hm_omega is a Hindi voice, and speaks Indian English. The other two serve to tune on.
SPEAKERS = {"held-out": ["hm_omega"], "names": ["hm_omega"], "tuning": ["bf_isabella", "am_puck"]}


def spoken(name, count=None):
    """The audio and the written text of each sentence. Synthesis is slow, so the audio is kept."""
    random, kokoro, pause = Random(0), None, np.zeros(RATE // 4, np.float32)
    (folder := cache_path() / "benchmarks").mkdir(parents=True, exist_ok=True)
    for line in lines_of(SENTENCES / f"{name}.txt")[:count]:
        said, _, written = line.partition(" => ")
        sounds = phonemes(said.replace("*", ""), random.choice(["en", "en-us"]))
        speech = Speech(sounds, {random.choice(SPEAKERS[name]): 1.0}, round(random.uniform(0.95, 1.15), 2))
        if not (path := folder / f"{hashlib.sha256(repr(speech).encode()).hexdigest()[:16]}.npy").exists():
            kokoro = kokoro or Kokoro(VOICES)
            np.save(path, kokoro.say(speech))
        yield np.concatenate([np.load(path), pause]), written or said


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=["held-out", "tuning"])
    parser.add_argument("--count", type=int, help="use only this many sentences")
    ours.add_baseline_option(parser)
    options = parser.parse_args()
    audios, texts = zip(*spoken(options.name, options.count), strict=True)
    reference = " ".join(texts)
    print("| | WER | WER_S | Wrong values and negations |\n|---|---|---|---|")
    for label, program in ours.programs(options).items():
        with ours.serving(program=program) as (url, _):
            text = asyncio.run(ours.dictate(url, np.concatenate(audios)))[1][-1][1]
        result = score(reference, text)
        print(f"| {label} | {wer(reference, text):.1%} | {result.wer_s:.1%} | {len(result.critical)} |")
        ours.keep_text(f"{options.name}-{label}", reference, text)
