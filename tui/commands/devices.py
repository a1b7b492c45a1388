"""`scribe-live devices`."""

from scribe_live.errors import ScribeError


def devices() -> None:
    """List the microphones, for --device."""
    from dictation.microphone import input_devices

    found = input_devices()
    if not found:
        raise ScribeError("No microphone was found. Plug one in, and check the system's sound settings.")
    for device in found:
        print(f"{device.number:3}  {device.name}, {device.sample_rate} Hz{' (default)' * device.default}")
