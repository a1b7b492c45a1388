"""Find speech in a stream of audio. webrtcvad gates cheaply, and Silero confirms."""

from collections import deque
from functools import cache
from typing import Any

import numpy as np
import webrtcvad

from models.recogniser import SAMPLE_RATE, Audio

FRAME = 512
_OVERLAP = 64  # Silero reads each frame with the end of the one before.
_GATE_FRAME = 480
_GATE_HOLD = 15  # Frames for which Silero listens on once the gate is quiet.
_LEAD_IN = 8  # Frames that Silero hears from before the gate opened.
_STARTS, _CONTINUES = 0.5, 0.3
# A keystroke or a plucked string can fool Silero for a frame or two. The shortest word lasts longer.
ONSET = 3


@cache
def _silero() -> Any:
    import onnxruntime
    from faster_whisper.vad import get_vad_model

    onnxruntime.disable_telemetry_events()
    return get_vad_model().session


class VoiceDetector:
    """Takes frames in order. Speech is reported from its `ONSET`th frame, once it has lasted that long."""

    def __init__(self) -> None:
        self._gate = webrtcvad.Vad(0)
        self._silero = _silero()
        self._hold = 0
        self._unheard: deque[Audio] = deque(maxlen=_LEAD_IN)
        self._streak = 0
        self._tail: Audio
        self._forget()

    def is_speech(self, frame: Audio) -> bool:
        # The gate goes by loudness, so it gets a boost that keeps a faint microphone above its floor.
        boosted = (np.clip(frame[:_GATE_FRAME] * 4, -1, 1) * 32767).astype(np.int16)
        if self._gate.is_speech(boosted.tobytes(), SAMPLE_RATE) or self._streak:
            self._hold = _GATE_HOLD
        self._unheard.append(frame)
        if not self._hold:
            return False
        likely = self._probability() > (_CONTINUES if self._streak >= ONSET else _STARTS)
        self._streak = self._streak + 1 if likely else 0
        self._hold -= 1
        if not self._hold:
            self._forget()
        return self._streak >= ONSET

    def _probability(self) -> float:
        samples = np.concatenate([self._tail, *self._unheard])
        self._unheard.clear()
        self._tail = samples[-_OVERLAP:]
        frames = np.lib.stride_tricks.sliding_window_view(samples, FRAME + _OVERLAP)[::FRAME]
        probabilities, self._memory["h"], self._memory["c"] = self._silero.run(
            None, {"input": np.ascontiguousarray(frames), **self._memory}
        )
        return float(probabilities.ravel()[-1])

    def _forget(self) -> None:
        self._memory = {name: np.zeros((1, 1, 128), np.float32) for name in "hc"}
        self._tail = np.zeros(_OVERLAP, np.float32)
