"""Play a stretch of a dictation to the operator."""

import asyncio
import sys
from collections.abc import Callable
from contextlib import suppress
from subprocess import DEVNULL, PIPE

import av
import numpy as np

from dictation.audio import speaker_process
from dictation.audio.microphone import INSTALL_PORTAUDIO, NoPortAudioError
from models.recogniser import Audio
from scribe_live.errors import ScribeError

_OPENING_SECONDS = 15
_STALL_SECONDS = 3
ECHO_SECONDS = 0.4
"""How long after `play` the sound takes to leave the device's buffer and die away in the room."""


def at_speed(audio: Audio, sample_rate: int, speed: float) -> Audio:
    """Quicker or slower, at the same pitch."""
    if speed == 1:
        return audio
    graph, frame = av.filter.Graph(), av.AudioFrame.from_ndarray(audio[None], "flt", "mono")
    frame.sample_rate = sample_rate
    source = graph.add_abuffer(sample_rate=sample_rate, format="flt", layout="mono")
    graph.link_nodes(source, graph.add("atempo", str(speed)), graph.add("abuffersink")).configure()
    graph.push(frame)
    graph.push(None)
    parts = [audio[:0]]
    with suppress(EOFError):
        while isinstance(part := graph.pull(), av.AudioFrame):
            parts.append(part.to_ndarray()[0])
    return np.concatenate(parts)


async def play(audio: Audio, sample_rate: int, on_start: Callable[[], None] = lambda: None) -> None:
    """Each call has a new process, which finds headphones that were plugged in since the last."""
    process = await asyncio.create_subprocess_exec(
        sys.executable,
        "-P",
        speaker_process.__file__,
        stdin=PIPE,
        stdout=PIPE,
        stderr=DEVNULL,
        start_new_session=True,
    )
    assert process.stdin and process.stdout
    try:
        process.stdin.write(f"{sample_rate} {audio.nbytes}\n".encode() + audio.tobytes())
        answer = await asyncio.wait_for(process.stdout.readline(), _OPENING_SECONDS)
        if answer.strip() == speaker_process.NO_LIBRARY.encode():
            raise NoPortAudioError(f"Playing audio needs {INSTALL_PORTAUDIO}.")
        if answer != b"\n":
            raise _fault(answer.decode(errors="replace").strip() or "the device will not open")
        on_start()
        await asyncio.wait_for(process.wait(), len(audio) / sample_rate + _STALL_SECONDS)
    except TimeoutError:
        raise _fault("the device does not answer") from None
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()


def _fault(cause: str) -> ScribeError:
    return ScribeError(f"The audio cannot be played ({cause}). Plug in headphones or a loudspeaker.")
