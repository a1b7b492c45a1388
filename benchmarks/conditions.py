"""A recording as poor equipment would have made it. Each maker takes 16 kHz audio and a folder."""

import av
import numpy as np
from faster_whisper import decode_audio

from benchmarks.measures import RATE, SPEECH


def saved(path, channels, codec="pcm_s16le", rate=RATE, bit_rate=None):
    layout = "mono" if len(channels) == 1 else "stereo"
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate=rate, layout=layout)
        if bit_rate:
            stream.bit_rate = bit_rate
        frame = av.AudioFrame.from_ndarray(np.array(channels, np.float32), format="fltp", layout=layout)
        frame.sample_rate, frame.pts = RATE, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return path


def _with_typing(audio):
    typing = np.resize(decode_audio(str(SPEECH / "nonspeech" / "typing.flac")), len(audio))
    return audio + typing * audio.std() / typing.std() * 10 ** (-15 / 20)


CONDITIONS = {
    "typing 15 dB below": lambda audio, folder: saved(folder / "typing.wav", [_with_typing(audio)]),
    "a twentieth of the volume": lambda audio, folder: saved(folder / "faint.wav", [audio / 20]),
    "DC offset": lambda audio, folder: saved(folder / "offset.wav", [audio * 0.8 + 0.2]),
    "8 kHz mu-law": lambda audio, folder: saved(folder / "phone.wav", [audio], "pcm_mulaw", 8_000),
    "Opus note": lambda audio, folder: saved(folder / "note.opus", [audio], "libopus", 48_000, 16_000),
    "M4A note": lambda audio, folder: saved(folder / "note.m4a", [audio], "aac", 44_100, 64_000),
    "48 kHz, one dead channel": lambda audio, folder: saved(
        folder / "dead.wav", [audio * 0, audio], rate=48_000
    ),
}
