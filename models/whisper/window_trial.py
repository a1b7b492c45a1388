"""How a model that we have not measured earns a window shorter than the one it was trained on."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from rapidfuzz.distance import Levenshtein

from models.recogniser import Word
from models.whisper.shapes import Shape, Shapes
from scribe_live.files.atomic import write_whole
from scribe_live.language.normalise import text_key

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


class WindowTrial:
    """An unmeasured model runs on the window that it was trained on, until a shorter one has earned trust.

    Meanwhile each whole utterance is also decoded on the shortest window that has not failed, and the words
    are compared. The progress is kept in the file at `path`.
    """

    def __init__(self, path: Path, trained_seconds: float) -> None:
        self._path, self._trained = path, Shape(trained_seconds, 0)
        self._lock = threading.RLock()
        self._progress = Progress()
        with suppress(OSError, msgspec.DecodeError):  # The trial then starts again.
            self._progress = msgspec.json.decode(path.read_bytes(), type=Progress)

    @property
    def on_trial(self) -> Shape | None:
        """The window to compare with the trained one, unless the matter is settled."""
        return None if self._has_earned else self._candidate

    @property
    def shapes(self) -> Shapes:
        with self._lock:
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
                compared, differing = compare_letters(trusted, written)
                progress.letters += compared
                self._count(differing)

    def note_pass(self, written: str, second_try: Sequence[Word] | None = None) -> None:
        """A window that has earned trust loses it, if second tries keep having to mend what it wrote."""
        with self._lock:
            if self._has_earned:
                progress = self._progress
                progress.letters += len(written)
                kept = min(_REMEMBERED_LETTERS / progress.letters, 1)
                progress.letters, progress.differing = progress.letters * kept, progress.differing * kept
                if second_try is not None:
                    self._count(compare_letters(second_try, written)[1])

    def _count(self, differing: int) -> None:
        progress = self._progress
        progress.differing += differing
        if progress.differing > _TOLERANCE * max(progress.letters, _ENOUGH_LETTERS):
            self._progress = Progress(candidate=progress.candidate + 1)
        with suppress(OSError):  # A cache that cannot be written must not stop a dictation.
            write_whole(self._path, msgspec.json.encode(self._progress), 0o644, sync=False)


def compare_letters(trusted: Sequence[Word], written: str) -> tuple[int, int]:
    """How many letters were compared, and how many differ. One guess in place of another is neither."""
    ours, theirs = [text_key(word.text) for word in trusted], list(map(text_key, written.split()))
    compared, differing, start, other_start = sum(map(len, ours)), 0, 0, 0
    for end, other_end, size in Levenshtein.opcodes(ours, theirs).as_matching_blocks():
        other = "".join(theirs[other_start:other_end])
        distance = Levenshtein.distance("".join(ours[start:end]), other)
        guessed = sum(len(ours[at]) for at in range(start, end) if trusted[at].probability < _GUESSED)
        excused = min(guessed, len(other), distance)
        compared, differing = compared - excused, differing + distance - excused
        start, other_start = end + size, other_end + size
    return compared, differing
