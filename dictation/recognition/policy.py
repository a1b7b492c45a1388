"""What the streaming transcriber needs from a policy: which audio to decode next, and which words are final.

A policy has no clock, thread or model. Its time is the number of samples that have arrived.
"""

from collections.abc import Callable
from typing import Literal, Protocol

import msgspec

from dictation.recognition.endpointing import Endpointer, Span, Utterance
from dictation.recognition.windows import Window
from models.recogniser import Audio, Request, Word

GapReason = Literal["no_words", "other_language"]


class DecodeJob(msgspec.Struct, frozen=True):
    """One pass of a recogniser: its request, and the policy's state when the pass was started."""

    request: Request
    window: Window
    utterance: Utterance
    started_at: int
    final_words: int = 0
    pending: list[Word] = []
    later: list[Request] = []
    """Requests for the speech that follows, to be decoded in one batch with the first."""


class Commit(msgspec.Struct, frozen=True):
    """Final words. All audio before `span.end` is transcribed, and `speech` samples of `span` were voiced."""

    words: tuple[Word, ...]
    span: Span
    speech: int
    gap: GapReason | None = None
    """Why the speech in `span` gave no trustworthy words. Such a commit has no words."""


class Policy(Protocol):
    endpointer: Endpointer
    committed_to: int
    """The sample up to which the words are final."""
    terms: tuple[str, ...] = ()
    expected_lag: int = 0
    """How much speech waits by design, and so is no sign of falling behind."""
    respell: Callable[[str], str] = str
    """Converts provisional words to the script that the document is written in."""

    @property
    def now(self) -> int:
        return self.endpointer.now

    @property
    def idle(self) -> bool:
        return not self.endpointer.utterances

    @property
    def lag(self) -> int:
        """The speech that has arrived and is not final."""
        utterances = self.endpointer.utterances
        return sum(max(0, each.end - max(each.start, self.committed_to)) for each in utterances)

    @property
    def partial(self) -> str:
        """The provisional text that follows the final words."""
        return ""

    @property
    def holds_mark(self) -> bool:
        """Whether the punctuation after the last utterance is still undecided."""
        return False

    def add(self, audio: Audio) -> None: ...

    def flush(self) -> None:
        """End the utterance here, without waiting for a pause."""

    def next_draft(self) -> DecodeJob | None:
        """A job for the draft model, if one is due. Give its result to `take_draft`."""
        return None

    def take_draft(self, job: DecodeJob, words: list[Word]) -> None:
        return None

    def next_final(self) -> DecodeJob | None:
        """A job for the final model, if one is due. Give its result to `take_final`."""

    def take_final(self, job: DecodeJob, words: list[Word], *later: list[Word]) -> None:
        """`later` has the words for each of `job.later`."""

    def next_commit(self) -> Commit | None:
        """Words that a pass, or enough silence, has made final. Call it until it returns None."""
