"""What the server itself adds to a word's delay, with many streams at the pace of speech and with one."""

import argparse
import asyncio
import json
import sys
import time
from bisect import bisect_left

import numpy as np
from websockets.asyncio.client import connect

from benchmarks import ours
from benchmarks.instant import PASSAGE, sample_in
from benchmarks.measures import RATE, passage
from dictation.sources import to_pcm
from dictation.voice import FRAME
from server.messages import NUMBER_BYTES, PATH
from server.tokens import local_token

BLOCK = 3 * FRAME


async def stream(url, blocks, index, count, everyone):
    """When each block was due to be sent, and each event with the time at which it came."""
    headers = {"Authorization": f"Bearer {local_token()}"}
    async with connect(
        url + PATH, additional_headers=headers, proxy=None, compression=None, open_timeout=None
    ) as socket:
        await socket.send(json.dumps({"type": "start", "client": f"stream-{index:04}"}))
        await socket.recv()
        await everyone.wait()
        began = time.monotonic() + 5 * index / count  # Speakers do not start their sentences together.

        async def speak():
            for number, block in enumerate(blocks):
                await asyncio.sleep(began + number * BLOCK / RATE - time.monotonic())
                await socket.send(block)
            await socket.send('{"type": "stop"}')

        speaking = asyncio.create_task(speak())
        told = [(time.monotonic() - began, message) async for message in socket]
        await speaking
    return [(when, json.loads(message)) for when, message in told]


def _reached(told, kind):
    """For each event of a kind: when it came, and the last block of the audio that it was heard in."""
    for when, event in told:
        if event["type"] == kind and (sample := max(map(sample_in, event["text"].split()), default=0)):
            yield when, (sample - 1) // BLOCK


def added(told, drafted):
    """A block in `drafted` counts even if a busy server merged it into a later draft."""
    finals = [when - block * BLOCK / RATE for when, block in _reached(told, "final")]
    if not drafted:
        return [when - block * BLOCK / RATE for when, block in _reached(told, "partial")], finals
    times, blocks = zip(*_reached(told, "partial"), strict=True)
    furthest = np.maximum.accumulate(blocks).tolist()
    shown = [
        times[at] - block * BLOCK / RATE
        for block in drafted
        if (at := bisect_left(furthest, block)) < len(times)
    ]
    return shown, finals


async def run(url, process, blocks, count):
    everyone, memory = asyncio.Barrier(count + 1), []
    streams = asyncio.gather(*(stream(url, blocks, index, count, everyone) for index in range(count)))
    await everyone.wait()
    cpu = sum(process.cpu_times()[:2])
    while not streams.done():
        memory.append(process.memory_info().rss / 2**20)
        await asyncio.wait([streams], timeout=1)
    assert all(told[-1][1]["type"] == "done" for told in streams.result())
    share = (sum(process.cpu_times()[:2]) - cpu) / count / (len(blocks) * BLOCK / RATE)
    return streams.result(), share, memory


def main(counts, seconds, drafts):
    audio = passage(PASSAGE)[0][: round(seconds * RATE)]
    starts = range(0, len(audio) - BLOCK, BLOCK)
    blocks = [at.to_bytes(NUMBER_BYTES, "little") + to_pcm(audio[at : at + BLOCK]) for at in starts]
    print(
        "| Streams | Shown, median / p95 | Final, median / p95 | Of a core, each | Memory: 1/3, 2/3, peak |"
    )
    print("|---|---|---|---|---|")
    drafted = None
    with ours.serving(command=[sys.executable, "-m", "benchmarks.instant", *["--drafts"] * drafts]) as (
        url,
        process,
    ):
        for count in [1, *counts]:
            streams, share, memory = asyncio.run(run(url, process, blocks, count))
            if drafts and not drafted:
                drafted = sorted({block for _, block in _reached(streams[0], "partial")})
            kinds = zip(*(added(told, drafted) for told in streams), strict=True)
            delays = [
                "{:.0f} / {:.0f} ms".format(*1000 * np.percentile(np.concatenate(kind), [50, 95]))
                for kind in kinds
            ]
            held = f"{memory[len(memory) // 3]:.0f}, {memory[2 * len(memory) // 3]:.0f}, {max(memory):.0f} MB"
            print("|", " | ".join([str(count), *delays, f"{share:.2%}", held]), "|", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--streams", type=int, nargs="*", default=[100])
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--drafts", action="store_true", help="also draft after every block")
    options = parser.parse_args()
    main(options.streams, options.seconds, options.drafts)
