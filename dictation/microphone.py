"""Capture from a sound device, at the device's own rate."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any

import msgspec

from models.recogniser import Audio
from scribe_live.errors import ScribeError

_BLOCK_SECONDS = 0.032
_STALL_SECONDS = 3
_MOST_BLOCKS = round(3600 / _BLOCK_SECONDS)


class Device(msgspec.Struct, frozen=True):
    number: int
    name: str
    sample_rate: int
    default: bool


def _sounddevice() -> Any:
    try:
        import sounddevice
    except OSError:
        raise ScribeError(
            "The microphone needs the PortAudio library. Install it (sudo apt install libportaudio2), "
            "or dictate from a recording with --input."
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


class Microphone:
    def __init__(self, device: str | None = None) -> None:
        """`device` is a number from `scribe-live devices`, or part of a name."""
        self._sound = _sounddevice()
        try:
            found = self._sound.query_devices(
                int(device) if device and device.isdecimal() else device, "input"
            )
        except (ValueError, self._sound.PortAudioError):
            cause = f"No single microphone matches {device!r}" if device else "No microphone was found"
            raise ScribeError(
                f"{cause}. Plug one in, and choose it with --device; `scribe-live devices` lists them."
            ) from None
        self.name: str = found["name"]
        self.sample_rate = round(found["default_samplerate"])
        self._number = found["index"]
        # Both channels, since an interface may have the microphone on either.
        self._channels = min(found["max_input_channels"], 2)

    async def blocks(self) -> AsyncIterator[Audio]:
        loop = asyncio.get_running_loop()
        queue: asyncio.Queue[Audio] = asyncio.Queue(_MOST_BLOCKS)

        def captured(samples: Audio, *_: object) -> None:
            loop.call_soon_threadsafe(queue.put_nowait, samples.mean(axis=1))

        try:
            stream = self._sound.InputStream(
                device=self._number,
                samplerate=self.sample_rate,
                channels=self._channels,
                blocksize=round(self.sample_rate * _BLOCK_SECONDS),
                latency=0.1,  # Room for a late callback while the recogniser fills the cores.
                callback=captured,
            )
            stream.start()
        except self._sound.PortAudioError as error:
            raise ScribeError(
                f"The microphone {self.name!r} will not open ({error.args[0]}). "
                "Plug it in, close any program that holds it, and try again."
            ) from error
        try:
            while True:
                yield await asyncio.wait_for(queue.get(), _STALL_SECONDS)
        except TimeoutError:
            raise ScribeError(
                f"The microphone {self.name!r} has stopped. Plug it in again. The words so far are kept."
            ) from None
        finally:
            stream.close()
