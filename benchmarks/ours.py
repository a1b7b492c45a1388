"""Our own server with its default settings, in a process of its own, and a client that times it."""

import asyncio
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psutil

from benchmarks.measures import RATE
from dictation.protocol.events import Edit, Final, Partial
from scribe_live.paths import cache_path
from server.client.client import open_dictation
from server.protocol.messages import Start, Stop

PROGRAM = Path(sys.executable).with_name("scribe-live")
_BLOCK = 512


def add_baseline_option(parser):
    parser.add_argument(
        "--baseline", help="the scribe-live command of another release, to run beside this one"
    )


def programs(options):
    return {"scribe-live": PROGRAM} | ({"baseline": options.baseline} if options.baseline else {})


def keep_text(name, reference, text):
    """Both texts, for `scribe-live score` to show where they differ."""
    (folder := cache_path() / "benchmarks").mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.reference.txt").write_text(reference, "utf-8")
    (folder / f"{name}.txt").write_text(text, "utf-8")


@contextmanager
def serving(*options, command=None, program=PROGRAM):
    """The address and the process. Dictations are stored as usual, in a folder that is then removed."""
    command = command or [program, "serve", "--port", "0", *options]
    with tempfile.TemporaryDirectory() as home:
        os.environ["SCRIBE_LIVE_HOME"] = home
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            try:
                line = next(line for line in process.stderr if line.startswith("Listening"))
                yield line.split()[-1], psutil.Process(process.pid)
            finally:
                process.kill()


def peak_megabytes(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


async def events_of(url, audio, start=None, paced=True):
    """Each event, with the seconds since the first sample."""
    async with open_dictation(url, start or Start()) as client:
        started = time.monotonic()

        async def speak():
            for at in range(0, len(audio), _BLOCK):
                await asyncio.sleep(started + (at + _BLOCK) / RATE - time.monotonic() if paced else 0)
                await client.send_audio(audio[at : at + _BLOCK])
            await client.send(Stop())

        speaking = asyncio.create_task(speak())
        async for event in client.events():
            yield time.monotonic() - started, event
        await speaking


async def dictate(url, audio, start=None):
    """Timelines of (seconds, text): one with provisional words, and one without."""
    shown, final, document, partial = [], [], "", ""
    async for now, event in events_of(url, audio, start):
        match event:
            case Partial():
                partial = event.text
            case Final():
                document, partial = document + event.text, ""
            case Edit():
                document = document[: event.start] + event.text + document[event.end :]
            case _:
                continue
        shown.append((now, document + partial))
        final.append((now, document))
    return shown, final


async def text_of(url, audio, start=None):
    """The document, with the audio sent as fast as the server takes it."""
    return [event async for _, event in events_of(url, audio, start, paced=False)][-1].text


async def release_delay(url, audio, seconds):
    """From the end of that much audio, as when the pedal is let go, to the last final word."""
    events = [each async for each in events_of(url, audio[: round(seconds * RATE)])]
    return max(now for now, event in events if isinstance(event, Final)) - seconds
