"""Capture from a sound device, at the device's own rate."""

import asyncio
import subprocess
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import ExitStack, suppress
from typing import Any

import msgspec
import numpy as np
import soxr

from dictation.audio import microphone_process
from models.recogniser import Audio
from scribe_live.errors import ScribeError

INSTALL_PORTAUDIO = "the PortAudio library. Install it (sudo apt install libportaudio2)"
_OPENING_SECONDS = 15
_STALL_SECONDS = 3


class NoPortAudioError(ScribeError):
    """The sound library is not installed."""


class Device(msgspec.Struct, frozen=True):
    number: int
    name: str
    sample_rate: int
    default: bool


def _sounddevice() -> Any:
    try:
        import sounddevice
    except OSError:
        raise NoPortAudioError(
            f"The microphone needs {INSTALL_PORTAUDIO}, or dictate from a recording with --input."
        ) from None
    return sounddevice


def input_devices() -> list[Device]:
    sound = _sounddevice()
    return [
        Device(
            each["index"],
            each["name"],
            round(each["default_samplerate"]),
            each["index"] == sound.default.device[0],
        )
        for each in sound.query_devices()
        if each["max_input_channels"]
    ]


async def _read_within(read: Callable[[], Awaitable[bytes]], seconds: int) -> bytes:
    """It waits a second at a time, so that one long hitch of this process is not taken for an unplug."""
    for _ in range(seconds):
        with suppress(TimeoutError):
            async with asyncio.timeout(1):
                return await read()
    raise TimeoutError


def _start_process() -> "subprocess.Popen[bytes]":
    """Started ahead of need, with the device still closed, so that no word is lost after a pause."""
    return subprocess.Popen(
        [sys.executable, "-P", microphone_process.__file__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        bufsize=0,
        start_new_session=True,
    )


class Microphone:
    """Each call of `blocks` has a new capture process, which looks for the device anew."""

    def __init__(self, device: str | int | None = None) -> None:
        """`device` is a number from `scribe-live devices`, or part of a name."""
        sound = _sounddevice()
        device = "" if device is None else str(device)
        try:
            found = sound.query_devices(int(device) if device.isdecimal() else device or None, "input")
        except (ValueError, sound.PortAudioError):
            cause = f"No single microphone matches {device!r}" if device else "No microphone was found"
            raise ScribeError(
                f"{cause}. Plug one in, and choose it with --device; `scribe-live devices` lists them."
            ) from None
        self.name: str = found["name"]
        self.sample_rate = round(found["default_samplerate"])
        self.overruns = 0
        """How often audio was lost because the machine was too busy to fetch it."""
        self._wanted = microphone_process.identify(found, sound.query_devices()) if device else None
        self._process = _start_process()

    async def blocks(self) -> AsyncIterator[Audio]:
        process, reader = self._process, asyncio.StreamReader()
        assert process.stdin
        with ExitStack() as cleanup:
            cleanup.callback(self._replace_process)
            pipe, _ = await asyncio.get_running_loop().connect_read_pipe(
                lambda: asyncio.StreamReaderProtocol(reader), process.stdout
            )
            cleanup.callback(pipe.close)
            try:
                process.stdin.write(msgspec.json.encode(self._wanted) + b"\n")
                form = msgspec.json.decode(await _read_within(reader.readuntil, _OPENING_SECONDS))
                if "error" in form:
                    raise self._fault(
                        f"will not open ({form['error']}). Plug it in, and close any program that holds it."
                    )
                resampler = soxr.ResampleStream(form["rate"], self.sample_rate, 1)
                size = 1 + 4 * form["blocksize"] * form["channels"]
                while True:
                    block = await _read_within(lambda: reader.readexactly(size), _STALL_SECONDS)
                    self.overruns += block[0]
                    audio = np.frombuffer(block[1:], np.float32).reshape(-1, form["channels"]).mean(axis=1)
                    yield audio if form["rate"] == self.sample_rate else resampler.resample_chunk(audio)
            except (TimeoutError, EOFError, BrokenPipeError):
                raise self._fault("has stopped. Plug it in again. The words so far are kept.") from None

    def _fault(self, what: str) -> ScribeError:
        return ScribeError(f"The microphone {self.name!r} {what}")

    def _replace_process(self) -> None:
        self._process.kill()
        self._process.wait()
        self._process = _start_process()
