"""The process that holds the microphone. It is run as a script, and imports little so as to start quickly.

PortAudio can spin for ever in a thread of its own when a device vanishes. Only a process can be ended then.
It waits for a line with the device's name as JSON. It answers with a line of JSON, and then with blocks:
a byte that says whether audio was lost, and the samples as 32-bit floats.
"""

import json
import os
import sys
import threading
from queue import SimpleQueue
from typing import Any

BLOCK_SECONDS = 0.032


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
        device = sounddevice.query_devices(wanted, "input")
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
