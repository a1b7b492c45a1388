"""The process that holds the microphone. It is run as a script, and imports little so as to start quickly.

PortAudio can spin for ever in a thread of its own when a device vanishes. Only a process can be ended then.
It waits for a line of JSON: what `identify` gave, or null for the default device. It answers with a line of
JSON, and then with blocks: a byte that says whether audio was lost, and the samples as 32-bit floats.
"""

import json
import os
import re
import sys
import threading
from collections.abc import Iterable
from queue import SimpleQueue
from typing import Any, TypedDict

BLOCK_SECONDS = 0.032
_CARD_NUMBER = re.compile(r"(?<=\(hw:)\d+")

DeviceInfo = dict[str, Any]
"""A device as sounddevice describes it."""


class Identity(TypedDict):
    """What tells a microphone from the others of its make, when the devices have been numbered anew."""

    name: str
    hostapi: int
    twins: list[str]
    """The names of all the microphones of that make, in order, this one included."""
    position: int


def identify(device: DeviceInfo, devices: Iterable[DeviceInfo]) -> Identity:
    twins = _of_make(device["name"], device["hostapi"], devices)
    return Identity(
        name=device["name"],
        hostapi=device["hostapi"],
        twins=[each["name"] for each in twins],
        position=[each["index"] for each in twins].index(device["index"]),
    )


def find(wanted: Identity, devices: Iterable[DeviceInfo]) -> DeviceInfo:
    """That same microphone. Another of its make may face another speaker, so it never stands in."""
    name, before = wanted["name"], wanted["twins"]
    twins = _of_make(name, wanted["hostapi"], devices)
    names = [each["name"] for each in twins]
    if names == before:
        return twins[wanted["position"]]
    if before.count(name) == 1:
        if names.count(name) == 1:
            return twins[names.index(name)]
        # Plugged in again, it may have another card number. The others must then be where they were.
        moved = [each for each in twins if each["name"] not in before]
        if len(moved) == 1 and len(names) == len(before):
            return moved[0]
    raise ValueError(
        "it is unplugged, or cannot be told from another of its make" if twins else "it is not there"
    )


def _of_make(name: str, hostapi: int, devices: Iterable[DeviceInfo]) -> list[DeviceInfo]:
    return [
        each
        for each in devices
        if each["max_input_channels"]
        and each["hostapi"] == hostapi
        and _CARD_NUMBER.sub("", each["name"]) == _CARD_NUMBER.sub("", name)
    ]


def _end_with_parent() -> None:
    sys.stdin.read()
    os._exit(0)


def main() -> None:
    import sounddevice

    wanted = json.loads(sys.stdin.readline())
    threading.Thread(target=_end_with_parent, daemon=True).start()
    blocks: SimpleQueue[bytes] = SimpleQueue()

    def captured(samples: Any, _count: int, _time: object, status: Any) -> None:
        blocks.put(bytes([status.input_overflow]) + bytes(samples))

    try:
        query = sounddevice.query_devices
        device = find(wanted, query()) if wanted else query(kind="input")
        rate = round(device["default_samplerate"])
        # Both channels, since an interface may have the microphone on either.
        shape = {"blocksize": round(rate * BLOCK_SECONDS), "channels": min(device["max_input_channels"], 2)}
        # The latency leaves room for a late callback while the recogniser fills the cores.
        stream = sounddevice.RawInputStream(
            rate, device=device["index"], dtype="float32", latency=0.1, callback=captured, **shape
        )
        stream.start()
        print(json.dumps({"rate": rate, **shape}), flush=True)
    except (ValueError, sounddevice.PortAudioError) as error:
        print(json.dumps({"error": str(error.args[0])}), flush=True)
    while True:
        sys.stdout.buffer.write(blocks.get())
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
