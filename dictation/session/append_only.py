"""Live transcription for a protocol with no edits: final phrases, and the pauses between them.

Pauses are measured in the audio, so they fall in the same places however fast it arrives.
"""

import asyncio
import math
from collections.abc import Callable, Sequence
from itertools import pairwise

import msgspec

from dictation.document.entries import Untranscribed
from dictation.document.gaps import note_for, run_for
from dictation.document.runs import Run, text_in, whole_words
from dictation.engines.engine import Engine
from dictation.formatting import Conventions, Term
from dictation.recognition.commit_policy import NO_AUDIO
from dictation.recognition.endpointing import LEAD, Span, Utterance
from dictation.recognition.modes import transcription_policy
from dictation.recognition.policy import Commit
from dictation.recognition.streaming import Transcriber
from dictation.session.stable_prefix import StablePrefix
from models.recogniser import Audio, Request, to_samples

NUMBER_WAIT = to_samples(3)
_LONGEST_HOLD = to_samples(4)
_SILENCE_STEP = to_samples(1)
_DRAFT_PROBABILITY = 0.5  # A draft has no probabilities.


class Pauses(msgspec.Struct, frozen=True, kw_only=True):
    """The samples of silence after which each thing happens. None means never."""

    ends_speech: int | None = 0
    ends_utterance: int | None = None
    ends_number: int = NUMBER_WAIT
    """Whatever the others say, an unfinished number waits this long for its rest."""


class Phrase(msgspec.Struct, frozen=True):
    """Final phrases follow each other without a break. A provisional one stands for all words after them.

    A gap is a final phrase of its own, whose one word is the note. So is each second of silence, with no
    words, since some clients end a turn by adding those up.
    """

    words: list[Run]
    span: Span
    final: bool = True
    ends_speech: bool = False
    flushed: bool = False


class SpeechStart(msgspec.Struct, frozen=True):
    at: int


class UtteranceEnd(msgspec.Struct, frozen=True):
    at: int


StreamEvent = Phrase | SpeechStart | UtteranceEnd


