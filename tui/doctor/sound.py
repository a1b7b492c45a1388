"""Checks of the microphone, of the level of what it hears, and of playback."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import cast

import numpy as np
import soxr

from dictation.audio import speaker
from dictation.audio.level import is_clipping, is_dead
from dictation.audio.microphone import Microphone, NoPortAudioError, input_devices
from dictation.audio.sources import Source
from dictation.recognition.vad import FRAME, VoiceDetector
from models.recogniser import SAMPLE_RATE, Audio, to_samples, to_seconds
from scribe_live.errors import ScribeError
from tui.doctor.findings import Finding, Status

_LISTENING_SECONDS = 2
_LEAST_SPEECH = to_samples(0.5)
# Decibels below full scale. A well set microphone gives speech at about -25, and a quiet room under -50.
_FAINT_SPEECH, _LOUD_ROOM = -45, -38
_LEAST_MARGIN = 15  # Decibels by which speech should stand above the noise.
_INPUT = "In the computer's Settings, under Sound,"
_INSTALL = "Run `sudo apt install libportaudio2`."
_QUIETEN = "Switch off or move away from fans, shut the door, and keep the microphone a hand from your mouth."


def blocks_of(source: Source) -> aclosing[AsyncGenerator[Audio]]:
    return aclosing(cast(AsyncGenerator[Audio], source.blocks()))


def check_microphone(device: str | int | None) -> list[Finding]:
    """The findings `microphone` and `level`. Having none is only a warning, since a server needs none."""
    without = "Recordings can be transcribed, but nobody can dictate at this computer."
    try:
        devices = input_devices()
    except NoPortAudioError:
        return [
            _no_microphone(device, f"The sound library, PortAudio, is not installed. {without}", _INSTALL)
        ]
    if not devices:
        remedy = f"Plug in a microphone or a headset. {_INPUT} check that it is listed as an input."
        return [_no_microphone(device, f"No microphone was found. {without}", remedy)]
    values: dict[str, object] = {"devices": devices}
    try:
        microphone = Microphone(device)
    except ScribeError:
        message = (
            "No microphone is the default." if device is None else f"No single microphone is {device!r}."
        )
        listed = ", ".join(f"{each.number} is {each.name!r}" for each in devices)
        remedy = f"Plug it in, or choose one with `--device NUMBER`: {listed}."
        return [Finding("microphone", "failed", message, remedy, values)]
    values |= {"device": microphone.name, "sample_rate": microphone.sample_rate}
    try:
        audio = asyncio.run(_listen(microphone))
    except ScribeError as error:
        return [stopped(microphone, error)]
    which = "computer's usual microphone" if device is None else f"microphone {microphone.name!r}"
    return [
        Finding("microphone", "ok", f"The {which} is connected, and opens.", values=values),
        check_level(audio, microphone.sample_rate, "The microphone"),
    ]


def stopped(microphone: Microphone, error: ScribeError) -> Finding:
    message = f"The microphone {microphone.name!r} will not open, or has stopped."
    remedy = (
        "Plug it in again, and close any program that uses it, such as a video call. "
        "`scribe-live devices` lists others, for --device."
    )
    return Finding("microphone", "failed", message, remedy, {"device": microphone.name, "error": str(error)})


def _no_microphone(device: str | int | None, message: str, remedy: str) -> Finding:
    return Finding("microphone", "warning" if device is None else "failed", message, remedy, {"devices": []})


async def _listen(microphone: Microphone) -> Audio:
    heard: list[Audio] = []
    async with blocks_of(microphone) as blocks:
        while sum(map(len, heard)) < _LISTENING_SECONDS * microphone.sample_rate:
            heard.append(await anext(blocks))
    return np.concatenate(heard)


def check_level(audio: Audio, sample_rate: int, subject: str) -> Finding:
    """`subject` begins the message. With no speech in the audio, only the room's noise is judged."""
    speech, noise, samples = _loudness(soxr.resample(audio, sample_rate, SAMPLE_RATE))
    values = {"speech_decibels": speech, "noise_decibels": noise, "speech_seconds": to_seconds(samples)}

    def finding(status: Status, fault: str | None, what: str, remedy: str | None = None) -> Finding:
        return Finding("level", status, f"{subject} {what}", remedy, {"fault": fault, **values})

    if is_dead(audio):
        remedy = (
            f"Check the plug and any mute switch. {_INPUT} choose the right input, and unmute it. "
            "Some headsets are silent until you speak, so speak while you check again."
        )
        return finding("failed", "dead", "gives no sound at all.", remedy)
    if is_clipping(audio):
        remedy = f"{_INPUT} lower the input volume, or move back from the microphone."
        return finding("warning", "clipping", "is so loud that the sound is distorted.", remedy)
    if speech is None:
        if noise > _LOUD_ROOM:
            return finding("warning", "noisy", "has much noise, though nobody is speaking.", _QUIETEN)
        return finding("ok", None, "carries sound, and the room is quiet. Nobody was speaking.")
    if speech < _FAINT_SPEECH:
        remedy = f"{_INPUT} raise the input volume, or move closer to the microphone."
        return finding("warning", "faint", "gives a very faint voice, so soft words may be missed.", remedy)
    if speech - noise < _LEAST_MARGIN:
        return finding("warning", "noisy", "has much noise beside the voice, which causes errors.", _QUIETEN)
    return finding("ok", None, "gives a clear voice, at a good level.")


def _loudness(audio: Audio) -> tuple[float | None, float, int]:
    """The decibels of the speech, if there is any, and of the noise; and the samples of speech."""
    frames = np.pad(audio, (0, FRAME - len(audio) % FRAME), "edge").reshape(-1, FRAME)
    frames = frames - frames.mean(axis=1, keepdims=True)  # A constant offset makes no sound.
    power = np.square(frames).mean(axis=1)
    voiced = np.array(VoiceDetector().speech_in(frames))
    samples = int(voiced.sum()) * FRAME
    if samples < _LEAST_SPEECH:
        return None, _decibels(np.median(power)), 0
    # Steady speech has few pauses, so its quietest moments stand for the room.
    return _decibels(power[voiced].mean()), _decibels(np.percentile(power, 10)), samples


def _decibels(power: "np.floating") -> float:
    return round(float(10 * np.log10(power + 1e-10)), 1)


def check_playback() -> Finding:
    """It plays silence, so as not to disturb a sitting."""
    try:
        asyncio.run(speaker.play(np.zeros(to_samples(0.1), np.float32), SAMPLE_RATE))
    except ScribeError as error:
        message = "Sound cannot be played, so you cannot listen to a sentence again while correcting it."
        plug_in = f"Plug in headphones or a loudspeaker. {_INPUT} choose it as the output."
        remedy = _INSTALL if isinstance(error, NoPortAudioError) else plug_in
        return Finding("playback", "warning", message, remedy, {"error": str(error)})
    return Finding("playback", "ok", "Sound can be played, so you can listen to a sentence again.")
