"""Whether a second hearing delays live words, when speech resumes in the middle of one."""

import asyncio
import time

import numpy as np

from benchmarks.measures import RATE, clips
from dictation.engines.engine import Engine
from dictation.protocol.events import Partial
from dictation.recognition.modes import policy_for
from dictation.recognition.policy import Commit
from dictation.recognition.streaming import Transcriber
from models.recogniser import Request

_BLOCK, _SPOKEN = 512, 3 * RATE
_HEAD_STARTS = (0.0, 0.4, 0.8, 1.2)


async def first_words(engine, audio):
    """The seconds until the first word is shown, and until it is final."""
    times, started = {}, time.monotonic()

    def report(item):
        if (isinstance(item, Partial) and item.text) or (isinstance(item, Commit) and item.words):
            times.setdefault(type(item), time.monotonic() - started)

    transcriber = Transcriber(engine, policy_for(engine, "transcribe"), report)
    running = asyncio.create_task(transcriber.run())
    for at in range(0, _SPOKEN, _BLOCK):
        await asyncio.sleep(started + (at + _BLOCK) / RATE - time.monotonic())
        transcriber.add(audio[at : at + _BLOCK])
    transcriber.stop()
    await running
    return min(times.values()), times[Commit]


async def main():
    engine, read = Engine.load("en"), clips("en-read")
    audio, text = max(read, key=lambda clip: len(clip[0]))
    longest = Request(audio=audio[: 10 * RATE], language="en", guess=f" {text}")
    added = []
    for (audio, _), head_start in zip(read, _HEAD_STARTS * 4, strict=False):
        alone = await first_words(engine, audio)
        await engine.scheduler.wait_for_quiet(engine.quiet_seconds)
        hearing = asyncio.create_task(engine.second_opinion(longest))
        await asyncio.sleep(head_start)
        added.append(np.subtract(await first_words(engine, audio), alone))
        hearing.cancel()
    for name, seconds in zip(("shown", "final"), np.transpose(added), strict=True):
        print(
            f"The first word is {name} later by {np.median(seconds):+.2f} s (median of {len(seconds)}), "
            f"from {seconds.min():+.2f} to {seconds.max():+.2f}"
        )


if __name__ == "__main__":
    asyncio.run(main())