class AppendOnlyStream:
    def __init__(
        self,
        engine: Engine,
        template: Request,
        conventions: Conventions,
        pauses: Pauses,
        report: Callable[[StreamEvent], None],
    ) -> None:
        self._policy = transcription_policy(engine, template, conventions.mode)
        self._transcriber = Transcriber(engine, self._policy, self._on_report)
        self._prefix = StablePrefix(conventions)
        self._pauses = pauses
        self._report = report
        self._final_to = self._spoken_to = self._last_word = 0
        self._announced: Utterance | None = None
        self._provisional = ""
        self._in_speech = self._in_utterance = self._resting = False
        self._flushing: tuple[asyncio.Event, bool] | None = None
        self.run = self._transcriber.run
        self.wait_for_capacity = self._transcriber.wait_for_capacity

    def set_terms(self, terms: Sequence[Term]) -> None:
        self._policy.terms = tuple(term.written for term in terms)
        self._prefix.set_terms(terms)

    def add(self, audio: Audio) -> None:
        self._resting = False
        self._transcriber.add(audio)
        for utterance in self._policy.endpointer.utterances:
            if not self._announced or utterance.start >= self._announced.end:
                self._announced = utterance
                self._report(SpeechStart(utterance.start))
        self._advance()

    def rest(self) -> None:
        """No audio is coming. A pause that has begun counts as a long one."""
        self._resting = True
        self._advance()

    async def flush(self, *, requested: bool) -> None:
        """Return once all audio so far is final. Add none meanwhile."""
        self._flushing = (flushed := asyncio.Event()), requested
        self._transcriber.flush()
        self._advance()
        await flushed.wait()

    @property
    def _onsets(self) -> list[int]:
        """Where each utterance starts that is not final yet."""
        return [utterance.start for utterance in self._policy.endpointer.utterances]

    @property
    def _silence(self) -> float:
        if onsets := self._onsets:
            return onsets[0] - self._spoken_to
        return math.inf if self._resting else self._policy.now - self._spoken_to

    def _has_lasted(self, pause: int | None) -> bool:
        number_wait = self._pauses.ends_number if self._prefix.unfinished else 0
        return pause is not None and self._silence >= max(pause, number_wait, 1)

    @property
    def _is_over(self) -> bool:
        ends = self._pauses.ends_speech, self._pauses.ends_utterance, _LONGEST_HOLD
        return any(map(self._has_lasted, ends))

    def _advance(self) -> None:
        self._on_report(None)
        if self._policy.holds_mark:
            self._transcriber.add(NO_AUDIO)  # Makes the policy check whether the held mark is final now.

    def _on_report(self, report: object) -> None:
        if isinstance(report, Commit) and report.words:
            self._spoken_to = report.span.end
            self._prefix.add(report.words)
        elif isinstance(report, Commit) and report.gap:
            self._send(self._prefix.release_all())
            gap = Untranscribed(report.span.start, report.span.end, report.gap)
            self._spoken_to = gap.end
            self._send([run_for(gap, f" {note_for(gap)}")])
        policy = self._policy
        if policy.holds_mark:
            if policy.idle and (self._flushing or self._is_over):
                policy.flush()  # Nothing follows that could help to choose the mark.
                return
            self._send(self._prefix.release())
        elif self._flushing and policy.idle:
            (flushed, requested), self._flushing = self._flushing, None
            words = self._prefix.release_all(last=True)
            self._send(words, ends_speech=True, flushed=requested, always=True)
            flushed.set()
        elif self._is_over:
            self._end_phrase()
        else:
            self._send(self._prefix.release())
        self._send_silence()
        self._send_provisional()

    def _end_phrase(self) -> None:
        words = self._prefix.release_all() if self._prefix.words else []
        ends_speech = self._has_lasted(self._pauses.ends_speech)
        self._send(words, ends_speech=ends_speech, always=ends_speech and self._in_speech)
        if self._in_utterance and self._has_lasted(self._pauses.ends_utterance):
            self._in_utterance = False
            self._report(UtteranceEnd(self._last_word))

    def _send(
        self, words: list[Run], *, ends_speech: bool = False, flushed: bool = False, always: bool = False
    ) -> None:
        if not (words or always):
            return
        if words:
            self._in_speech = self._in_utterance = True
            self._last_word = words[-1].end
        end = max(self._last_word, self._spoken_to if ends_speech else 0)
        span = Span(self._final_to, max(self._final_to, end))
        self._report(Phrase(words, span, ends_speech=ends_speech and self._in_speech, flushed=flushed))
        self._final_to, self._provisional = span.end, ""
        self._in_speech &= not ends_speech

    def _send_silence(self) -> None:
        if self._policy.holds_mark or self._prefix.words:
            return
        silent_to = min([self._policy.now, *self._onsets]) - LEAD  # A word may start before its voice.
        while (end := self._final_to + _SILENCE_STEP) <= silent_to:
            self._report(Phrase([], Span(self._final_to, end)))
            self._final_to, self._provisional = end, ""

    def _send_provisional(self) -> None:
        held, partial, now = self._prefix.words, self._policy.partial, self._policy.now
        if (text := text_in(held) + partial) == self._provisional:
            return
        self._provisional = text
        # A draft has no times either, so its words share the audio that is not final.
        mark, *texts = partial.split(" ")
        start = min(max([self._spoken_to, *self._onsets[:1]]), now)
        edges = [start + (now - start) * index // max(len(texts), 1) for index in range(len(texts) + 1)]
        drafts = [
            Run(f" {t}", "", *times, _DRAFT_PROBABILITY)
            for t, times in zip(texts, pairwise(edges), strict=True)
        ]
        words = whole_words([*held, Run(mark, "", self._spoken_to, self._spoken_to), *drafts])
        self._report(Phrase(words, Span(self._final_to, now), final=False))
