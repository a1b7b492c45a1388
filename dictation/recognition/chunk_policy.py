"""The commit policy that decodes each stretch of speech once, with no prefix and no beam.

It serves a model that cannot go on from known words, or that has no time to. Speech is cut at pauses. If
none comes, the last word of a chunk may be cut off, so that word alone is decoded again with the next chunk.
Chunks that queue up are decoded as a batch, which takes little longer than one, so the lag stays bounded.

A translation waits for whole utterances, and has no partials. Hindi, Malayalam and Kannada put the verb and
its negation last, so no English word is safe before the end.
"""

from collections import deque
from collections.abc import Callable

import msgspec
from msgspec.structs import replace

from dictation.recognition import chunks
from dictation.recognition.chunks import Chunk
from dictation.recognition.endpointing import TRAIL, Endpointer, Span, Utterance
from dictation.recognition.finality import before_open_number
from dictation.recognition.pause_punctuation import recased
from dictation.recognition.policy import Commit, DecodeJob, Policy
from dictation.recognition.windows import Window
from models.recogniser import Audio, Cost, Request, Word, text_of, to_samples
from scribe_live.language.sentences import SENTENCE_ENDS, split_mark

_WORTH_A_CUT = 1.0  # Seconds. A cut costs accuracy, so it must bring the last words this much sooner.
_LONGEST_WAIT = to_samples(7)  # Speech is cut after this long, however cheap the model.
_NEARLY_DUE = to_samples(1.6)
_BREATH, _PAUSE, _SENTENCE_PAUSE = to_samples(0.09), to_samples(0.3), to_samples(0.5)
_AFTER_SPEECH = to_samples(0.2)  # Less than a pause, since speech is noticed only some time after it resumes.
_DRAFT_STEP = to_samples(0.25)
_CONTEXT_WORDS = 24


class _Waiting(msgspec.Struct):
    chunk: Chunk
    in_mid_speech: bool = False
    words: list[Word] | None = None


