"""How long a window each model needs around the speech, and how an unmeasured one earns a shorter window.

The encoder's cost follows the window, and Whisper's own 30 s would be nearly all padding. But on a window
that is too short for it, a model repeats itself or drops words.
"""

import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import msgspec
from rapidfuzz.distance import Levenshtein

from models.recogniser import Word
from scribe_live.files.atomic import write_whole
from scribe_live.language.normalise import text_key


class Shape(NamedTuple):
    """The least length of a window, and the least padding in it, in seconds."""

    least: float
    padding: float

    def seconds_for(self, speech: float) -> float:
        return max(self.least, speech + self.padding)


class Shapes(NamedTuple):
    """The window for each kind of pass."""

    draft: Shape
    going_on: Shape
    batched: Shape
    whole: Shape
    second_try: Shape

    @classmethod
    def alike(cls, usual: Shape, second_try: Shape) -> "Shapes":
        return cls(usual, usual, usual, usual, second_try)


MEASURED = ("tiny", "base", "small", "large-v3-turbo")
"""The stock models on which we have measured the `STOCK` windows."""
STOCK = Shapes(Shape(4.5, 1.2), Shape(6, 1.5), Shape(6, 1), Shape(10, 3), Shape(16, 7))
TIGHT = Shapes.alike(Shape(1, 0.1), Shape(1, 0.6))
"""What `train` trains on."""
STREAMING = Shapes(Shape(0.2, 0), Shape(0.2, 0), Shape(0.7, 0.3), Shape(0.7, 0.3), TIGHT.second_try)
"""Padding tells a streaming model that speech is over. With none, it writes only words that have ended."""

_CANDIDATES = (Shape(1, 0.5), Shape(6, 1.5), Shape(10, 3), Shape(16, 7))
_ENOUGH_PASSES, _ENOUGH_LETTERS = 6, 300
_TOLERANCE = 0.03  # The share of letters that may differ. No two windows give quite the same text.
_GUESSED = 0.5  # A model that gave a word less probability than this may well guess otherwise next time.
_REMEMBERED_LETTERS = 3000


class Progress(msgspec.Struct, kw_only=True):
    version: Literal[1] = 1
    candidate: Annotated[int, msgspec.Meta(ge=0)] = 0
    """Its place in the list of windows. Past the end, every one has failed."""
    passes: int = 0
    letters: float = 0
    differing: float = 0
    shortest: float = 30
    """The shortest window that it was really tried on, in seconds."""


class Calibration:
    """An unmeasured model runs on the window that it was trained on, until a shorter one has earned trust.

    Meanwhile each whole utterance is also decoded on the shortest window that has not failed, and the words
    are compared. The progress is kept in the file at `path`.
    """

    def __init__(self, path: Path, trained_seconds: float) -> None:
        self._path, self._trained = path, Shape(trained_seconds, 0)
        self._lock = threading.Lock()
        self._progress = Progress()
        with suppress(OSError, msgspec.DecodeError):  # The trial then starts again.
            self._progress = msgspec.json.decode(path.read_bytes(), type=Progress)

    @property
    def on_trial(self) -> Shape | None:
        """The window to compare with the trained one, unless the matter is settled."""
        return None if self._has_earned else self._candidate

    @property
    def shapes(self) -> Shapes:
        if self._has_earned and (shape := self._candidate):
            return Shapes.alike(Shape(self._progress.shortest, shape.padding), self._trained)
        return Shapes.alike(self._trained, self._trained)

    @property
    def _candidate(self) -> Shape | None:
        return next(iter(_CANDIDATES[self._progress.candidate :]), None)

    @property
    def _has_earned(self) -> bool:
        return self._progress.passes >= _ENOUGH_PASSES and self._progress.letters >= _ENOUGH_LETTERS

    def compare(self, shape: Shape, speech: float, trusted: Sequence[Word], written: str) -> None:
        """`trusted` came from the trained window and `written` from `shape`, for these seconds of speech."""
        with self._lock:
            if shape == self.on_trial:  # Another pass may have settled it meanwhile.
                progress = self._progress
                progress.passes += 1
                progress.shortest = min(progress.shortest, shape.seconds_for(speech))
                progress.letters += sum(len(text_key(word.text)) for word in trusted)
                self._count(differing_letters(trusted, written))

    def note_pass(self, written: str, second_try: Sequence[Word] | None = None) -> None:
        """A window that has earned trust loses it, if second tries keep having to mend what it wrote."""
        with self._lock:
            if self._has_earned:
                progress = self._progress
                progress.letters += len(written)
                kept = min(_REMEMBERED_LETTERS / progress.letters, 1)
                progress.letters, progress.differing = progress.letters * kept, progress.differing * kept
                if second_try is not None:
                    self._count(differing_letters(second_try, written))

    def _count(self, differing: int) -> None:
        progress = self._progress
        progress.differing += differing
        if progress.differing > _TOLERANCE * max(progress.letters, _ENOUGH_LETTERS):
            self._progress = Progress(candidate=progress.candidate + 1)
        with suppress(OSError):  # A cache that cannot be written must not stop a dictation.
            write_whole(self._path, msgspec.json.encode(self._progress), 0o644, sync=False)


def differing_letters(trusted: Sequence[Word], written: str) -> int:
    """How far `written` is from the words, leaving out marks and those words that were guesses anyway."""
    ours, theirs = [text_key(word.text) for word in trusted], list(map(text_key, written.split()))
    count = start = other_start = 0
    for end, other_end, size in Levenshtein.opcodes(ours, theirs).as_matching_blocks():
        guessed = sum(len(ours[at]) for at in range(start, end) if trusted[at].probability < _GUESSED)
        distance = Levenshtein.distance("".join(ours[start:end]), "".join(theirs[other_start:other_end]))
        count += max(distance - guessed, 0)
        start, other_start = end + size, other_end + size
    return count
