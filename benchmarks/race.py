"""How soon words are shown and final, beside WhisperLive with base: the same audio, one after the other."""

import argparse
import asyncio
import time
from functools import partial
from itertools import pairwise

import numpy as np
from rapidfuzz.distance import Levenshtein

from benchmarks import ours, whisper_live
from benchmarks.measures import delays, passage, plain_words, wer, word_ends
from server.protocol.messages import Start


async def at_once(streams, dictate):
    async def after(seconds):
        await asyncio.sleep(seconds)  # Speakers do not start their sentences together.
        return await dictate()

    return await asyncio.gather(*(after(1.7 * index) for index in range(streams)))


def measure(timelines, name):
    reference, ends = passage(name)[1], word_ends(name)
    return {
        "shown": [delay for shown, _ in timelines for delay in delays(ends, shown)],
        "final": [delay for _, final in timelines for delay in delays(ends, final)],
        # The peer may never call its last words final. They still count for it.
        "wer": np.mean([wer(reference, shown[-1][1] if shown else "") for shown, _ in timelines]),
        "changes": np.mean([changed_words(shown) for shown, _ in timelines]) / len(ends),
    }


def changed_words(timeline):
    """How many times a shown word was replaced or taken away."""
    texts = [plain_words(text) for _, text in timeline]
    steps = (Levenshtein.editops(before, after) for before, after in pairwise(texts))
    return sum(step.tag != "insert" for each in steps for step in each)


def race(name, streams, programs, peer_python):
    (audio, script), results = passage(name), {}
    for label, program in programs.items():
        with ours.serving(program=program) as (url, process):
            before, started = sum(process.cpu_times()[:2]), time.monotonic()
            timelines = asyncio.run(at_once(streams, partial(ours.dictate, url, audio, Start(script=script))))
            cores = (sum(process.cpu_times()[:2]) - before) / (time.monotonic() - started)
            peak = ours.peak_megabytes(process)
            release = np.median([asyncio.run(ours.release_delay(url, audio, end)) for end in _releases(name)])
        print(f"{label}: {cores:.2f} cores, {peak:.0f} MB at most, last word {release:.2f} s after the pedal")
        ours.keep_text(f"{name}-{label}", script, timelines[0][1][-1][1])
        results[label] = measure(timelines, name)
    if peer_python:
        with whisper_live.serving(peer_python) as url:
            timelines = asyncio.run(at_once(streams, partial(whisper_live.dictate, url, audio)))
        results["WhisperLive, base"] = measure(timelines, name)
    print(
        f"\n| {name}, {streams} at once | Shown, median / p95 | Final, median / p95 | WER | Changes a word |"
    )
    print("|---|---|---|---|---|")
    for label, result in results.items():
        times = (
            "{:.2f} / {:.2f} s".format(*np.percentile(result[kind], [50, 95])) for kind in ("shown", "final")
        )
        print(
            f"| {label} | {' | '.join(times)} | {result['wer']:.1%} | {result['changes']:.2f} |", flush=True
        )
    return results


def _releases(name):
    """The pedal is let go just after each of a few words, some seconds into the passage."""
    return [end + 0.15 for _, end in word_ends(name)[7:14:3]]


def plot(results, path):
    import matplotlib.pyplot as plt

    figure, axes = plt.subplots(figsize=(7.5, 3.6), layout="constrained")
    for (label, result), colour in zip(results.items(), ("#0b6e99", "#777777", "#c2571a"), strict=False):
        for kind, line in (("shown", "-"), ("final", "--")):
            axes.ecdf(result[kind], label=f"{label}: {kind}", color=colour, linestyle=line)
    axes.set(xlim=(0, 12), xlabel="Seconds from the end of a word", ylabel="Share of words")
    axes.grid(alpha=0.25)
    axes.legend(loc="lower right")
    figure.savefig(path, dpi=110, metadata={"Software": None})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer_python", nargs="?", help="the Python of an environment that has whisper-live")
    parser.add_argument("--passage", default="en-court", choices=["en-court", "en-printing"])
    parser.add_argument("--streams", type=int, default=1)
    parser.add_argument("--plot", help="a .png to write")
    ours.add_baseline_option(parser)
    options = parser.parse_args()
    raced = race(options.passage, options.streams, ours.programs(options), options.peer_python)
    if options.plot:
        plot(raced, options.plot)
