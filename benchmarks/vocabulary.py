"""Whether listing a case's names brings them out right, and whether it puts them where they were not said."""

import numpy as np

from benchmarks.measures import clips, plain_words, wer
from dictation.recognition.batch import Decoder, transcribe
from models.lineup import for_recordings
from models.recogniser import Request, text_of
from models.store.cache import prepare

# The less common names in the two folders, as their own texts spell them; and names that nobody says.
SAID = (
    "Horace Enea", "Nasr", "Eagle Crag", "Ruthwaite", "Emacs", "Josh Waitzkin", "Missouri", "Verus",
    "Ogilvy", "Henderson", "Nebuchadnezzar", "Tarpey", "Newport", "Hoover",
)  # fmt: skip
UNSAID = ("Thrissur", "Raghavan", "Lakshmi", "Belagavi", "Maurice", "Bowman")


def count(name, text):
    return f" {' '.join(plain_words(text.replace(chr(39) + 's', '')))} ".count(f" {name.lower()} ")


def main():
    decoder = Decoder.of(for_recordings(prepare("small")))
    audios, texts = zip(*clips("en-commonvoice"), *clips("en-read"), strict=True)
    reference = " ".join(texts)
    gap = np.zeros(16_000, np.float32)
    for terms in ((), SAID + UNSAID):
        blocks = (part for audio in audios for part in (audio, gap))
        commits = transcribe(blocks, decoder, Request(audio=gap, language="en", terms=terms))
        text = "".join(text_of(each.words) for each in commits)
        counts = [(count(name, reference), count(name, text)) for name in SAID + UNSAID]
        right, said = sum(map(min, counts)), sum(expected for expected, _ in counts)
        invented = [name for name in SAID + UNSAID if count(name, text) > count(name, reference)]
        print(f"{len(terms)} listed: {right} of {said} right, written but not said: {invented},", end=" ")
        print(f"{wer(reference, text):.1%} WER")


if __name__ == "__main__":
    main()
