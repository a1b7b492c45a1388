"""A seeded simulator of readings, which knows the errors that it plants.

A reading is a list of passages: of the script, or of other talk. The expected score is the batch score of
each passage that is read for the first time, so it owes nothing to the live tracker.

python -m benchmarks.readings [READINGS_OF_EACH_KIND]
"""

import json
import random
import sys
import time
from dataclasses import dataclass, field
from itertools import pairwise, product
from pathlib import Path

from scribe_live import LiveScorer, Timing, score

SHARED = Path(__file__).resolve().parents[2] / "shared"
# The tracker's costs were chosen on lower seeds.
_FIRST_SEED = 200
EVENTS = ("aside", "aside", "aside and back", "skip", "back", "loss")


@dataclass
class Reading:
    """`words` pairs what was said with what the recogniser wrote for it."""

    script: str
    timed: bool
    words: list = field(default_factory=list)
    events: list = field(default_factory=list)
    errors: int = 0
    tokens: int = 0

    def say(self, pairs, scored=False):
        self.words += pairs
        if scored and pairs:
            planted = score(*(" ".join(filter(None, side)) for side in zip(*pairs, strict=True)))
            self.errors += sum(planted.errors.values())
            self.tokens += planted.tokens


def recognise(words, rng, rate):
    """Each word with what is written for it: itself, another word, a misspelling, two words, or none."""
    pairs = []
    for word in words:
        draw, at, other = rng.random(), rng.randrange(len(word)), rng.choice(words)
        wrong = [other, word[:at] + other[0] + word[at + 1 :], word[:-1], f"{word} {other}", ""]
        pairs.append((word, rng.choice(wrong) if draw < rate else word))
    return pairs


def simulate(sentences, talk, seed, rate, timed, longest_aside=2000, twice=False):
    """Read `sentences`, with an event about every 200 words. Asides are cut from the words of `talk`."""
    rng = random.Random(seed)
    words = " ".join(sentences).split()
    starts = [0]
    for sentence in sentences:
        starts.append(starts[-1] + len(sentence.split()))
    reading, at, skipped = Reading("\n".join(sentences), timed), 0, []

    def read(start, end, scored):
        reading.say(recognise(words[start:end], rng, rate), scored)

    def sentence_from(place):
        return next((start for start in starts if start >= place), len(words))

    while at < len(words):
        event, end = rng.choice(EVENTS), min(len(words), at + rng.randint(100, 300))
        # An interruption comes anywhere, and a jump between sentences.
        end = end if event == "aside" and rng.random() < 0.5 else sentence_from(end)
        read(at, end, scored=True)
        began, at = at, end
        reading.events.append((event, at))
        if event.startswith("aside"):
            length = round(5 * (longest_aside / 5) ** rng.random())
            first = rng.randrange(len(talk) - length)
            aside = talk[first : first + length]
            reading.say(recognise(aside, rng, rate))
        if event.endswith("back"):
            read(sentence_from(rng.randint(began, max(began, at - 10))), at, scored=False)
        elif event in ("skip", "loss") and (end := sentence_from(at + rng.randint(12, 60))) < len(words) - 50:
            # With no timings, nothing tells a passage that the recogniser lost from one that was skipped.
            if event == "loss" and timed:
                reading.say([(word, "") for word in words[at:end]], scored=True)
            else:
                skipped += [at, end]
            at = end
    if twice:
        for start, end in pairwise([0, *skipped, len(words)]):
            read(start, end, scored=start in skipped[::2])
    return reading


def commits(reading, seed):
    """The text in pieces of 1 to 25 words, each said at a pace of its own."""
    rng, at = random.Random(seed), 0
    while at < len(reading.words):
        pairs = reading.words[at : at + rng.choice([1, 2, 3, 5, 8, 25])]
        letters = sum(len(said) + 1 + 3 * sum(map(str.isdigit, said)) for said, _ in pairs)
        timing = Timing(0, letters / 14 * rng.uniform(0.8, 1.25)) if reading.timed else None
        yield "".join(f" {heard}" for _, heard in pairs if heard), timing
        at += len(pairs)


def follow(reading, seed=0):
    """The final score, how many points its WER_S is from the planted one, and the errors announced."""
    live, announced = LiveScorer(reading.script), []
    for text, timing in commits(reading, seed):
        live.commit(text, timing)
        announced += live.changes().critical
    final = live.finish()
    return final, 100 * (final.wer_s - reading.errors / reading.tokens), announced + live.changes().critical


def _distinct_texts(*folders):
    lines = (line for name in folders for line in (SHARED / "speech" / name / "manifest.jsonl").open())
    return list(dict.fromkeys(json.loads(line)["text"] for line in lines))


def _recombined(sentences, rng):
    """There is little Hindi text, so each new sentence joins the halves of two real ones."""
    pairs = rng.sample(list(product(map(str.split, sentences), repeat=2)), 300)
    return [" ".join(one[: len(one) // 2 + 1] + other[len(other) // 2 :]) for one, other in pairs]


def texts(language, seed):
    """A script's sentences, and the words of other talk: in English, a hearing and other judgments."""
    rng = random.Random(seed)
    if language == "en":
        paths = rng.sample(sorted((SHARED / "court-text" / "supreme-court").iterdir()), 2)
        script, other, hearing = (path.read_text() for path in (*paths, SHARED / "court-text/hearing.txt"))
        return [line for line in script.splitlines() if line.strip()][:100], (hearing + other).split()
    sentences = (
        _distinct_texts("ml-train", "ml-read") if language == "ml" else _distinct_texts("hi-commonvoice")
    )
    rng.shuffle(sentences)
    script, talk = sentences[::2], sentences[1::2]
    if language == "hi":
        script, talk = _recombined(script, rng), _recombined(talk, rng)
    words = " ".join(talk).split()
    return script, words * (1 + 2000 // len(words))


def main(count):
    for language, rate in product(("en", "hi", "ml"), (0, 0.1, 0.3)):
        gaps, false_alarms, words, start = [], 0, 0, time.process_time()
        for seed in range(_FIRST_SEED, _FIRST_SEED + count):
            reading = simulate(*texts(language, seed), seed, rate, timed=seed % 2, twice=seed % 4 > 1)
            _, gap, announced = follow(reading, seed)
            gaps.append(abs(gap))
            words += len(reading.words)
            if not reading.errors:
                false_alarms += len(announced)
        print(
            f"{language}, {rate:.0%} of words wrong: {sum(gap <= 0.5 for gap in gaps)} of {count} readings "
            f"within half a point, worst {max(gaps):.2f}; {false_alarms} critical errors in flawless ones; "
            f"{words:,} words in {time.process_time() - start:.0f} s",
            flush=True,
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 12)
