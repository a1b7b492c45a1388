"""The process that holds the loudspeaker. It is run as a script, for the reason in `microphone_process`.

It reads a line with the sample rate and the number of bytes, and then that many of 32-bit floats.
It answers with a line: empty once the sound has begun, or else the fault. It ends when the sound has.
"""

import os
import sys
import threading

NO_LIBRARY = "no PortAudio"


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def main() -> None:
    import numpy as np
    import soxr

    sample_rate, size = map(int, sys.stdin.buffer.readline().split())
    audio = np.frombuffer(sys.stdin.buffer.read(size), np.float32)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        import sounddevice
    except OSError:
        print(NO_LIBRARY, flush=True)
        return
    if sounddevice.default.device[1] < 0:
        print("no loudspeaker was found", flush=True)
        return
    try:
        rate = sounddevice.query_devices(kind="output")["default_samplerate"]
        sounddevice.play(soxr.resample(audio, sample_rate, rate), rate, latency=0.1)
    except (ValueError, sounddevice.PortAudioError) as error:
        print(error.args[0], flush=True)
    else:
        print(flush=True)
        sounddevice.wait()


if __name__ == "__main__":
    main()
