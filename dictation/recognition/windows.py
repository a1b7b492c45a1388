"""The window of a pass: the new audio, with the audio of the last final words in front of it.

A model misrecognises the first word after a cut. So the window starts among words that are final already.
These are forced as the decoder's prefix, and the model only has to continue them.
"""

import msgspec
import numpy as np

from dictation.recognition.endpointing import LEAD, Endpointer, Span, Utterance
from models.recogniser import Audio, Word, text_of, to_samples

LONGEST_WINDOW = to_samples(12)
CONTEXT_WORDS = 24
_SHORTEST_LEAD = to_samples(0.25)
_MOST_KNOWN = 9  # Words. Badly timed ones must not fill the decoder.
_REMEMBERED_WORDS = 100
_KEPT_AUDIO = to_samples(6)


class Pace(msgspec.Struct, frozen=True):
    """How often the final model runs at most, and how much audio of known words each model is given."""

    step: int
    final_overlap: int
    draft_overlap: int


FOR_STOCK = Pace(to_samples(0.5), to_samples(2), to_samples(0.8))
FOR_STREAMING = Pace(to_samples(0.3), to_samples(0.8), to_samples(0.4))


class Window(msgspec.Struct, frozen=True):
    """`audio` ends with the dictation's `span`, and starts with the `known` words. `context` came before."""

    span: Span
    audio: Audio
    context: str
    known: str

    @property
    def origin(self) -> int:
        """The time in the dictation from which the recogniser's times count."""
        return self.span.end - len(self.audio)

    def after(self, earlier: "Window") -> "Window":
        """Both windows in one, with the silence between them left out."""
        return Window(self.span, np.concatenate([earlier.audio, self.audio]), earlier.context, earlier.known)

    def led_in(self, speech_starts: int) -> "Window":
        """With silence before a first word that it starts on, which would look like a scrap to be skipped."""
        missing = _SHORTEST_LEAD - (speech_starts - self.span.start)
        if not 0 < missing <= _SHORTEST_LEAD:
            return self
        return msgspec.structs.replace(self, audio=np.pad(self.audio, (missing, 0)))


class Tail:
    """The last final words, and the audio that goes with them."""

    def __init__(self, endpointer: Endpointer, context: str) -> None:
        self.words = [Word(f" {word}") for word in context.split()[-CONTEXT_WORDS:]]
        self.count = self.count_at_cut = 0
        """How many words have been final: in all, and when the audio was last cut off."""
        self._endpointer = endpointer
        self._floor = endpointer.now

    def extend(self, words: list[Word], end: int) -> None:
        self.words = (self.words + words)[-_REMEMBERED_WORDS:]
        self.count += len(words)
        self._forget(end - _KEPT_AUDIO)

    def cut(self, sample: int) -> None:
        """No later window reaches back before `sample`, or holds any of the words so far."""
        self.count_at_cut = self.count
        self._forget(sample)

    def since(self, count: int) -> list[Word]:
        return self.words[max(0, len(self.words) - (self.count - count)) :]

    def window(self, utterance: Utterance, following: list[Word], overlap: int, end: int) -> Window:
        """Up to `end`, going on from the final words and `following`, with `overlap` samples of them."""
        words = self.words + following
        cut = len(self.words) - len(self.since(self.count_at_cut))
        start = utterance.start - LEAD
        for at in range(cut + 1, len(words)):
            far_enough = words[at].start <= words[-1].end - overlap or at <= len(words) - _MOST_KNOWN
            if words[at].spaced and far_enough:
                start, cut = words[at - 1].end, at
        start = min(max(start, self._floor), end - 1)
        span = Span(start, min(end, start + LONGEST_WINDOW))
        return Window(
            span, self._endpointer.audio(span), text_of(words[:cut][-CONTEXT_WORDS:]), text_of(words[cut:])
        )

    def _forget(self, sample: int) -> None:
        self._floor = max(self._floor, sample)
        self._endpointer.forget_before(self._floor - 1)  # No window may be empty.
