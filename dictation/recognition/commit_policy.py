"""The commit policy for transcription: when to decode again, and which words are final.

A small draft model writes provisional words. The final model verifies the draft, or decodes its own words
where it differs. A word is final once enough speech has followed it, and a less probable word waits longer.
"""

from collections.abc import Callable
from typing import Any

import msgspec
import numpy as np

from dictation.recognition.endpointing import LEAD, TRAIL, UNEXPLAINED, Endpointer, Span, Utterance
from dictation.recognition.partials import DRAFT_OVERLAP, DRAFT_STEP, Partials, words_after
from dictation.recognition.pause_punctuation import PendingPunctuation, recased
from dictation.recognition.policy import BEAM, Commit, DecodeJob, Policy
from dictation.recognition.windows import LONGEST_WINDOW, Tail, Window
from models.languages import language_of
from models.recogniser import Audio, Request, Word, text_of, to_samples
from scribe_live.language.sentences import split_mark

NO_AUDIO: Audio = np.zeros(0, np.float32)

_SHORT_PAUSE = to_samples(0.25)
_THINKING_PAUSE = to_samples(4)  # After this much silence, held punctuation is kept as first decoded.
_FINAL_STEP = to_samples(0.5)
_FINAL_OVERLAP = to_samples(2)

# A word at least this probable is final once this much audio has followed it.
_WAITS = ((0.85, to_samples(0.5)), (0.55, to_samples(1.2)), (0.0, to_samples(2.8)))
_SHORTEST_WAIT = _WAITS[0][1]
_JITTER = to_samples(0.05)  # A word's end differs this much from pass to pass.
_UNVERIFIABLE = 0.4  # A guess with a word this improbable would fail verification.

_ACROSS_PAUSE = to_samples(0.8)  # How much of the next utterance helps to choose the punctuation before it.
_LONG_QUEUE = 2


