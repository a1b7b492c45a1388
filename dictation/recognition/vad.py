"""Voice activity detection. The cheap webrtcvad acts as a gate, and Silero confirms what passes it."""

from collections import deque
from functools import cache
from typing import Any

import numpy as np
import webrtcvad

from models.recogniser import SAMPLE_RATE, Audio

FRAME = 512
_OVERLAP = 64  # Silero reads each frame with the end of the one before.
_GATE_FRAME = 480
_GATE_HOLD = 15  # Frames for which Silero keeps running after the gate closes.
_LEAD_IN = 7  # Frames that Silero is given from before the gate opened.
_STARTS, _CONTINUES = 0.5, 0.3  # The probabilities above which speech starts, and goes on.
# A keystroke or a plucked string can fool Silero for a frame or two. The shortest word lasts longer.
ONSET = 3


@cache
def _silero() -> Any:
    from faster_whisper.vad import get_vad_model

    return get_vad_model().session


class VoiceDetector:
    """Takes frames in order. Speech is reported from its `ONSET`th frame, once it has lasted that long."""

    def __init__(self) -> None:
        self._gate = webrtcvad.Vad(0)
        self._silero = _silero()
        self._hold = 0
        self._skipped: deque[Audio] = deque(maxlen=_LEAD_IN)
        self._streak = 0
        self._tail: Audio
        self._reset()

    def speech_in(self, frames: Audio) -> list[bool]:
        """One answer for each row. Silero takes several at once, which is cheaper and gives the same."""
        # The gate goes by loudness, so it gets a boost that keeps a faint microphone above its floor.
        boosted = (frames[:, :_GATE_FRAME] * (4 * 32767)).clip(-32767, 32767).astype(np.int16)
        found: list[bool] = []
        ahead: deque[float] = deque()
        for at, loud in enumerate(boosted):
            if self._gate.is_speech(loud.tobytes(), SAMPLE_RATE) or self._streak:
                self._hold = _GATE_HOLD
            if not self._hold:
                self._skipped.append(frames[at])
                found.append(False)
                continue
            if not ahead:  # Silero runs on these frames whatever it finds, so they make one batch.
                ahead += self._probabilities(frames[at : at + self._hold])
            likely = ahead.popleft() > (_CONTINUES if self._streak >= ONSET else _STARTS)
            self._streak = self._streak + 1 if likely else 0
            self._hold -= 1
            if not self._hold:
                self._reset()
            found.append(self._streak >= ONSET)
        return found

    def _probabilities(self, frames: Audio) -> list[float]:
        batch = np.vstack([*self._skipped, frames]) if self._skipped else frames
        self._skipped.clear()
        rows = np.empty((len(batch), _OVERLAP + FRAME), np.float32)
        rows[:, _OVERLAP:] = batch
        rows[0, :_OVERLAP], rows[1:, :_OVERLAP] = self._tail, batch[:-1, -_OVERLAP:]
        self._tail = batch[-1, -_OVERLAP:]
        probabilities, self._state["h"], self._state["c"] = self._silero.run(
            None, {"input": rows, **self._state}
        )
        return list(probabilities.ravel()[-len(frames) :].tolist())

    def _reset(self) -> None:
        self._state = {name: np.zeros((1, 1, 128), np.float32) for name in "hc"}
        self._tail = np.zeros(_OVERLAP, np.float32)
