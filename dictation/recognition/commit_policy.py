"""When to listen again, and which words are final. It has no clock: time is the audio that has arrived.

A quick model drafts. The final model checks the draft, or writes its own words where it differs. A word is
final once enough speech has followed it, and the less sure the model is, the more that takes.
"""

from collections.abc import Callable
from typing import Any

import msgspec
import numpy as np

from dictation.recognition.endpointing import LEAD, TRAIL, UNEXPLAINED, Endpointer, Span, Utterance
from dictation.recognition.partials import DRAFT_OVERLAP, DRAFT_STEP, Partials, beyond
from dictation.recognition.pause_punctuation import PendingPunctuation, opening, split_mark
from dictation.recognition.windows import LONGEST_WINDOW, Tail, Window
from models.languages import language_of
from models.recogniser import Audio, Request, Word, text_of, to_samples

NO_AUDIO: Audio = np.zeros(0, np.float32)

_SHORT_PAUSE = to_samples(0.25)
_THINKING_PAUSE = to_samples(4)  # After this long, a held mark stands as it is.
_FINAL_STEP = to_samples(0.5)
_FINAL_OVERLAP = to_samples(2)

# A word at least this probable is final once this much audio has followed it.
_WAITS = ((0.85, to_samples(0.5)), (0.55, to_samples(1.2)), (0.0, to_samples(2.8)))
_LEAST_WAIT = _WAITS[0][1]
_JITTER = to_samples(0.05)  # A word's end differs this much from pass to pass.
_HOPELESS = 0.4  # A guess with a word this doubtful would fail its check.

_ACROSS_SEAM = to_samples(0.8)
_LONG_QUEUE = 2
BEAM = 5  # For an utterance's last pass, which decides its doubtful words.


class DecodeJob(msgspec.Struct, frozen=True):
    """One question for a recogniser, and how things stood when it was asked."""

    request: Request
    window: Window
    utterance: Utterance
    asked_at: int
    final_words: int
    pending: list[Word]


class Commit(msgspec.Struct, frozen=True):
    """Final words. All audio before `span.end` is dealt with, and `speech` samples of `span` were voiced."""

    words: tuple[Word, ...]
    span: Span
    speech: int


