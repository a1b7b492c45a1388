"""The commit policy that decodes speech again as it grows, with the final words as a prefix.

A small draft model writes provisional words. The final model verifies the draft, or decodes its own words
where it differs. `finality` says which of those are final. Speech that gives no words ends as a gap.
"""

from typing import Any

import numpy as np
from msgspec.structs import replace

from dictation.recognition import finality, gaps
from dictation.recognition.endpointing import LEAD, TRAIL, Endpointer, Span, Utterance
from dictation.recognition.partials import DRAFT_STEP, Partials, words_after
from dictation.recognition.pause_punctuation import PendingPunctuation, recased
from dictation.recognition.policy import Commit, DecodeJob, GapReason, Policy
from dictation.recognition.windows import FOR_STOCK, FOR_STREAMING, LONGEST_WINDOW, Tail, Window
from models.recogniser import BEAM, Audio, Request, Word, text_of, to_samples
from scribe_live.language.sentences import split_mark

NO_AUDIO: Audio = np.zeros(0, np.float32)

_SHORT_PAUSE = to_samples(0.25)
_THINKING_PAUSE = to_samples(4)  # After this much silence, held punctuation is kept as first decoded.
_STALE_DRAFT = to_samples(1)
_UNVERIFIABLE = 0.4  # A guess with a word this improbable would fail verification.
_ACROSS_PAUSE = to_samples(0.8)  # How much speech on each side of a pause helps to choose its punctuation.
_END_OF_WORD = to_samples(0.15)
_LIKELY, _MAYBE_NOISE = 0.6, 0.1
_LONG_QUEUE = 2
_SURELY_FOREIGN = to_samples(2)  # Less speech than this waits for more, unless its utterance is over.


