"""The commit policy that decodes each stretch of speech once, with no prefix and no beam.

It serves a model that cannot go on from known words, or that has no time to. Speech is cut at pauses. If
none comes, the last word of a chunk may be cut off, so that word alone is decoded again with the next chunk.
Chunks that queue up are decoded as a batch, which takes little longer than one, so the lag stays bounded.

A translation waits for whole utterances, and has no partials. Hindi, Malayalam and Kannada put the verb and
its negation last, so no English word is safe before the end.
"""

from collections import deque
from collections.abc import Callable
from typing import Literal

import msgspec
from msgspec.structs import replace

from dictation.recognition import chunks
from dictation.recognition.chunks import Chunk
from dictation.recognition.endpointing import TRAIL, Endpointer, Span, Utterance
from dictation.recognition.finality import before_open_number
from dictation.recognition.pause_punctuation import recased
from dictation.recognition.policy import Commit, DecodeJob, Policy
from dictation.recognition.windows import CONTEXT_WORDS, Window
from models.recogniser import Audio, Cost, Request, Word, text_of, to_samples
from scribe_live.language.normalise import text_key
from scribe_live.language.sentences import SENTENCE_ENDS, split_mark

# A cut costs some accuracy and another pass. So speech is cut only once its words would take this many
# seconds to decode, and this many times a pass's fixed cost.
_WORTH_A_CUT, _WORTH_A_PASS = 1.0, 3
_LONGEST_WAIT = to_samples(7)  # Speech is cut after this long, however cheap the model.
_NEARLY_DUE = to_samples(2.2)  # A pause that comes this little before a cut is due is a safer place for it.
_PAUSE, _SENTENCE_PAUSE = to_samples(0.3), to_samples(0.5)
_AFTER_SPEECH = to_samples(0.2)  # Less than a pause, since speech is noticed only some time after it resumes.
_DRAFT_STEP = to_samples(0.25)
_NO_WORD = Word("", probability=0)