class ChunkPolicy(Policy):
    def __init__(
        self, template: Request, cost: Callable[[], Cost] | None, start: int = 0, context: str = ""
    ) -> None:
        """With no `cost`, an utterance is cut only if it is too long for one pass."""
        self.endpointer, self.committed_to = Endpointer(start), start
        self._template, self._cost = template, cost
        self._longest = chunks.longest_chunk(template)
        self.expected_lag = _LONGEST_WAIT // 2 if cost else self._longest
        self._context = [f" {word}" for word in context.split()[-_CONTEXT_WORDS:]]
        self._waiting: deque[_Waiting] = deque()
        self._cut_to = start  # Where the last chunk ends.
        self._tried_to = start  # Where the last chunk in mid-speech ended.
        self._provisional: list[Word] = []
        self._next_draft_at = start

    @property
    def partial(self) -> str:
        return self.respell(text_of(self._provisional))

    def add(self, audio: Audio) -> None:
        self.endpointer.add(audio)

    def flush(self) -> None:
        self.endpointer.close_utterance()

    def next_draft(self) -> DecodeJob | None:
        """Only while no pass is waiting or running."""
        speech = chunks.speech_after(self.endpointer, self._cut_to)
        if self._template.translate or self._waiting or not speech or speech.closed_at is not None:
            return None
        end = min(self.now, speech.end + TRAIL)
        if end < self._next_draft_at or end - max(speech.start, self._cut_to) > self._longest:
            return None
        return self._job([chunks.chunk_until(self.endpointer, speech, self._cut_to, end)])

    def take_draft(self, job: DecodeJob, words: list[Word]) -> None:
        # Drafts rest for as long as they run, which leaves the processor to the operator's other programs.
        self._next_draft_at = self.now + max(self.now - job.started_at, _DRAFT_STEP)
        if job.window.span.start >= self.committed_to:
            self._provisional = words

    def next_final(self) -> DecodeJob | None:
        while len(self._waiting) < chunks.BATCH and (waiting := self._next_chunk()):
            self._waiting.append(waiting)
            self._cut_to = waiting.chunk.span.end
        undecoded = [each.chunk for each in self._waiting if each.words is None]
        if not undecoded:
            return None
        return self._job(undecoded[:1] if undecoded[0].second_try else undecoded)

    def _next_chunk(self) -> _Waiting | None:
        if self._waiting and self._waiting[-1].in_mid_speech:  # Where the next one starts is not known yet.
            return None
        if chunk := chunks.next_chunk(self.endpointer, self._cut_to, self._longest):
            return _Waiting(chunk)
        speech = chunks.speech_after(self.endpointer, self._cut_to)
        # Past the longest chunk, `next_chunk` is about to cut it.
        if speech and self._cost and self.now - max(speech.start, self._cut_to) <= self._longest + TRAIL:
            return self._early_chunk(speech, self._cost())
        return None

    def _early_chunk(self, speech: Utterance, cost: Cost) -> _Waiting | None:
        """The start of an utterance that is still going on, if decoding it now is worth another pass."""
        start = max(speech.start, self._cut_to)
        worth = min(to_samples(max(cost.fixed, _WORTH_A_CUT) / max(cost.per_second, 0.01)), _LONGEST_WAIT)
        is_due = speech.end == self.now >= max(start + worth, self._tried_to + worth // 2)

        def will_do(pause: Span) -> bool:
            spoken = pause.start - start
            if len(pause) >= _SENTENCE_PAUSE and spoken >= to_samples(2 * cost.fixed):
                return True
            # Once a cut is due, even a catch of breath is a safer place for it than the middle of a word.
            shortest = _BREATH if is_due else _PAUSE
            return len(pause) >= shortest and spoken >= max(worth - _NEARLY_DUE, worth // 4)

        if pauses := list(filter(will_do, [*chunks.pauses_in(speech), Span(speech.end, self.now)])):
            end = pauses[-1].start + min(2 * len(pauses[-1]) // 3, _AFTER_SPEECH)
            return _Waiting(chunks.chunk_until(self.endpointer, speech, self._cut_to, end))
        if is_due:
            self._tried_to = self.now
            return _Waiting(chunks.chunk_until(self.endpointer, speech, self._cut_to, self.now), True)
        return None

    def take_final(self, job: DecodeJob, words: list[Word], *later: list[Word]) -> None:
        undecoded = [each for each in self._waiting if each.words is None]
        for waiting, result in zip(undecoded, (words, *later), strict=False):
            waiting.words = result

    def next_commit(self) -> Commit | None:
        while self._waiting and (words := self._waiting[0].words) is not None:
            if commit := self._settle(self._waiting.popleft(), words):
                return commit
        if chunks.drop_before(self.endpointer, self.committed_to):  # Its last pause turned out to be long.
            return Commit((), Span(self.committed_to, self.committed_to), 0)
        return None

    def _settle(self, waiting: _Waiting, words: list[Word]) -> Commit | None:
        chunk, spelt = waiting.chunk, text_of(self._provisional[:1])
        if waiting.in_mid_speech:
            chunk, words, self._provisional = self._before_last_word(chunk, words)
            self._cut_to = chunk.span.end
            if not words:
                return None
        else:
            self._provisional = []
            if words and not self._template.translate and self._ends_at_short_pause(chunk):
                words = [*words[:-1], _without_full_stop(words[-1])]
        if words and self._context and not self._template.translate:
            words = [recased(words[0], self._context[-1], spelt), *words[1:]]
        commit, rest = chunks.settle(chunk, words, self._template.translate)
        if rest:
            self._waiting.appendleft(_Waiting(rest))
        if not commit:
            return None
        start, self.committed_to = self.committed_to, rest.span.start if rest else chunk.span.end
        self._context = [*self._context, *(word.text for word in commit.words)][-_CONTEXT_WORDS:]
        chunks.drop_before(self.endpointer, self.committed_to)
        return commit if commit.gap else replace(commit, span=Span(start, commit.span.end))

    def _before_last_word(self, chunk: Chunk, words: list[Word]) -> tuple[Chunk, list[Word], list[Word]]:
        """The part of a chunk whose words have surely ended, those words, and the others."""
        if any(word.foreign for word in words):  # That is judged at a pause, on more speech.
            words = []
        count = before_open_number(words[:-1], self._template.language)
        while count and not 0 < words[count - 1].end < len(chunk.span) - _AFTER_SPEECH:
            count -= 1
        end = chunk.span.start + (words[count - 1].end if count else 0)
        return chunk.part(chunk.span.start, end), words[:count], words[count:]

    def _ends_at_short_pause(self, chunk: Chunk) -> bool:
        """A model ends whatever it is given with a full stop, so the pause has to bear it out."""
        end = chunk.span.end
        spans = self.endpointer.utterances[0].spans
        stopped = max((span.end for span in spans if span.start < end), default=end)
        return any(end < span.end and span.start - stopped < _SENTENCE_PAUSE for span in spans)

    def _job(self, some: list[Chunk]) -> DecodeJob:
        context = "" if self._template.translate else "".join(self._context)
        template = replace(self._template, terms=self.terms, context=context)
        first, *later = (chunk.request(template) for chunk in some)
        window = Window(some[0].span, first.audio, context, "")
        return DecodeJob(first, window, some[0].voiced, self.now, later=later)


def _without_full_stop(word: Word) -> Word:
    stem, mark = split_mark(word.text)
    return replace(word, text=stem) if stem.strip() and mark in SENTENCE_ENDS else word
