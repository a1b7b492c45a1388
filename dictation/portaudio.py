"""The PortAudio library, which only the microphone and the loudspeaker need."""

from typing import Any

from scribe_live.errors import ScribeError


def sounddevice(user: str, alternative: str = "") -> Any:
    try:
        import sounddevice
    except OSError:
        raise ScribeError(
            f"{user} needs the PortAudio library. Install it (sudo apt install libportaudio2){alternative}."
        ) from None
    return sounddevice
