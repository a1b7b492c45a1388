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
from server.client.client import open_dictation
from server.protocol.messages import Start, Stop

_BLOCK = 512


@contextmanager
def serving(*options, command=None):
    """The address and the process. Dictations are stored as usual, in a folder that is then removed."""
    command = command or [Path(sys.executable).with_name("scribe-live"), "serve", "--port", "0", *options]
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