class CommitPolicy(Policy):
    def __init__(self, template: Request, start: int = 0, context: str = "") -> None:
        """Each pass is `template` with its audio filled in. `context` is the text before sample `start`."""
        self.respell: Callable[[str], str] = str
        """Converts provisional words to the script that the document is written in."""
        self._template = template
        self.endpointer = Endpointer(start)
        self._utterances = self.endpointer.utterances
        self._tail = Tail(self.endpointer, context)
        self._pending: list[Word] = []  # The final model's words that are not final yet.
        self._partials = Partials(self.endpointer, self._tail)
        self._held_mark: PendingPunctuation | None = None
        self._chosen_mark: str | None = None  # What a pass across the pause chose in place of the held mark.
        self._next_spelling = ""  # How that pass spelt the word after the pause.
        self._latest: DecodeJob | None = None
        self.committed_to = self._flushed_at = start
        self._step = _FINAL_STEP

    @property
    def holds_mark(self) -> bool:
        """Whether the punctuation after the last utterance is still undecided."""
        return self._held_mark is not None

    @property
    def partial(self) -> str:
        drafts = [word for each in self._utterances for word in self._partials.of(each)]
        return self.respell(
            (self._held_mark.mark if self._held_mark else "") + text_of(self._pending + drafts)
        )

    def add(self, audio: Audio) -> None:
        self.endpointer.add(audio)
        if self.idle:
            self._tail.cut(self.now - 2 * LEAD)

    def flush(self) -> None:
        self.endpointer.close_utterance()
        self._flushed_at = self.now

    def next_draft(self) -> DecodeJob | None:
        if self.idle or self._is_decoded(utterance := self._utterances[-1]):
            return None
        window = self._partials.next_window(self._pending, self._audio_end(utterance))
        return self._job(utterance, window) if window else None

    def take_draft(self, job: DecodeJob, words: list[Word]) -> None:
        if job.utterance not in self._utterances or self._is_decoded(job.utterance):
            return
        if job.utterance is self._utterances[0]:
            final = self._tail.since(max(job.final_words, self._tail.count_at_cut))
            words = words_after(job.pending + words, final + self._pending)
        self._partials.keep(job.utterance, words)

    def next_final(self) -> DecodeJob | None:
        if self.idle or self._is_decoded(utterance := self._utterances[0]):
            return None
        end = self._audio_end(utterance)
        paused = utterance.closed_at is not None or end >= utterance.end + _SHORT_PAUSE
        if self._held_mark:
            if utterance.closed_at is None and end < utterance.start + _ACROSS_PAUSE:
                return None
            window = self._tail.window(utterance, [], 0, min(end, utterance.start + 2 * _ACROSS_PAUSE))
            guess = self._held_mark.mark + text_of(self._partials.of(utterance)[:2])
            window, mark = window.after(self._held_mark.window), self._held_mark.weighed_mark
            return self._job(utterance, window, guess=guess, mark=mark, horizon=0)
        if not paused and not self._is_due(utterance, end):
            return None
        window = self._tail.window(utterance, [], _FINAL_OVERLAP, end)
        if paused and window.span.end == end:
            return self._job(utterance, window, beam=BEAM)
        draft = self._partials.of(utterance) if self._partials.decoded_to > end - 2 * _FINAL_STEP else []
        would_fail = any(word.probability < _UNVERIFIABLE for word in self._pending[:-1])
        guess = split_mark(text_of(self._pending + draft))[0] if draft and not would_fail else ""
        return self._job(utterance, window, guess=guess, horizon=len(window.audio) - _SHORTEST_WAIT)

    def _is_due(self, utterance: Utterance, end: int) -> bool:
        """Whether a pass in the middle of speech should start now."""
        if utterance.end < self.now - DRAFT_STEP:
            return False  # A pause may be starting.
        if self._pending and end < _final_at(self._pending[0]) < end + self._step // 2:
            return False  # It would just miss the next word, which would then wait for a whole pass more.
        decoded_to = self._latest.window.span.end if self._latest else utterance.start + _SHORTEST_WAIT
        return end - decoded_to >= self._step

    def take_final(self, job: DecodeJob, words: list[Word]) -> None:
        words = [word.shifted(job.window.origin) for word in words if word.text.strip()]
        if self._held_mark:
            self._chosen_mark, self._next_spelling = self._held_mark.choose(
                words, language_of(self._template.language).primer[-1:]
            )
            return
        if words and self._tail.count == self._tail.count_at_cut:
            words[0] = recased(words[0], text_of(self._tail.words[-1:]), self._next_spelling)
        shown = self._pending + self._partials.of(job.utterance)
        self._latest = job
        # Passes are spaced by how long the last one took, so a slow machine makes fewer.
        self._step = min(max(self.now - job.started_at, _FINAL_STEP), LONGEST_WINDOW // 2)
        complete_to = job.window.span.end - (0 if job.request.horizon is None else _SHORTEST_WAIT // 2)
        self._pending = [word for word in words if word.end <= complete_to]
        rest = [] if self._is_decoded(job.utterance) else words_after(shown, self._pending)
        self._partials.keep(job.utterance, rest or words[len(self._pending) :])

    def next_commit(self) -> Commit | None:
        if self._held_mark:
            if self._chosen_mark is None and not self._keeps_held_mark(self._held_mark.window.span.end):
                return None
            mark = self._held_mark.mark if self._chosen_mark is None else self._chosen_mark
            self._held_mark = self._chosen_mark = None
            words = [Word(mark, self.committed_to, self.committed_to)] if mark else []
            self._tail.extend(words, self.committed_to)
            return self._cut(Commit(tuple(words), Span(self.committed_to, self.committed_to), 0))
        if (job := self._latest) is None:
            return None
        if job.utterance.closed_at is not None and self._is_decoded(job.utterance):
            return self._close(job)
        evidence_to = job.window.span.end + (_SHORT_PAUSE if job.request.horizon is None else 0)
        count = next(
            (at for at, word in enumerate(self._pending) if _final_at(word) > evidence_to + _JITTER), None
        )
        # What follows a short pause tells a comma from a full stop, so the last word waits for it.
        words = self._pending[: -1 if count is None and job.request.horizon is None else count]
        if words and words[-1].end > self.committed_to:
            return self._commit(words, words[-1].end)
        if len(job.window.span) >= LONGEST_WINDOW and job.final_words == self._tail.count:
            # A whole window of voice gave no word that could be placed. Decode it again without the known
            # words. If that was tried already, commit what there is and move on.
            if job.window.known:
                return self._cut(self._commit([], self.committed_to))
            return self._cut(self._commit(self._pending, job.window.span.end - _SHORTEST_WAIT))
        return None

    def _close(self, job: DecodeJob) -> Commit:
        """Commit the rest of an utterance that has ended, and hold back its last punctuation."""
        utterance, words = job.utterance, self._pending
        reached = words[-1].end if words else self.committed_to
        can_differ = reached > self.committed_to or job.window.known
        if can_differ and utterance.speech_in(reached, utterance.end) > UNEXPLAINED:
            return self._cut(self._commit(words, reached))  # The model stopped early: decode the rest.
        stem, mark = split_mark(words[-1].text) if words else ("", "")
        if stem.strip():
            words = [*words[:-1], msgspec.structs.replace(words[-1], text=stem)]
        commit = self._commit(words, utterance.end)
        if stem.strip():
            self._held_mark = PendingPunctuation(
                self._tail.window(utterance, [], DRAFT_OVERLAP, self._audio_end(utterance)), mark
            )
        self._next_spelling = ""
        self._partials.forget(self._utterances.popleft())
        return self._cut(commit)

    def _keeps_held_mark(self, since: int) -> bool:
        """Whether the held mark is kept as first decoded: no speech follows it, or utterances are queued."""
        if len(self._utterances) > _LONG_QUEUE:
            return True
        resumed = self._utterances[0].start if self._utterances else self.now
        return resumed - since > _THINKING_PAUSE or since <= self._flushed_at <= resumed + _SHORT_PAUSE

    def _cut(self, commit: Commit) -> Commit:
        self._latest = None
        self._tail.cut(self.committed_to)
        return commit

    def _commit(self, words: list[Word], end: int) -> Commit:
        utterance, span = self._utterances[0], Span(self.committed_to, max(end, self.committed_to))
        timed, at = [], span.start
        for word in words:
            start = min(max(utterance.trim(word).start, at), span.end) if word.spaced else at
            at = min(max(word.end, start), span.end) if word.spaced else at
            timed.append(Word(word.text, start, at, word.probability))
        self._pending, self.committed_to = self._pending[len(words) :], span.end
        self._tail.extend(timed, span.end)
        return Commit(tuple(timed), span, utterance.speech_in(span.start, span.end))

    def _is_decoded(self, utterance: Utterance) -> bool:
        """Whether the final model has decoded all of the utterance so far, up to a pause."""
        latest = self._latest
        if latest is None or latest.utterance is not utterance:
            return False
        return latest.request.horizon is None and latest.window.span.end >= utterance.end

    def _audio_end(self, utterance: Utterance) -> int:
        return min(utterance.closed_at or self.now, utterance.end + TRAIL)

    def _job(self, utterance: Utterance, window: Window, **fields: Any) -> DecodeJob:
        request = msgspec.structs.replace(
            self._template,
            audio=window.audio,
            context=window.context,
            terms=self.terms,
            known=window.known,
            **fields,
        )
        at_head = utterance is self._utterances[0]
        final_words, pending = (self._tail.count, self._pending) if at_head else (0, [])
        return DecodeJob(request, window, utterance, self.now, final_words, pending)


def _final_at(word: Word) -> int:
    """The sample up to which a pass must have decoded for this word to be final."""
    return word.end + next(wait for probability, wait in _WAITS if word.probability >= probability)