class _Waiting(msgspec.Struct):
    chunk: Chunk
    cut: Literal["in a word", "at a pause", None] = None
    """Where it was cut from an utterance that was going on. Its last words may then be held over."""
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
        self._context = [f" {word}" for word in context.split()[-CONTEXT_WORDS:]]
        self._waiting: deque[_Waiting] = deque()
        # Words are final up to `committed_to`, and chunks are waiting from there up to `_cut_to`. An early
        # chunk's last words may be given back, so `_tried_to` keeps the same audio from being tried again.
        self._cut_to = self._tried_to = start
        self._provisional: list[Word] = []
        self._held_over = _NO_WORD  # The first word that the last chunk left for the next.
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
        if self._waiting and self._waiting[-1].cut:  # Where the next one starts is not known yet.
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
        work = max(_WORTH_A_CUT, _WORTH_A_PASS * cost.fixed)
        worth = min(to_samples(work / max(cost.per_second, 0.01)), _LONGEST_WAIT)

        def will_do(pause: Span) -> bool:
            # A scrap is heard badly alone, but a word that was held over has waited for a pass already.
            least = max(worth - _NEARLY_DUE, 0 if self._held_over.text else worth // 4)
            if len(pause) >= _SENTENCE_PAUSE:
                least = min(least, to_samples(2 * cost.fixed))
            return len(pause) >= _PAUSE and pause.start >= max(start + least, self._tried_to)

        if pauses := list(filter(will_do, [*chunks.pauses_in(speech), Span(speech.end, self.now)])):
            self._tried_to = pauses[-1].start + _AFTER_SPEECH
        elif speech.end == self.now >= max(start + worth, self._tried_to + worth // 2):
            self._tried_to = self.now
        else:
            return None
        chunk = chunks.chunk_until(self.endpointer, speech, self._cut_to, self._tried_to)
        return _Waiting(chunk, "at a pause" if pauses else "in a word")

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
        chunk = waiting.chunk
        if self._template.translate:
            return self._commit(chunk, words)
        held = self._held_over
        chunk = replace(chunk, has_word=held.end > held.start)
        words = without_echo(words, self._context, held.text)
        if words and self._context:
            words = [recased(disputed_by(held, words[0]), self._context[-1], held.text), *words[1:]]
        count, goes_on = len(words), self._ends_at_short_pause(chunk)
        if waiting.cut == "in a word" or (waiting.cut and goes_on):
            count = self._ended(words, len(chunk.span), waiting.cut == "in a word")
        self._provisional = [word for word in words[count:] if not word.foreign]
        if count < len(words) or waiting.cut == "in a word":
            self._cut_to = chunk.span.start + (words[count - 1].end if count else 0)
            if not count:
                return None
            chunk, words = chunk.part(chunk.span.start, self._cut_to), words[:count]
        elif words and goes_on:
            words = [*words[:-1], _without_full_stop(words[-1])]
        if words or chunk.second_try:
            self._held_over = next(iter(self._provisional), _NO_WORD)
        return self._commit(chunk, words)

    def _commit(self, chunk: Chunk, words: list[Word]) -> Commit | None:
        commit, rest = chunks.settle(chunk, words, self._template.translate)
        if rest:
            self._waiting.appendleft(_Waiting(rest))
        if not commit:
            return None
        spoken_to = max([chunks.end_of_speech(chunk.voiced, commit.span.end), *(w.end for w in commit.words)])
        span = Span(self.committed_to, max(min(spoken_to, commit.span.end), self.committed_to))
        self.committed_to = span.end
        self._context = [*self._context, *(word.text for word in commit.words)][-CONTEXT_WORDS:]
        chunks.drop_before(self.endpointer, self.committed_to)
        return commit if commit.gap else replace(commit, span=span)

    def _ended(self, words: list[Word], length: int, in_a_word: bool) -> int:
        """How many words of an early chunk are surely whole, and are not the start of a longer number."""
        if any(word.foreign for word in words):  # That is judged on more speech.
            return 0
        count = before_open_number(words[:-1] if in_a_word else words, self._template.language)
        while 0 < count < len(words) and not 0 < words[count - 1].end < length - _AFTER_SPEECH:
            count -= 1
        return count

    def _ends_at_short_pause(self, chunk: Chunk) -> bool:
        """A model ends whatever it is given with a full stop, so the pause has to bear it out."""
        end, utterance = chunk.span.end, self.endpointer.utterances[0]
        stopped = chunks.end_of_speech(utterance, end)
        return any(end < span.end and span.start - stopped < _SENTENCE_PAUSE for span in utterance.spans)

    def _job(self, some: list[Chunk]) -> DecodeJob:
        context = "" if self._template.translate else "".join(self._context)
        template = replace(self._template, terms=self.terms, context=context)
        first, *later = (chunk.request(template) for chunk in some)
        window = Window(some[0].span, first.audio, context, "")
        return DecodeJob(first, window, some[0].voiced, self.now, later=later)


def _without_full_stop(word: Word) -> Word:
    stem, mark = split_mark(word.text)
    return replace(word, text=stem) if stem.strip() and mark in SENTENCE_ENDS else word


def without_echo(words: list[Word], before: list[str], held_over: str) -> list[Word]:
    """Words that were timed too early come again after the cut, in front of the word that was held over."""
    keys, earlier = [text_key(word.text) for word in words], list(map(text_key, before))
    held = text_key(held_over)
    if held and held in keys:
        count = keys.index(held)
        if count and keys[:count] == earlier[-count:] and not keys[0].startswith(held):
            return words[count:]
    return words


def disputed_by(held_over: Word, word: Word) -> Word:
    """The first word after a cut is in doubt if the pass before was sure of another, which may be lost."""
    held = text_key(held_over.text)
    if text_key(word.text).startswith(held[: (len(held) + 1) // 2]):
        return word
    return replace(word, probability=min(word.probability, 1 - held_over.probability))
