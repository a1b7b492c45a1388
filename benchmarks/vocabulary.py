"""Whether a list of 2,000 terms brings names out right, and whether it puts in any that were not said."""

from random import Random

import numpy as np
import regex

from benchmarks.court import spoken
from benchmarks.measures import RATE, SPEECH, clips, plain_words, wer
from corpus.sentences import Sentences
from dictation.recognition.batch import Decoder, transcribe
from models.lineup import choose_model, for_recordings
from models.recogniser import Request, text_of

LISTED = 2000
# The less common names in en-read, as its own texts spell them.
REAL_NAMES = ("Nebuchadnezzar", "Tarpey", "Newport", "Hoover", "Oswald", "Essex", "Babylonia")


def count(name, text):
    return f" {' '.join(plain_words(text.replace(chr(39) + 's', '')))} ".count(f" {name.lower()} ")


def among_others(names):
    """The names, shuffled into common and invented ones."""
    random = Random(1)
    sentences, terms = Sentences(SPEECH.with_name("court-text"), random), set(names)
    while len(terms) < LISTED:
        terms.add(sentences.fill(random.choice(["first", "surname", "place"])))
    return tuple(random.sample(sorted(terms), LISTED))


def measure(label, decoder, sentences, names):
    audios, texts = zip(*sentences, strict=True)
    reference, pause, listed = (
        " ".join(texts).replace("*", ""),
        np.zeros(RATE, np.float32),
        among_others(names),
    )
    for terms in ((), listed):
        blocks = (part for audio in audios for part in (audio, pause))
        commits = transcribe(blocks, decoder, Request(audio=pause, language="en", terms=terms))
        text = "".join(text_of(each.words) for each in commits)
        right = sum(min(count(name, reference), count(name, text)) for name in names)
        said = sum(count(name, reference) for name in names)
        unsaid = [name for name in listed if count(name, text) > count(name, reference)]
        print(
            f"{label}, {len(terms)} listed: {right} of {said} right, {wer(reference, text):.1%} WER.", end=" "
        )
        print(f"Listed and written, but not said: {unsaid}", flush=True)


if __name__ == "__main__":
    decoder = Decoder.of(for_recordings(choose_model("en")))
    court = list(spoken("names"))
    starred = {name for _, text in court for name in regex.findall(r"\*(.+?)\*", text)}
    measure("Synthetic Indian voice", decoder, court, sorted(starred))
    named = [clip for clip in clips("en-read") if any(count(name, clip[1]) for name in REAL_NAMES)]
    measure("Real voices", decoder, named, REAL_NAMES)
