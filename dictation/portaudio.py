"""The PortAudio library, which only the microphone and the loudspeaker need."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from scribe_live.errors import ScribeError

_thread = ThreadPoolExecutor(1, "portaudio")


def sounddevice(user: str, alternative: str = "") -> Any:
    try:
        import sounddevice
    except OSError:
        raise ScribeError(
            f"{user} needs the PortAudio library. Install it (sudo apt install libportaudio2){alternative}."
        ) from None
    return sounddevice


def in_turn(call: Callable[[], object]) -> Future[object]:
    """PortAudio's calls block and are not thread-safe, so they run in order on one thread."""
    return _thread.submit(call)


def find_devices_again(sound: Any) -> None:
    """PortAudio lists the devices only when it starts, and sounddevice has no public way to restart it."""
    if sound._initialized:
        sound._terminate()
    sound._initialize()
