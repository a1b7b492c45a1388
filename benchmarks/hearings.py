"""Transcribe recordings once, with their second hearings, into a file for `benchmarks.marks`."""

import argparse
import json
from pathlib import Path

import msgspec
import numpy as np

from benchmarks.court import SPEAKERS, spoken
from benchmarks.measures import SPEECH, clips
from dictation.document.runs import Run, text_in
from dictation.feedback.second_hearing import MARGIN, Unheard
from models.hardware import Share
from models.recogniser import Request
from models.store.cache import prepare
from models.whisper.recogniser import Whisper
from tests.dictation.speaking import dictate, words_of

_STEP = 1.2  # Seconds of audio to each round of passes. A live dictation has more passes.
_COURT_SENTENCES = 40


def hear(audio, final, draft):
    commits, unheard, sentences = dictate(audio, final, draft, _STEP), Unheard(), []
    unheard.runs += (Run(word.text, "", word.start, word.end) for word in words_of(commits))
    while sentence := unheard.take_sentence():
        clip = audio[max(0, sentence[0].start - MARGIN) : sentence[-1].end + MARGIN]
        request = Request(audio=clip, language="en", guess=text_in(sentence))
        sentences += filter(None, final.second_opinion(request))
    log = [
        {"words": each.words, "gap": each.gap, "span": [each.span.start, each.span.end]}
        for _, each in commits
    ]
    return {"log": log, "sentences": sentences}


def recordings(name):
    """Synthetic court sentences are joined in fives, since their marks depend on what follows."""
    if name in SPEAKERS:
        sentences = list(spoken(name, _COURT_SENTENCES))
        for at in range(0, len(sentences), 5):
            audios, texts = zip(*sentences[at : at + 5], strict=True)
            yield {"audio_filepath": f"{name}-{at}", "text": " ".join(texts)}, np.concatenate(audios)
    else:
        rows = map(json.loads, (SPEECH / name / "manifest.jsonl").read_text("utf-8").splitlines())
        yield from zip(rows, (audio for audio, _ in clips(name)), strict=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="JSON Lines, to which each recording is added")
    parser.add_argument(
        "sets", nargs="*", default=["en-south-asian", "en-commonvoice", "en-read", "tuning", "held-out"]
    )
    options = parser.parse_args()
    models = [Whisper(prepare(name), Share(1, 1)) for name in ("court", "court-draft")]
    for name in options.sets:
        for row, audio in recordings(name):
            with options.file.open("ab") as file:
                file.write(msgspec.json.encode(row | {"set": name} | hear(audio, *models)) + b"\n")
