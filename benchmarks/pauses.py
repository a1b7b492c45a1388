"""How well pauses give sentences when a recogniser writes no marks: python -m benchmarks.pauses

The texts are real, and lose their marks and capitals. The times are simulated. A pause follows each sentence
and one in ten of the other words, and both kinds last 0.6 to 1.5 seconds, so only the words can tell them
apart. The rule's lists were not made from these texts.
"""

import json
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path
from random import Random

import regex

from benchmarks.measures import SPEECH
from dictation.formatting import Formatter, load_conventions
from models.recogniser import Word, text_of, to_samples
from scribe_live.language.sentences import SENTENCE_ENDS

SETS = {"hi-commonvoice": "hi", "ml-read": "ml", "kn-read": "kn", "en-commonvoice": "en"}
READINGS = 10


def sentences_in(name):
    lines = (SPEECH / name / "manifest.jsonl").read_text("utf-8").splitlines()
    texts = (part for line in lines for part in regex.split(r"[.?!।]\s", json.loads(line)["text"]))
    return list(filter(None, (regex.sub(r"[^\w\s']", " ", text.lower()).split() for text in texts)))


def reading(sentences, random):
    """The timed words, and the kind of pause after each."""
    words, pauses, now = [], [], 1.0
    for sentence in random.sample(sentences, len(sentences)):
        for at, word in enumerate(sentence, 1):
            words.append(Word(" " * bool(words) + word, to_samples(now), to_samples(now := now + 0.4)))
            pauses.append("end" if at == len(sentence) else "thought" if random.random() < 0.1 else None)
            now += random.uniform(0.6, 1.5) if pauses[-1] else 0
    return words, pauses


def written(words, conventions):
    formatter, text = Formatter(conventions), text_of(words)
    for change in formatter.add(words) + formatter.pause(last=True):
        text = change.apply(text)
    return text


if __name__ == "__main__":
    print("| Text | Sentences | Ends that got a stop | Pauses for thought that got one |\n|---|---|---|---|")
    for name, language in SETS.items():
        with tempfile.TemporaryDirectory() as home:  # With no written forms, the words stay one for one.
            conventions = replace(load_conventions(language, Path(home)), lexicon=None)
        sentences, random, pauses, stops = sentences_in(name), Random(0), Counter(), Counter()
        for _ in range(READINGS):
            words, kinds = reading(sentences, random)
            for word, kind in zip(written(words, conventions).split(), kinds, strict=True):
                pauses[kind] += 1
                stops[kind] += word[-1] in SENTENCE_ENDS
        found, false = (f"{stops[kind] / pauses[kind]:.0%}" for kind in ("end", "thought"))
        print(f"| `{name}` | {len(sentences)} | {found} | {false} |")
