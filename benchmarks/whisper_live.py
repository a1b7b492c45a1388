"""The peer: WhisperLive's own server, in an environment of its own, with its default settings."""

import asyncio
import json
import os
import socket
import subprocess
import time
import uuid
from contextlib import contextmanager

import numpy as np
from websockets.asyncio.client import connect

from benchmarks.measures import RATE
from models.store.cache import prepare

_SERVE = """
import sys
from whisper_live.server import TranscriptionServer
TranscriptionServer().run(
    "127.0.0.1", int(sys.argv[1]), "faster_whisper", faster_whisper_custom_model_path=sys.argv[2],
    single_model=True, max_clients=8,
)
"""
_BLOCK = 512
_CLOSING_SILENCE = 15  # Seconds. It finishes its last segment only while audio keeps coming.


@contextmanager
def serving(python):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [python, "-P", "-c", _SERVE, str(port), str(prepare("base").folder)]
    threads = {"OMP_NUM_THREADS": str(os.cpu_count())}  # Its launcher would use one core.
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, env=os.environ | threads) as process:
        try:
            while not _listening(port):
                assert process.poll() is None, f"WhisperLive does not start in {python}"
                time.sleep(0.5)
            yield f"ws://127.0.0.1:{port}"
        finally:
            process.kill()


def _listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


async def dictate(url, audio):
    """Timelines of (seconds, text): one with provisional words, and one without."""
    shown, final, completed = [], [], {}
    async with connect(url, proxy=None, ping_interval=None) as peer:
        hello = {"uid": str(uuid.uuid4()), "language": "en", "task": "transcribe", "model": "base"}
        await peer.send(json.dumps(hello | {"use_vad": True}))
        while json.loads(await peer.recv()).get("message") != "SERVER_READY":
            pass
        started = time.monotonic()

        async def listen():
            async for message in peer:
                now, segments = time.monotonic() - started, json.loads(message).get("segments", [])
                completed.update({each["start"]: each["text"] for each in segments if each["completed"]})
                done = " ".join(completed.values())
                final.append((now, done))
                shown.append(
                    (now, " ".join([done, *(each["text"] for each in segments if not each["completed"])]))
                )

        listening = asyncio.create_task(listen())
        audio = np.concatenate([audio, np.zeros(_CLOSING_SILENCE * RATE, np.float32)])
        for start in range(0, len(audio), _BLOCK):
            await asyncio.sleep(started + (start + _BLOCK) / RATE - time.monotonic())
            await peer.send(audio[start : start + _BLOCK].tobytes())
        listening.cancel()
    return shown, final