class CommitPolicy:
    patience = 0
    """How much speech may wait by design, and is no sign of falling behind."""

    def __init__(self, asking: Request | str, start: int = 0, context: str = "") -> None:
        """`asking` is what every pass asks, or just its language."""
        self.terms: tuple[str, ...] = ()
        self.respell: Callable[[str], str] = str
        """Puts provisional words into the letters of the document."""
        self._asking = Request(audio=NO_AUDIO, language=asking) if isinstance(asking, str) else asking
        self._endpointer = Endpointer(start)
        self._utterances = self._endpointer.utterances
        self._tail = Tail(self._endpointer, context)
        self._pending: list[Word] = []  # The final model's words that are not final yet.
        self._drafts = Partials(self._endpointer, self._tail)
        self._seam: PendingPunctuation | None = None
        self._judged: str | None = None
        self._opening = ""
        self._latest: DecodeJob | None = None
        self._settled = self._flushed_at = start
        self._step = _FINAL_STEP

    @property
    def now(self) -> int:
        return self._endpointer.now

    @property
    def lag(self) -> int:
        """The speech that has arrived and is not final."""
        return sum(max(0, each.end - max(each.start, self._settled)) for each in self._utterances)

    @property
    def buffered(self) -> int:
        return len(self._endpointer)

    @property
    def idle(self) -> bool:
        return not self._utterances

    @property
    def partial(self) -> str:
        drafts = [word for each in self._utterances for word in self._drafts.of(each)]
        return self.respell((self._seam.mark if self._seam else "") + text_of(self._pending + drafts))

    def add(self, audio: Audio) -> None:
        self._endpointer.add(audio)
        if self.idle:
            self._tail.cut(self.now - 2 * LEAD)

    def flush(self) -> None:
        """End the utterance here, without waiting for a pause."""
        self._endpointer.close_utterance()
        self._flushed_at = self.now

    def next_draft(self) -> DecodeJob | None:
        if self.idle or self._reached(utterance := self._utterances[-1]):
            return None
        window = self._drafts.next_window(self._pending, self._heard_to(utterance))
        return self._pass(utterance, window) if window else None

    def take_draft(self, asked: DecodeJob, words: list[Word]) -> None:
        if asked.utterance not in self._utterances or self._reached(asked.utterance):
            return
        if asked.utterance is self._utterances[0]:
            final = self._tail.since(max(asked.final_words, self._tail.count_at_cut))
            words = beyond(asked.pending + words, final + self._pending)
        self._drafts.keep(asked.utterance, words)

    def next_final(self) -> DecodeJob | None:
        if self.idle or self._reached(utterance := self._utterances[0]):
            return None
        end = self._heard_to(utterance)
        paused = utterance.closed_at is not None or end >= utterance.end + _SHORT_PAUSE
        if self._seam:
            if utterance.closed_at is None and end < utterance.start + _ACROSS_SEAM:
                return None
            window = self._tail.window(utterance, [], 0, min(end, utterance.start + 2 * _ACROSS_SEAM))
            guess = self._seam.mark + text_of(self._drafts.of(utterance)[:2])
            return self._pass(utterance, window.after(self._seam.window), guess=guess, horizon=0)
        if not paused and not self._is_due(utterance, end):
            return None
        window = self._tail.window(utterance, [], _FINAL_OVERLAP, end)
        if paused and window.span.end == end:
            return self._pass(utterance, window, beam=BEAM)
        draft = self._drafts.of(utterance) if self._drafts.asked_to > end - 2 * _FINAL_STEP else []
        would_fail = any(word.probability < _HOPELESS for word in self._pending[:-1])
        guess = split_mark(text_of(self._pending + draft))[0] if draft and not would_fail else ""
        return self._pass(utterance, window, guess=guess, horizon=len(window.audio) - _LEAST_WAIT)

    def _is_due(self, utterance: Utterance, end: int) -> bool:
        """Whether a pass in the middle of speech should start now."""
        if utterance.end < self.now - DRAFT_STEP:
            return False  # A pause may be starting.
        if self._pending and end < _ripe_at(self._pending[0]) < end + self._step // 2:
            return False  # It would just miss the next word, which would then wait for a whole pass more.
        asked_to = self._latest.window.span.end if self._latest else utterance.start + _LEAST_WAIT
        return end - asked_to >= self._step

    def take_final(self, asked: DecodeJob, words: list[Word]) -> None:
        words = [word.shifted(asked.window.origin) for word in words if word.text.strip()]
        if self._seam:
            self._judged, self._opening = self._seam.judge(
                words, language_of(self._asking.language).primer[-1:]
            )
            return
        if words and self._tail.count == self._tail.count_at_cut:
            words[0] = opening(words[0], text_of(self._tail.words[-1:]), self._opening)
        shown = self._pending + self._drafts.of(asked.utterance)
        self._latest = asked
        # A slow model, or a busy machine, is asked less often.
        self._step = min(max(self.now - asked.asked_at, _FINAL_STEP), LONGEST_WINDOW // 2)
        heard_whole = asked.window.span.end - (0 if asked.request.horizon is None else _LEAST_WAIT // 2)
        self._pending = [word for word in words if word.end <= heard_whole]
        rest = [] if self._reached(asked.utterance) else beyond(shown, self._pending)
        self._drafts.keep(asked.utterance, rest or words[len(self._pending) :])

    def settle(self) -> Commit | None:
        """Words that have become final, by a pass or by the passing of silence. Call until it gives none."""
        if self._seam:
            if self._judged is None and not self._mark_stands(self._seam.window.span.end):
                return None
            mark = self._seam.mark if self._judged is None else self._judged
            self._seam = self._judged = None
            words = [Word(mark, self._settled, self._settled)] if mark else []
            self._tail.extend(words, self._settled)
            return self._cut(Commit(tuple(words), Span(self._settled, self._settled), 0))
        if (asked := self._latest) is None:
            return None
        if asked.utterance.closed_at is not None and self._reached(asked.utterance):
            return self._close(asked)
        heard_to = asked.window.span.end + (_SHORT_PAUSE if asked.request.horizon is None else 0)
        count = next(
            (at for at, word in enumerate(self._pending) if _ripe_at(word) > heard_to + _JITTER), None
        )
        # What follows a short pause tells a comma from a full stop, so the last word waits for it.
        words = self._pending[: -1 if count is None and asked.request.horizon is None else count]
        if words and words[-1].end > self._settled:
            return self._commit(words, words[-1].end)
        if len(asked.window.span) >= LONGEST_WINDOW and asked.final_words == self._tail.count:
            # A whole window of voice gave no word that could be placed. Ask again without the known words;
            # failing that, take what there is and move on.
            if asked.window.known:
                return self._cut(self._commit([], self._settled))
            return self._cut(self._commit(self._pending, asked.window.span.end - _LEAST_WAIT))
        return None

    def _close(self, asked: DecodeJob) -> Commit:
        utterance, words = asked.utterance, self._pending
        reached = words[-1].end if words else self._settled
        can_differ = reached > self._settled or asked.window.known
        if can_differ and utterance.speech_in(reached, utterance.end) > UNEXPLAINED:
            return self._cut(self._commit(words, reached))  # The model stopped early. The rest is asked anew.
        stem, mark = split_mark(words[-1].text) if words else ("", "")
        if stem.strip():
            words = [*words[:-1], msgspec.structs.replace(words[-1], text=stem)]
        heard = self._commit(words, utterance.end)
        if stem.strip():
            self._seam = PendingPunctuation(
                self._tail.window(utterance, [], DRAFT_OVERLAP, self._heard_to(utterance)), mark
            )
        self._opening = ""
        self._drafts.forget(self._utterances.popleft())
        return self._cut(heard)

    def _mark_stands(self, since: int) -> bool:
        """Whether the held mark is final with no second hearing: nothing follows it, or there is no time."""
        if len(self._utterances) > _LONG_QUEUE:
            return True
        resumed = self._utterances[0].start if self._utterances else self.now
        return resumed - since > _THINKING_PAUSE or since <= self._flushed_at <= resumed + _SHORT_PAUSE

    def _cut(self, heard: Commit) -> Commit:
        self._latest = None
        self._tail.cut(self._settled)
        return heard

    def _commit(self, words: list[Word], end: int) -> Commit:
        utterance, span = self._utterances[0], Span(self._settled, max(end, self._settled))
        timed, at = [], span.start
        for word in words:
            start = min(max(utterance.trim(word).start, at), span.end) if word.spaced else at
            at = min(max(word.end, start), span.end) if word.spaced else at
            timed.append(Word(word.text, start, at, word.probability))
        self._pending, self._settled = self._pending[len(words) :], span.end
        self._tail.extend(timed, span.end)
        return Commit(tuple(timed), span, utterance.speech_in(span.start, span.end))

    def _reached(self, utterance: Utterance) -> bool:
        """Whether the final model has heard all of the utterance so far, up to a pause."""
        latest = self._latest
        if latest is None or latest.utterance is not utterance:
            return False
        return latest.request.horizon is None and latest.window.span.end >= utterance.end

    def _heard_to(self, utterance: Utterance) -> int:
        return min(utterance.closed_at or self.now, utterance.end + TRAIL)

    def _pass(self, utterance: Utterance, window: Window, **asking: Any) -> DecodeJob:
        request = msgspec.structs.replace(
            self._asking,
            audio=window.audio,
            context=window.context,
            terms=self.terms,
            known=window.known,
            **asking,
        )
        at_head = utterance is self._utterances[0]
        final_words, pending = (self._tail.count, self._pending) if at_head else (0, [])
        return DecodeJob(request, window, utterance, self.now, final_words, pending)


def _ripe_at(word: Word) -> int:
    return word.end + next(wait for probability, wait in _WAITS if word.probability >= probability)
