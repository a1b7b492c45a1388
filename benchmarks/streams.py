"""What the server itself adds to a word's delay, with many streams at the pace of speech and with one."""

import argparse
import asyncio
import json
import sys
import time
from bisect import bisect_left

import numpy as np
import uvloop
from websockets.asyncio.client import connect

from benchmarks import ours
from benchmarks.instant import PASSAGE, sample_in
from benchmarks.measures import RATE, passage
from dictation.recognition.vad import FRAME
from models.audio import to_pcm
from server.auth.tokens import local_token
from server.protocol.messages import NUMBER_BYTES, PATH

_STAGGER = 5  # Seconds. Speakers do not start their sentences together.


class Load:
    def __init__(self, url, process, seconds, block):
        self._url, self._process, self._block = url, process, block
        audio = passage(PASSAGE)[0][: round(seconds * RATE)]
        starts = range(0, len(audio) - block, block)
        self._messages = [
            at.to_bytes(NUMBER_BYTES, "little") + to_pcm(audio[at : at + block]) for at in starts
        ]

    async def run(self, count):
        """Each stream's events, the server's share of a core for each, and its memory second by second."""
        everyone, memory = asyncio.Barrier(count + 1), []
        streams = asyncio.gather(*(self._stream(index, count, everyone) for index in range(count)))
        await everyone.wait()
        before = sum(self._process.cpu_times()[:2])
        while not streams.done():
            memory.append(self._process.memory_info().rss / 2**20)
            await asyncio.wait([streams], timeout=1)
        used = sum(self._process.cpu_times()[:2]) - before
        events = [[(when, json.loads(message)) for when, message in each] for each in streams.result()]
        assert all(each[-1][1]["type"] == "done" for each in events)
        return events, used / count / self._due(len(self._messages)), memory

    def reached(self, events, kind):
        """For each event of a kind: when it came, and the last block of the audio that its pass was given."""
        for when, event in events:
            if event["type"] == kind and (sample := max(map(sample_in, event["text"].split()), default=0)):
                yield when, (sample - 1) // self._block

    def added(self, events, kind):
        return [when - self._due(block) for when, block in self.reached(events, kind)]

    def added_to_drafts(self, events, drafted):
        """A block in `drafted` counts even if a busy server merged it into a later draft."""
        times, blocks = zip(*self.reached(events, "partial"), strict=True)
        furthest = np.maximum.accumulate(blocks).tolist()
        firsts = ((block, bisect_left(furthest, block)) for block in drafted)
        return [times[at] - self._due(block) for block, at in firsts if at < len(times)]

    def _due(self, block):
        return block * self._block / RATE

    async def _stream(self, index, count, everyone):
        headers = {"Authorization": f"Bearer {local_token()}"}
        plain = {"proxy": None, "compression": None, "open_timeout": None}
        async with connect(self._url + PATH, additional_headers=headers, **plain) as socket:
            await socket.send(json.dumps({"type": "start", "client": f"stream-{index:04}"}))
            await socket.recv()
            await everyone.wait()
            began = time.monotonic() + _STAGGER * index / count

            async def speak():
                for number, message in enumerate(self._messages):
                    await asyncio.sleep(began + self._due(number) - time.monotonic())
                    await socket.send(message)
                await socket.send('{"type": "stop"}')

            speaking = asyncio.create_task(speak())
            events = [(time.monotonic() - began, message) async for message in socket]
            await speaking
        return events


def _spread(delays):
    return "{:.0f} / {:.0f} ms".format(*1000 * np.percentile(np.concatenate(delays), [50, 95]))


def main(options):
    print(
        "| Streams | Shown, median / p95 | Final, median / p95 | Of a core, each | Memory: 1/3, 2/3, peak |"
    )
    print("|---|---|---|---|---|")
    command, drafted = [sys.executable, "-m", "benchmarks.instant", *["--drafts"] * options.drafts], None
    with ours.serving(command=command) as (url, process):
        load = Load(url, process, options.seconds, options.frames * FRAME)
        for count in options.streams:
            streams, share, memory = uvloop.run(load.run(count))
            if options.drafts:
                drafted = drafted or sorted({block for _, block in load.reached(streams[0], "partial")})
                shown = [load.added_to_drafts(events, drafted) for events in streams]
            else:
                shown = [load.added(events, "partial") for events in streams]
            final = [load.added(events, "final") for events in streams]
            held = f"{memory[len(memory) // 3]:.0f}, {memory[2 * len(memory) // 3]:.0f}, {max(memory):.0f} MB"
            print(f"| {count} | {_spread(shown)} | {_spread(final)} | {share:.2%} | {held} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--streams", type=int, nargs="+", default=[1, 100], help="begin with 1")
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--frames", type=int, default=3, help="the audio in a message, in steps of 32 ms")
    parser.add_argument("--drafts", action="store_true", help="also draft after every message")
    main(parser.parse_args())
