"""When to listen again, and which words are final. It has no clock: time is the audio that has arrived.

A quick model drafts. The final model checks the draft, or writes its own words where it differs, with the
last final words kept in its window so that no cut falls where it has to decide. A word is final once
enough speech has followed it, and the less sure the model is, the more that takes.
"""

import os

import msgspec
import regex
from rapidfuzz.distance import Levenshtein

from dictation.backlog import LEAD, TRAIL, UNEXPLAINED, Backlog, Span, Utterance
from models.recogniser import Audio, Request, Word, text_of, to_samples

_SHORT_PAUSE = to_samples(0.25)
_FINAL_STEP = to_samples(0.5)
_DRAFT_STEP = to_samples(0.09)
_FINAL_OVERLAP = to_samples(float(os.environ.get("OV", 2.5)))
_DRAFT_OVERLAP = to_samples(0.8)
_LONGEST_PASS = to_samples(12)
_LONGEST_DRAFT = to_samples(7)
_CONTEXT_WORDS = 24

# A word at least this probable is final once this much audio has followed it.
_WAITS = eval(os.environ.get("WAITS", "((0.85, 0.5), (0.6, 1.0), (0.0, 2.0))"))
_WAITS = tuple((p, to_samples(s)) for p, s in _WAITS)
_LEAST_WAIT = _WAITS[0][1]

_LAST_MARKS = regex.compile(r"[.,;:?!।॥\-–—]+$")


class Pass(msgspec.Struct, frozen=True):
    """One question for a recogniser, and where it was asked."""

    request: Request
    span: Span
    utterance: Utterance
    after: list[Word] | None
    """For a draft that goes on from the final model: the words between the last final one and the answer."""
    committed: int
    at: int


class Heard(msgspec.Struct, frozen=True):
    """Final words. All audio before `span.end` is dealt with, and `speech` samples of `span` were voiced."""

    words: tuple[Word, ...]
    span: Span
    speech: int


