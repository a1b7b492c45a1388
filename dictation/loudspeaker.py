"""Play a stretch of a dictation to the operator."""

import asyncio

import soxr

from dictation.portaudio import find_devices_again, in_turn, sounddevice
from models.recogniser import Audio
from scribe_live.errors import ScribeError

# For the sound to leave the device's buffer and die away in the room.
_ECHO_SECONDS = 0.4


async def play(audio: Audio, sample_rate: int) -> None:
    """Returns once the room is quiet again, also when it is cancelled."""
    sound = sounddevice("Playing audio")

    def start() -> None:
        find_devices_again(sound)  # Headphones may have been plugged in since.
        rate = sound.query_devices(kind="output")["default_samplerate"]
        sound.play(soxr.resample(audio, sample_rate, rate), rate, latency=0.1)

    try:
        await asyncio.wrap_future(in_turn(start))
        await asyncio.sleep(len(audio) / sample_rate + _ECHO_SECONDS)
    except (ValueError, sound.PortAudioError) as error:
        raise ScribeError(
            f"The audio cannot be played ({error.args[0]}). Plug in headphones or a loudspeaker."
        ) from error
    finally:
        await asyncio.wrap_future(in_turn(sound.stop))
        await asyncio.sleep(_ECHO_SECONDS)
