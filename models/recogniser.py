"""The interface between a recogniser and the rest of the program. Time is a count of samples at 16 kHz."""

from collections.abc import Sequence
from typing import Protocol

import msgspec
import numpy as np
from numpy.typing import NDArray

SAMPLE_RATE = 16_000
Audio = NDArray[np.float32]
BEAM = 5
"""The width of a beam search, which decides doubtful words."""
USUAL_CHUNK = 4.0
"""The seconds of speech between two pauses, for estimates of cost."""


def to_samples(seconds: float) -> int:
    return round(seconds * SAMPLE_RATE)


def to_seconds(samples: int) -> float:
    return round(samples / SAMPLE_RATE, 3)


class Word(msgspec.Struct, frozen=True):
    """A word with its leading space and its punctuation. A mark that follows late is a word with no space."""

    text: str
    start: int = 0
    end: int = 0
    probability: float = 1.0
    foreign: bool = False
    """The speech seems to be in another language, so the text cannot be trusted."""

    @property
    def spaced(self) -> bool:
        return self.text.startswith(" ")

    def shifted(self, samples: int) -> "Word":
        return msgspec.structs.replace(self, start=self.start + samples, end=self.end + samples)


def text_of(words: Sequence[Word]) -> str:
    return "".join(word.text for word in words)


class Request(msgspec.Struct, frozen=True, kw_only=True):
    """The input of one pass, which is one run of a recogniser over a stretch of audio."""

    audio: Audio
    language: str
    """The spoken language. For a translation it may be empty, and the recogniser then names it."""
    context: str = ""
    """What was said before the audio."""
    terms: tuple[str, ...] = ()
    """Names and terms to expect. There may be thousands."""
    known: str = ""
    """The words that the audio starts with. The result continues them, and leaves them out."""
    guess: str = ""
    """Likely words after `known`. Verifying them is quicker than decoding, with the same result."""
    horizon: int | None = None
    """For speech that is still going on: words that end after this sample are not needed."""
    mark: str = ""
    """Punctuation that may follow `known`. If a word comes first instead, its probability is that of this
    mark being absent, which does not depend on how easy the word itself is to recognise."""
    beam: int = 1
    prompted: bool = True
    """False leaves out `context` and `terms`, and whatever else might lead the recogniser."""
    translate: bool = False
    """Write English, whatever `language` is spoken. The times of the words are then rough."""
    digits: bool = True
    """False bars digits and signs such as %, so that a number comes out in the words that were said."""

    @property
    def written_language(self) -> str:
        return "en" if self.translate else self.language


class SecondOpinion(msgspec.Struct, frozen=True):
    """A model's view of words that are written already."""

    words: list[Word]
    """Those words, each with the probability that this model gives it."""
    texts: list[str]
    """What the model would write itself, the likeliest first."""


class Cost(msgspec.Struct, frozen=True):
    """The seconds that a pass takes on this machine: a fixed part, and a part for each second of speech."""

    fixed: float
    per_second: float

    @property
    def real_time_factor(self) -> float:
        """The seconds of work for a second of steady speech, if each stretch is decoded once."""
        return self.fixed / USUAL_CHUNK + self.per_second


class Recogniser(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def hardware(self) -> str:
        """What it runs on, in words."""

    @property
    def translates(self) -> bool:
        """Whether it was trained to translate into English."""

    @property
    def takes_prefix(self) -> bool:
        """Whether it can go on from `Request.known`. Without that, each stretch is decoded once."""

    def is_on_trial(self, language: str) -> bool:
        """Whether it is still slowed by finding the shortest window that it can be trusted with."""

    def cost(self, language: str) -> Cost:
        """The first call measures it. Later ones return at once."""

    def transcribe(self, request: Request) -> list[Word]:
        """The best words, timed from the start of the audio."""

    def transcribe_batch(self, requests: Sequence[Request]) -> list[list[Word]]:
        """`transcribe` for several whole stretches of speech at once."""

    def draft(self, request: Request) -> list[Word]:
        """Provisional words, as soon as possible, and with no times."""
