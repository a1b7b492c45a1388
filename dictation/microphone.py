"""Capture from a sound device, at the device's own rate."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any

import msgspec
import regex
import soxr

from dictation.portaudio import find_devices_again, in_turn, sounddevice
from models.recogniser import Audio
from scribe_live.errors import ScribeError

_BLOCK_SECONDS = 0.032
_STALL_SECONDS = 3
_MOST_BLOCKS = round(3600 / _BLOCK_SECONDS)
_CARD_NUMBER = regex.compile(r" \(hw:\d+,\d+\)$")


class Device(msgspec.Struct, frozen=True):
    number: int
    name: str
    sample_rate: int
    default: bool


def _sounddevice() -> Any:
    return sounddevice("The microphone", ", or dictate from a recording with --input")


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


async def _next_block(queue: asyncio.Queue[Audio]) -> Audio:
    """It waits a second at a time, so that one long hitch of this process is not taken for an unplug."""
    for _ in range(_STALL_SECONDS):
        with suppress(TimeoutError):
            async with asyncio.timeout(1):
                return await queue.get()
    raise TimeoutError


class Microphone:
    """After a fault, calling `blocks` again looks for the device anew."""

    def __init__(self, device: str | None = None) -> None:
        """`device` is a number from `scribe-live devices`, or part of a name."""
        self._sound = _sounddevice()
        try:
            self._device = self._sound.query_devices(
                int(device) if device and device.isdecimal() else device, "input"
            )
        except (ValueError, self._sound.PortAudioError):
            cause = f"No single microphone matches {device!r}" if device else "No microphone was found"
            raise ScribeError(
                f"{cause}. Plug one in, and choose it with --device; `scribe-live devices` lists them."
            ) from None
        self.name: str = self._device["name"]
        self.sample_rate = round(self._device["default_samplerate"])
        # Plugged in again, a device may have other numbers.
        self._wanted = _CARD_NUMBER.sub("", self.name) if device else None
        self._lost = False
        self.overruns = 0
        """How often audio was lost because the machine was too busy to fetch it."""

    async def blocks(self) -> AsyncIterator[Audio]:
        loop = asyncio.get_running_loop()
        queue: asyncio.Queue[Audio] = asyncio.Queue(_MOST_BLOCKS)
        opened: list[Any] = []

        def captured(samples: Audio, _count: int, _time: object, status: Any) -> None:
            self.overruns += status.input_overflow
            with suppress(RuntimeError):  # The loop may end before the stream does.
                loop.call_soon_threadsafe(queue.put_nowait, samples.mean(axis=1))

        def start() -> None:
            if self._lost:
                find_devices_again(self._sound)
                self._device = self._sound.query_devices(self._wanted, "input")
            opened.append(self._stream(captured))
            opened[0].start()

        try:
            await asyncio.wrap_future(in_turn(start))
            self._lost = False
            rate = round(self._device["default_samplerate"])
            resampler = soxr.ResampleStream(rate, self.sample_rate, 1) if rate != self.sample_rate else None
            while True:
                block = await _next_block(queue)
                yield resampler.resample_chunk(block) if resampler else block
        except (ValueError, self._sound.PortAudioError) as error:
            self._lost = True
            raise ScribeError(
                f"The microphone {self.name!r} will not open ({error.args[0]}). "
                "Plug it in, and close any program that holds it."
            ) from error
        except TimeoutError:
            self._lost = True
            raise ScribeError(
                f"The microphone {self.name!r} has stopped. Plug it in again. The words so far are kept."
            ) from None
        finally:
            in_turn(lambda: [stream.close() for stream in opened])

    def _stream(self, callback: object) -> Any:
        rate = self._device["default_samplerate"]
        return self._sound.InputStream(
            device=self._device["index"],
            samplerate=rate,
            # Both channels, since an interface may have the microphone on either.
            channels=min(self._device["max_input_channels"], 2),
            blocksize=round(rate * _BLOCK_SECONDS),
            latency=0.1,  # Room for a late callback while the recogniser fills the cores.
            callback=callback,
        )
