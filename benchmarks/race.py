"""How soon words are shown and final, beside WhisperLive with base: the same audio, one after the other."""

import argparse
import asyncio

import numpy as np

from benchmarks import ours, whisper_live
from benchmarks.measures import delays, passage, wer, word_ends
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
    }


def race(name, streams, peer_python):
    audio, script = passage(name)
    with ours.serving() as (url, process):
        mine = asyncio.run(at_once(streams, lambda: ours.dictate(url, audio, Start(script=script))))
        peak = ours.peak_megabytes(process)
    with whisper_live.serving(peer_python) as url:
        theirs = asyncio.run(at_once(streams, lambda: whisper_live.dictate(url, audio)))
    results = {"scribe-live": measure(mine, name), "WhisperLive, base": measure(theirs, name)}
    print(f"\n{name}, {streams} at once. Our peak memory: {peak:.0f} MB.\n")
    print("| | Shown, median / p95 | Final, median / p95 | WER |\n|---|---|---|---|")
    rows = []
    for label, result in results.items():
        rows.append(np.concatenate([np.percentile(result[kind], [50, 95]) for kind in ("shown", "final")]))
        print(
            "| {} | {:.2f} / {:.2f} s | {:.2f} / {:.2f} s | {:.1%} |".format(label, *rows[-1], result["wer"])
        )
    print("| Times sooner | {:.1f} / {:.1f} | {:.1f} / {:.1f} | |".format(*rows[1] / rows[0]), flush=True)
    return results


def plot(results, path):
    import matplotlib.pyplot as plt

    figure, axes = plt.subplots(figsize=(7.5, 3.6), layout="constrained")
    for (label, result), colour in zip(results.items(), ("#0b6e99", "#c2571a"), strict=True):
        for kind, line in (("shown", "-"), ("final", "--")):
            axes.ecdf(result[kind], label=f"{label}: {kind}", color=colour, linestyle=line)
    axes.set(xlim=(0, 12), xlabel="Seconds from the end of a word", ylabel="Share of words")
    axes.grid(alpha=0.25)
    axes.legend(loc="lower right")
    figure.savefig(path, dpi=110, metadata={"Software": None})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer_python", help="the Python of an environment that has whisper-live")
    parser.add_argument("--passage", default="en-court", choices=["en-court", "en-printing"])
    parser.add_argument("--streams", type=int, default=1)
    parser.add_argument("--plot", help="a .png to write")
    options = parser.parse_args()
    raced = race(options.passage, options.streams, options.peer_python)
    if options.plot:
        plot(raced, options.plot)
