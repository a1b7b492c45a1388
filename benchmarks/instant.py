"""The whole server, but with a recogniser that answers at once. Its words say how far its audio reached."""

import sys

import numpy as np

from benchmarks.measures import RATE, passage
from dictation.engines.by_language import Engines
from dictation.engines.engine import Engine
from dictation.recognition.vad import FRAME
from models.lineup import Lineup
from models.recogniser import Word
from server.app import create_app
from server.auth.tokens import local_token
from server.core.limits import Limits
from server.runner import bind, server_for, url_of

PASSAGE = "en-court"
_BEAT = RATE // 3  # Three words a second: a fast speaker.
_LETTERS = "bcdfghjklm"
_STEP = FRAME // 2
_FINGERPRINT = 24


def name_of(sample):
    return "Z" + "".join(_LETTERS[int(digit)] for digit in str(sample))


def sample_in(word):
    digits = "".join(str(_LETTERS.index(letter)) for letter in word.lower() if letter in _LETTERS)
    return int(digits or 0)


def _fingerprint(audio):
    """Differences, since the server takes a constant offset away."""
    return np.rint(np.diff(audio[-_FINGERPRINT:]) * 32768).astype(np.int32).tobytes()


class Instant:
    name, translates = "instant", False

    def __init__(self, audio):
        self._ends = {_fingerprint(audio[:end]): end for end in range(_STEP, len(audio), _STEP)}

    def transcribe(self, request):
        if request.horizon == 0:
            return []
        # A pass at a pause is marked as 0: its words wait for silence by design, and not for the server.
        reached = 0 if request.horizon is None else self._ends.get(_fingerprint(request.audio), 0)
        starts = range(len(request.known.split()) * _BEAT, len(request.audio) - _BEAT, _BEAT)
        return [Word(f" {name_of(reached)}", start, start + _BEAT) for start in starts]

    def draft(self, request):
        count = max(1, len(request.audio) // _BEAT - len(request.known.split()))
        return [Word(f" {name_of(self._ends.get(_fingerprint(request.audio), 0))}")] * count


if __name__ == "__main__":
    instant = Instant(passage(PASSAGE)[0])
    draft = instant if "--drafts" in sys.argv else None
    engines = Engines("en", load=lambda language, _: Engine(Lineup(instant, draft, 2), language))
    with bind("127.0.0.1", 0) as listener:
        server = server_for(create_app(engines, local_token(), limits=Limits(streams=200)))
        print("Listening on", url_of(listener), file=sys.stderr, flush=True)
        server.run([listener])