class CommitPolicy(Policy):
    def __init__(self, template: Request, start: int = 0, context: str = "", streams: bool = False) -> None:
        """Each pass is `template` with its audio filled in. `context` is the text before sample `start`.

        `streams` says that the model was trained on running speech, and writes only words that have ended.
        """
        self._template, self._streams = template, streams
        self._pace = FOR_STREAMING if streams else FOR_STOCK
        self.endpointer = Endpointer(start)
        self._utterances = self.endpointer.utterances
        self._tail = Tail(self.endpointer, context)
        self._partials = Partials(self.endpointer, self._tail, self._pace.draft_overlap)
        self.committed_to = self._flushed_at = start
        self._step = self._pace.step
        # A dictation that goes on after a crash may start with the end of a word that is final already.
        self._explained_to = start + _END_OF_WORD if start else 0

        self._latest: DecodeJob | None = None
        self._pending: list[Word] = []  # The latest pass's words that are not committed yet.
        self._final = 0  # How many of those are final.
        self._is_foreign = False
        self._resumed_at: int | None = None  # Where the latest pass took up speech again after skipping some.
        self._second_try = False
        self._furthest = Word("")  # The last word that any pass found likely.

        self._held_mark: PendingPunctuation | None = None
        self._chosen_mark: str | None = None  # What a pass across the pause chose in place of the held mark.
        self._next_spelling = ""  # How that pass spelt the word after the pause.

    @property
    def holds_mark(self) -> bool:
        return self._held_mark is not None

    @property
    def partial(self) -> str:
        drafts = [word for each in self._utterances for word in self._partials.of(each)]
        return self.respell(self._shown_mark + text_of(self._pending + drafts))

    @property
    def _shown_mark(self) -> str:
        """The held mark, until a pass across the pause has words of its own to show."""
        return self._held_mark.mark if self._held_mark and not self._pending else ""

    def add(self, audio: Audio) -> None:
        self.endpointer.add(audio)
        self._forget_silence()

    def _forget_silence(self) -> None:
        if self.idle:
            self._tail.cut(self.now - 2 * LEAD)

    def flush(self) -> None:
        self.endpointer.close_utterance()
        self._flushed_at = self.now

    def next_draft(self) -> DecodeJob | None:
        if self.idle or self._is_foreign or self._is_decoded(utterance := self._utterances[-1]):
            return None
        window = self._partials.next_window(self._pending, self._audio_end(utterance), self._shown_mark)
        return self._job(utterance, window) if window else None

    def take_draft(self, job: DecodeJob, words: list[Word]) -> None:
        if job.utterance not in self._utterances or self._is_foreign or self._is_decoded(job.utterance):
            return
        if job.utterance is self._utterances[0]:
            final = self._tail.since(max(job.final_words, self._tail.count_at_cut))
            words = words_after(job.pending + words, final + self._pending)
        self._partials.keep(job.utterance, words)

    def next_final(self) -> DecodeJob | None:
        if self.idle or self._is_decoded(utterance := self._utterances[0]):
            return None
        end = self._audio_end(utterance)
        if self._held_mark and not self._streams:
            return self._mark_job(self._held_mark, utterance, end)
        paused = utterance.closed_at is not None or end >= utterance.end + _SHORT_PAUSE
        if not paused and not self._is_due(utterance, end):
            return None
        window = self._tail.window(utterance, [], self._pace.final_overlap, end)
        if self._held_mark:  # A streaming model writes the mark and the next words in one pass.
            window = window.after(self._held_mark.window)
        elif self._streams:
            window = window.led_in(utterance.start)
        if paused and window.span.end == end:
            guess = self._guess(utterance, end) if self._streams else ""
            return self._job(utterance, window, guess=guess, beam=BEAM)
        guess = split_mark(self._guess(utterance, end))[0]
        horizon = len(window.audio) - finality.SHORTEST_WAIT
        return self._job(
            utterance,
            window,
            guess=guess,
            horizon=horizon,
            beam=BEAM if self._streams and self._in_doubt else 1,
        )

    def _mark_job(self, held: PendingPunctuation, utterance: Utterance, end: int) -> DecodeJob | None:
        """A pass across the pause for its punctuation alone, once there is enough speech after it."""
        if utterance.closed_at is None and end < utterance.start + _ACROSS_PAUSE:
            return None
        window = self._tail.window(utterance, [], 0, min(end, utterance.start + 2 * _ACROSS_PAUSE))
        guess = held.mark + text_of(self._partials.of(utterance)[:2])
        return self._job(utterance, window.after(held.window), guess=guess, mark=held.weighed_mark, horizon=0)

    @property
    def _in_doubt(self) -> bool:
        return any(word.probability < _UNVERIFIABLE for word in self._pending[:-1] if word.spaced)

    def _guess(self, utterance: Utterance, end: int) -> str:
        """The provisional text, if it is worth verifying."""
        draft = self._partials.of(utterance)
        if self._in_doubt or self._partials.decoded_to <= end - _STALE_DRAFT or not (draft or self._streams):
            return ""
        return self._shown_mark + text_of(self._pending + draft)

    def _is_due(self, utterance: Utterance, end: int) -> bool:
        """Whether a pass in the middle of speech should start now."""
        if utterance.end < self.now - DRAFT_STEP:
            return False  # A pause may be starting.
        if (
            not self._streams
            and self._pending
            and end < finality.final_at(self._pending[0]) < end + self._step // 2
        ):
            return False  # It would just miss the next word, which would then wait for a whole pass more.
        decoded_to = self._latest.window.span.end if self._latest else utterance.start + self._pace.step
        return end - decoded_to >= self._step

    def take_final(self, job: DecodeJob, words: list[Word], *later: list[Word]) -> None:
        words = [word.shifted(job.window.origin) for word in words if word.text.strip()]
        if self._held_mark and not self._streams:
            self._chosen_mark, self._next_spelling = self._held_mark.choose(words)
            return
        self._latest, self._is_foreign = job, any(word.foreign for word in words)
        # Passes are spaced by how long the last one took, so a slow machine makes fewer.
        self._step = min(max(self.now - job.started_at, self._pace.step), LONGEST_WINDOW // 2)
        words, self._resumed_at = gaps.before_skip(
            words * (not self._is_foreign), job.utterance, self.committed_to
        )
        first = next((word for word in words if word.spaced), None)
        if self._held_mark and first and first.probability < _MAYBE_NOISE and job.request.horizon is None:
            words = []  # The recogniser can tell a cough from a word only with no known words before it.
        if words and not job.window.known:
            # Any other model's first word keeps its case, which tells the formatter whether it punctuates.
            before = text_of(self._tail.words[-1:]) or "." * self._streams
            words[0] = recased(words[0], before, self._next_spelling)
        shown = self._pending + self._partials.of(job.utterance)
        self._pending, self._final = self._judged(job, words)
        sure = [word for word in self._pending if word.spaced and word.probability > _LIKELY]
        self._furthest = max([self._furthest, *sure], key=lambda word: word.start)
        is_whole = self._is_foreign or self._is_decoded(job.utterance)
        rest = [] if is_whole else words_after(shown, self._pending)
        self._partials.keep(job.utterance, rest or words[len(self._pending) :])

    def _judged(self, job: DecodeJob, words: list[Word]) -> tuple[list[Word], int]:
        """The words that have ended, and how many of them are final."""
        decoded_to, at_pause = job.window.span.end, job.request.horizon is None
        if self._streams:
            final = finality.final_by_evidence(words, job.pending, decoded_to, at_pause)
        else:
            words = [
                word for word in words if at_pause or word.end <= decoded_to - finality.SHORTEST_WAIT // 2
            ]
            final = finality.final_by_time(words, decoded_to + _SHORT_PAUSE * at_pause, at_pause)
        return words, min(final, finality.before_open_number(words, self._template.language))

    def next_commit(self) -> Commit | None:
        self._forget_silence()  # A sender that waits for room adds nothing meanwhile.
        job = self._latest
        if self._held_mark:
            return self._commit_mark(self._held_mark, job)
        if job is None:
            return None
        is_over = self._is_over(job.utterance)
        if self._is_foreign:
            return self._foreign_gap(job, is_over)
        if is_over:
            return self._close(job)
        count, self._final = self._final, 0
        if count and self._pending[count - 1].end > self.committed_to:
            if self._streams:
                self._split_off_mark(count - 1)  # The next pass, which hears more, writes it again.
            return self._commit(self._pending[:count])
        if len(job.window.span) >= LONGEST_WINDOW and job.final_words == self._tail.count:
            return self._go_on_after(job, self._pending, job.window.span.end - finality.SHORTEST_WAIT)
        return None

    def _commit_mark(self, held: PendingPunctuation, job: DecodeJob | None) -> Commit | None:
        """Commit the held mark, once it is decided. `job` is a streaming model's pass across the pause."""
        if job is None:
            if self._chosen_mark is None and not self._keeps_held_mark(held.window.span.end):
                return None
            mark = held.mark if self._chosen_mark is None else self._chosen_mark
        else:
            is_over = self._is_over(job.utterance)
            if not (self._final or is_over or self._is_foreign or len(job.window.span) >= LONGEST_WINDOW):
                return None
            mark = "" if self._pending else held.mark
            if self._pending and not split_mark(self._pending[0].text)[0]:
                mark, self._pending = self._pending[0].text, self._pending[1:]
                self._final = max(self._final - 1, 0)
        self._held_mark = self._chosen_mark = None
        words = [Word(mark, self.committed_to, self.committed_to)] if mark else []
        self._tail.extend(words, self.committed_to)
        self._tail.cut(self.committed_to)
        return Commit(tuple(words), Span(self.committed_to, self.committed_to), 0)

    def _keeps_held_mark(self, since: int) -> bool:
        """Whether the held mark is kept as first decoded: no speech follows it, or utterances are queued."""
        if len(self._utterances) > _LONG_QUEUE and not self._streams:
            return True
        resumed = self._utterances[0].start if self._utterances else self.now
        return resumed - since > _THINKING_PAUSE or since <= self._flushed_at <= resumed + _SHORT_PAUSE

    def _split_off_mark(self, at: int) -> str:
        """Make the mark of a pending word into a word of its own, and return it."""
        word = self._pending[at]
        stem, mark = split_mark(word.text)
        if stem.strip() and mark:
            self._pending[at : at + 1] = [replace(word, text=stem), Word(mark, word.end, word.end)]
        return mark

    def _close(self, job: DecodeJob) -> Commit:
        """Commit the rest of an utterance that has ended, and hold back its last punctuation."""
        utterance = job.utterance
        reached = max(self._end_of(self._pending), self._explained_to)
        has_lost = reached < utterance.end and gaps.has_lost(
            self._furthest, self._tail.words + self._pending, reached
        )
        if has_lost or gaps.has_speech_after(utterance, reached, utterance.end, self.endpointer.audio):
            return self._go_on_after(job, self._pending, utterance.end)
        mark = self._split_off_mark(len(self._pending) - 1) if self._pending else ""
        commit = self._commit(self._pending[: -1 if mark else None], utterance.end)
        if self._tail.count > self._tail.count_at_cut:
            window = self._tail.window(utterance, [], _ACROSS_PAUSE, self._audio_end(utterance))
            self._held_mark = PendingPunctuation(window, mark)
        self._next_spelling = ""
        self._partials.forget(self._utterances.popleft())
        return self._cut(commit)

    def _go_on_after(self, job: DecodeJob, words: list[Word], end: int) -> Commit:
        """Commit `words`, which leave speech before `end` unexplained, so that it is decoded on its own.

        If it was on its own already, it gets a second try with no prompt, and then becomes a gap.
        """
        if job.window.known or self._end_of(words) > self.committed_to:
            return self._cut(self._commit(words))
        if job.request.prompted:
            commit = self._cut(self._commit([]))
            self._second_try = True
            return commit
        return self._gap("no_words", min(end, self._resumed_at or end))

    def _foreign_gap(self, job: DecodeJob, is_over: bool) -> Commit | None:
        """Speech in another language becomes a gap at its next pause. It is judged with no known words."""
        if job.window.known:
            return self._cut(self._commit([]))
        end = min(job.window.span.end, job.utterance.end)
        is_enough = (
            job.request.horizon is None and job.utterance.speech_in(self.committed_to, end) > _SURELY_FOREIGN
        )
        if is_over or is_enough or len(job.window.span) >= LONGEST_WINDOW:
            return self._gap("other_language", end)
        return None

    def _gap(self, reason: GapReason, end: int) -> Commit:
        utterance = self._utterances[0]
        self.committed_to = max(self.committed_to, min(utterance.start, end))
        commit = replace(self._commit([], end), gap=reason)
        self._partials.forget(utterance)
        if utterance.closed_at is not None and end >= utterance.end:
            self._utterances.popleft()
        return self._cut(commit)

    def _cut(self, commit: Commit) -> Commit:
        """Start afresh: the next window begins where the commit ends, with no known words."""
        self._latest, self._pending, self._final, self._is_foreign = None, [], 0, False
        self._second_try = False
        self._tail.cut(self.committed_to)
        return commit

    def _end_of(self, words: list[Word]) -> int:
        return max([self.committed_to, *(word.end for word in words if word.spaced)])

    def _commit(self, words: list[Word], end: int | None = None) -> Commit:
        """Make the first pending words final, and all audio up to `end`, or else to where they end."""
        utterance = self._utterances[0]
        span = Span(self.committed_to, self._end_of(words) if end is None else max(end, self.committed_to))
        timed, at = [], span.start
        for word in words:
            start = min(max(utterance.trim(word).start, at), span.end) if word.spaced else at
            at = min(max(word.end, start), span.end) if word.spaced else at
            timed.append(Word(word.text, start, at, word.probability))
        self._pending, self.committed_to = self._pending[len(words) :], span.end
        self._tail.extend(timed, span.end)
        self._second_try &= not words
        return Commit(tuple(timed), span, utterance.speech_in(span.start, span.end))

    def _is_decoded(self, utterance: Utterance) -> bool:
        """Whether the final model has decoded all of the utterance so far, up to a pause."""
        latest = self._latest
        if latest is None or latest.utterance is not utterance:
            return False
        return latest.request.horizon is None and latest.window.span.end >= utterance.end

    def _is_over(self, utterance: Utterance) -> bool:
        """Whether the utterance has ended, and the final model has decoded all of it."""
        return utterance.closed_at is not None and self._is_decoded(utterance)

    def _audio_end(self, utterance: Utterance) -> int:
        return min(utterance.closed_at or self.now, utterance.end + TRAIL)

    def _job(self, utterance: Utterance, window: Window, **fields: Any) -> DecodeJob:
        request = replace(
            self._template,
            audio=window.audio,
            context=window.context,
            terms=self.terms,
            known=window.known,
            prompted=not self._second_try,
            **fields,
        )
        at_head = utterance is self._utterances[0]
        final_words, pending = (self._tail.count, self._pending) if at_head else (0, [])
        return DecodeJob(request, window, utterance, self.now, final_words, pending)
