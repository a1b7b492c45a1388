"""What a silent room costs, and whether an hour of speech ends as it began."""

import argparse
import asyncio

import numpy as np

from benchmarks import ours
from benchmarks.measures import RATE, passage, plain_words, word_ends
from dictation.protocol.events import Final

_LANDMARKS = ("locking", "surrender", "atmosphere", "motorcade", "genealogy")


async def silent_room():
    hiss = np.random.default_rng(0).normal(0, 0.002, 30 * RATE).astype(np.float32)
    with ours.serving() as (url, process):
        dictating = asyncio.create_task(ours.dictate(url, hiss))
        await asyncio.sleep(5)
        process.cpu_percent()
        await asyncio.sleep(20)
        print(f"A silent room: {process.cpu_percent():.1f}% of one core")
        await dictating


async def hour(options):
    """The same passage again and again, so that each round is the same work."""
    audio, _ = passage("en-court")
    audio = np.pad(audio, (0, RATE + -(len(audio) + RATE) % 512))
    length, ends = len(audio) / RATE, dict(word_ends("en-court"))
    rounds = []  # At the start of each: the processor's seconds, and megabytes.
    offsets = {}
    with ours.serving(*options) as (url, process):
        async for _, event in ours.events_of(url, np.tile(audio, round(3600 / length)), paced=False):
            for word in event.words if isinstance(event, Final) else ():
                index, within = divmod(word.end, length)
                if index >= len(rounds):
                    rounds.append((sum(process.cpu_times()[:2]), process.memory_info().rss / 2**20))
                if (plain := "".join(plain_words(word.text))) in _LANDMARKS:
                    offsets.setdefault(int(index), []).append(within - ends[plain])
    seconds, megabytes = np.diff([each[0] for each in rounds]), [each[1] for each in rounds]
    print("Processor seconds a round:", seconds.round(1))
    print("Megabytes:", np.round(megabytes))
    early, late = round(300 / length), len(seconds) - 1
    print(f"The end against minute five: time {seconds[late] / seconds[early]:.2f},", end=" ")
    print(f"memory {megabytes[late] / megabytes[early]:.2f},", end=" ")
    print(f"drift of word times {np.mean(offsets[late]) - np.mean(offsets[early]):+.2f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["silence", "hour"])
    chosen, server_options = parser.parse_known_args()
    asyncio.run(silent_room() if chosen.what == "silence" else hour(server_options))