class CommitPolicy:
    def __init__(self, language: str, start: int = 0, context: str = "") -> None:
        self.terms: tuple[str, ...] = ()
        self._language = language
        self._backlog = Backlog(start)
        self._settled = self._floor = start
        self._recent = [Word(f" {word}", -1, -1) for word in context.split()[-_CONTEXT_WORDS:]]
        self._in_utterance = 0  # How many of the recent words belong to the utterance at hand.
        self._committed = 0
        self._pending: list[Word] = []  # The final model's words that are not final yet.
        self._drafts: dict[Utterance, list[Word]] = {}  # The quick model's words after those.
        self._latest: Pass | None = None
        self._drafted_to = start
        self._step = _FINAL_STEP

    @property
    def now(self) -> int:
        return self._backlog.now

    @property
    def lag(self) -> int:
        """The speech that has arrived and is not final."""
        return sum(max(0, each.end - max(each.start, self._settled)) for each in self._backlog.utterances)

    @property
    def buffered(self) -> int:
        return len(self._backlog)

    @property
    def idle(self) -> bool:
        return not self._backlog.utterances

    @property
    def partial(self) -> str:
        return text_of(self._pending) + "".join(
            text_of(self._drafts.get(each, [])) for each in self._backlog.utterances
        )

    def add(self, audio: Audio) -> None:
        self._backlog.add(audio)
        if self.idle:
            self._floor = max(self._floor, self.now - 2 * LEAD)
            self._backlog.forget_before(self._floor)

    def flush(self) -> None:
        """End the utterance here, without waiting for a pause."""
        self._backlog.close_utterance()

    def next_draft(self) -> Pass | None:
        if self.idle or self._reached(utterance := self._backlog.utterances[-1]):
            return None
        end = self._heard_to(utterance)
        after = self._pending if utterance is self._backlog.utterances[0] else None
        if after is None:  # The final model is still on an earlier utterance.
            start, known = max(utterance.start - LEAD, self._backlog.utterances[-2].end), ""
            before = text_of(self._recent + self._pending + self._drafts.get(self._backlog.utterances[0], []))
        else:
            start, before, known = self._overlap(utterance, after, _DRAFT_OVERLAP)
        if end - self._drafted_to < _DRAFT_STEP or end - start > _LONGEST_DRAFT:
            return None
        self._drafted_to = end
        return self._pass(utterance, Span(start, end), before, known, after)

    def take_draft(self, asked: Pass, words: list[Word]) -> None:
        if asked.utterance not in self._backlog.utterances or self._reached(asked.utterance):
            return
        if asked.utterance is self._backlog.utterances[0]:
            since = self._in_utterance if asked.after is None else self._committed - asked.committed
            passed = self._recent[len(self._recent) - since :] + self._pending
            words = _beyond([*(asked.after or []), *words], passed)
        self._drafts[asked.utterance] = words

    def next_final(self) -> Pass | None:
        if self.idle or self._reached(utterance := self._backlog.utterances[0]):
            return None
        start, before, known = self._overlap(utterance, [], _FINAL_OVERLAP)
        end = min(self._heard_to(utterance), start + _LONGEST_PASS)
        paused = end >= utterance.end + _SHORT_PAUSE or (
            utterance.closed_at is not None and end >= utterance.end
        )
        if paused:
            return self._pass(utterance, Span(start, end), before, known)
        asked_to = self._latest.span.end if self._latest else utterance.start + _LEAST_WAIT
        if end - asked_to < self._step and end - start < _LONGEST_PASS:
            return None
        if utterance.end < self.now - _DRAFT_STEP and end == self.now:
            return None  # A pause may be starting, and is worth the wait.
        draft = self._drafts.get(utterance) if self._drafted_to > end - 2 * _FINAL_STEP else None
        guess = _LAST_MARKS.sub("", text_of(self._pending + draft)) if draft else ""
        asked = self._pass(utterance, Span(start, end), before, known)
        request = msgspec.structs.replace(asked.request, guess=guess, horizon=end - start - _LEAST_WAIT)
        return msgspec.structs.replace(asked, request=request)

    def take_final(self, asked: Pass, words: list[Word]) -> None:
        words = [word.shifted(asked.span.start) for word in words if word.text.strip()]
        shown = self._pending + self._drafts.get(asked.utterance, [])
        self._latest = asked
        # A slow model, or a busy machine, is asked less often.
        self._step = min(max(self.now - asked.at, _FINAL_STEP), _LONGEST_PASS // 2)
        if asked.request.horizon is None:
            self._pending = words
        else:
            self._pending = [word for word in words if word.end <= asked.span.end - _LEAST_WAIT // 2]
        rest = [] if self._reached(asked.utterance) else _beyond(shown, self._pending)
        self._drafts[asked.utterance] = rest or words[len(self._pending) :]

    def settle(self) -> Heard | None:
        """The words that have become final, by a pass or by the passing of silence."""
        if self._latest is None:
            return None
        asked, utterance = self._latest, self._latest.utterance
        if utterance.closed_at is not None and self._reached(utterance):
            return self._close(utterance)
        count = next((at for at, word in enumerate(self._pending) if not _is_ripe(word, asked)), None)
        words = self._pending[:count]
        if words and asked.request.horizon is None and count is None:
            # What follows a short pause tells a comma from a full stop, so the last word waits for it.
            words = words[:-1]
        if len(asked.span) >= _LONGEST_PASS and not words:
            self._latest = None
            return self._give_up(asked)
        return self._commit(words, words[-1].end) if words else None

    def _close(self, utterance: Utterance) -> Heard:
        words = self._pending
        reached = words[-1].end if words else self._settled
        self._latest = None
        if reached > self._settled and utterance.speech_in(reached, utterance.end) > UNEXPLAINED:
            heard = self._commit(words, reached)
        else:
            heard = self._commit(words, utterance.end)
            del self._drafts[self._backlog.utterances.popleft()]
        self._in_utterance, self._floor = 0, self._settled
        return heard

    def _give_up(self, asked: Pass) -> Heard:
        """A whole window of voice gave no word that could be placed: take what there is, and move on."""
        heard = self._commit(self._pending, asked.span.end - _LEAST_WAIT)
        self._in_utterance, self._floor = 0, self._settled
        return heard

    def _commit(self, words: list[Word], end: int) -> Heard:
        utterance, span = self._backlog.utterances[0], Span(self._settled, max(end, self._settled))
        timed = []
        for word in words:
            start = min(max(utterance.trim(word).start, self._settled), span.end)
            self._settled = min(max(word.end, start), span.end)
            timed.append(Word(word.text, start, self._settled, word.probability))
        self._settled = span.end
        self._pending = self._pending[len(words) :]
        self._recent = (self._recent + timed)[-4 * _CONTEXT_WORDS :]
        self._committed += len(words)
        self._in_utterance = min(self._in_utterance + len(words), len(self._recent))
        self._floor = max(self._floor, self._settled - 2 * _FINAL_OVERLAP - LEAD)
        self._backlog.forget_before(self._floor)
        return Heard(tuple(timed), span, utterance.speech_in(span.start, span.end))

    def _reached(self, utterance: Utterance) -> bool:
        """Whether the final model has heard all of the utterance so far, up to a pause."""
        latest = self._latest
        return (
            latest is not None
            and latest.utterance is utterance
            and latest.request.horizon is None
            and latest.span.end >= utterance.end
        )

    def _heard_to(self, utterance: Utterance) -> int:
        return min(utterance.closed_at or self.now, utterance.end + TRAIL)

    def _overlap(self, utterance: Utterance, after: list[Word], length: int) -> tuple[int, str, str]:
        """Where a window starts, the text before it, and the known words inside it."""
        words = self._recent + after
        first = len(self._recent) - self._in_utterance
        start, cut = max(utterance.start - LEAD, self._floor), first
        for at in range(first + 1, len(words)):
            if words[at].start <= words[-1].end - length or words[at - 1].start < self._floor:
                start, cut = max(words[at - 1].end, self._floor), at
        return start, text_of(words[:cut][-_CONTEXT_WORDS:]), text_of(words[cut:])

    def _pass(
        self, utterance: Utterance, span: Span, before: str, known: str, after: list[Word] | None = None
    ) -> Pass:
        request = Request(
            audio=self._backlog.audio(span),
            language=self._language,
            context=before,
            terms=self.terms,
            known=known,
        )
        return Pass(request, span, utterance, after, self._committed, self.now)


def _is_ripe(word: Word, asked: Pass) -> bool:
    wait = next(wait for probability, wait in _WAITS if word.probability >= probability)
    return word.end + wait <= asked.span.end + (_SHORT_PAUSE if asked.request.horizon is None else 0)


def _beyond(words: list[Word], passed: list[Word]) -> list[Word]:
    """What is left of `words` after the part that `passed`, another hearing of its start, covers."""

    def letters(some: list[Word]) -> str:
        return regex.sub(r"[\p{P}\s]", "", text_of(some).lower())

    target = letters(passed)
    count = min(range(len(words), -1, -1), key=lambda n: Levenshtein.distance(letters(words[:n]), target))
    return [word for word in words[count:] if word.text.startswith(" ")]
