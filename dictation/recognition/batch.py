"""Transcribe a whole recording as fast as the machine allows: cut it at pauses, and decode in batches."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import accumulate, chain, islice, pairwise

import msgspec

from dictation.recognition import gaps
from dictation.recognition.endpointing import (
    LEAD,
    LONG_PAUSE,
    TRAIL,
    Endpointer,
    Span,
    Utterance,
)
from dictation.recognition.policy import Commit, GapReason
from models.audio import quietest
from models.languages import language_of
from models.lineup import Lineup
from models.recogniser import SAMPLE_RATE, Audio, Request, Word, to_samples
from scribe_live.errors import ScribeError

LONGEST_TRANSLATED = to_samples(20)
"""Longer than other chunks, since half a sentence is translated badly."""

_LONGEST_CHUNK = to_samples(11)
_TOKENS_IN_CHUNK = 440
_BATCH = 6
_QUIET = to_samples(0.1)


class Chunk(msgspec.Struct, frozen=True):
    span: Span
    audio: Audio
    voiced: Utterance
    """Where the speech in it lies."""

    def audio_of(self, span: Span) -> Audio:
        return self.audio[span.start - self.span.start : span.end - self.span.start]


class Decoder(msgspec.Struct, frozen=True):
    """How passes reach a model. Without `transcribe_batch`, they are sent one by one."""

    model: str
    transcribe: Callable[[Request], list[Word]]
    transcribe_batch: Callable[[Sequence[Request]], list[list[Word]]] | None = None
    workers: int = 1
    translates: bool | None = None
    """None if only the model's name can tell."""

    @classmethod
    def of(cls, lineup: Lineup) -> "Decoder":
        final = lineup.final
        return cls(final.name, final.transcribe, final.transcribe_batch, lineup.workers, final.translates)


def transcribe(blocks: Iterable[Audio], decoder: Decoder, template: Request) -> Iterator[Commit]:
    """`template` gives the language, terms and beam. Only a few batches are in memory at a time."""
    fitting = _TOKENS_IN_CHUNK * SAMPLE_RATE // language_of(template.language).token_rate
    longest = LONGEST_TRANSLATED if template.translate else min(_LONGEST_CHUNK, fitting)
    faults: list[ScribeError] = []

    def undamaged_part() -> Iterator[Audio]:
        try:
            yield from blocks
        except ScribeError as fault:  # The words before a damaged stretch still come out.
            faults.append(fault)

    chunks = cut_into_chunks(undamaged_part(), longest)
    running: list[Future[list[Commit]]] = []
    pool = ThreadPoolExecutor(decoder.workers)
    try:
        while (group := list(islice(chunks, 2 * _BATCH * decoder.workers))) or running:
            # The next group is queued before the last one is awaited, so that no worker idles.
            earlier = running
            running = [
                pool.submit(_decode_batch, decoder, each, template)
                for each in _batches(group, decoder.workers)
            ]
            commits = chain.from_iterable(result.result() for result in earlier)
            yield from sorted(commits, key=lambda each: each.span.start)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    if faults:
        raise faults[0]


def _batches(chunks: list[Chunk], workers: int) -> list[list[Chunk]]:
    """Chunks of similar length go together, since a batch is padded to one window. The longest first."""
    chunks = sorted(chunks, key=lambda chunk: -len(chunk.span))
    count = min(math.ceil(len(chunks) / (_BATCH * workers)) * workers, len(chunks))
    return [
        chunks[len(chunks) * index // count : len(chunks) * (index + 1) // count] for index in range(count)
    ]


def _decode_batch(decoder: Decoder, chunks: list[Chunk], template: Request) -> list[Commit]:
    requests = [msgspec.structs.replace(template, audio=chunk.audio) for chunk in chunks]
    batched = decoder.transcribe_batch
    results = batched(requests) if batched else list(map(decoder.transcribe, requests))
    if template.translate:
        return list(map(translation_of, chunks, results))
    return [
        commit for each in zip(chunks, requests, results, strict=True) for commit in _commits(decoder, *each)
    ]


def _commits(decoder: Decoder, chunk: Chunk, request: Request, result: list[Word]) -> Iterator[Commit]:
    """The chunk as words and gaps. Speech that `result` leaves out is decoded again before it is a gap."""
    voiced, start, end = chunk.voiced, chunk.span.start, chunk.span.end

    def commit(words: list[Word], until: int, gap: GapReason | None = None) -> Commit:
        span = Span(max(start, voiced.start), min(until, voiced.end)) if gap else Span(start, until)
        return Commit(tuple(map(voiced.trim, words)), span, voiced.speech_in(start, until), gap)

    while True:
        if any(word.foreign for word in result):
            yield commit([], end, "other_language")
            return
        words, resumed_at = gaps.before_skip([word.shifted(start) for word in result], voiced, start)
        reached = max([start, *(word.end for word in words)])
        if not gaps.has_speech_after(voiced, reached, end, chunk.audio_of):
            yield commit(words, end)
            return
        if reached > start:
            yield commit(words, reached)
        elif not request.prompted:
            yield commit([], reached := resumed_at or end, "no_words")
            if not resumed_at:
                return
        audio = chunk.audio_of(Span(reached, end))
        request, start = msgspec.structs.replace(request, audio=audio, prompted=reached > start), reached
        result = decoder.transcribe(request)


def translation_of(chunk: Chunk, words: list[Word]) -> Commit:
    """Translated words were never said, so they share the time of the speech by their lengths."""
    start, end = max(chunk.span.start, chunk.voiced.start), min(chunk.span.end, chunk.voiced.end)
    words = [word for word in words if word.text.strip()]
    letters = list(accumulate((len(word.text) for word in words), initial=0))
    edges = [start + (end - start) * count // (letters[-1] or 1) for count in letters]
    timed = (Word(w.text, *times, w.probability) for w, times in zip(words, pairwise(edges), strict=True))
    gap: GapReason | None = (
        "no_words" if not words and gaps.has_speech_after(chunk.voiced, start, end, chunk.audio_of) else None
    )
    return Commit(
        tuple(timed), Span(start, end) if gap else chunk.span, chunk.voiced.speech_in(start, end), gap
    )


def cut_into_chunks(blocks: Iterable[Audio], longest: int) -> Iterator[Chunk]:
    endpointer, done = Endpointer(), 0
    for block in blocks:
        endpointer.add(block)
        if not endpointer.utterances:
            done = max(done, endpointer.now - 2 * LEAD)
            endpointer.forget_before(done)
        while endpointer.utterances and has_chunk(endpointer, done, longest):
            yield (chunk := next_chunk(endpointer, done, longest))
            drop_chunk(endpointer, chunk)
            done = chunk.span.end
    while endpointer.utterances:
        yield (chunk := next_chunk(endpointer, done, longest))
        drop_chunk(endpointer, chunk)
        done = chunk.span.end


def has_chunk(endpointer: Endpointer, done: int, longest: int) -> bool:
    """Whether so much audio has arrived that no more can change the next chunk."""
    resumes = next(max(done, span.start) for span in endpointer.utterances[0].spans if span.end > done)
    return endpointer.now > resumes + longest + LONG_PAUSE


def next_chunk(endpointer: Endpointer, done: int, longest: int) -> Chunk:
    """The next utterance, or as much of it as fits, up to a pause."""
    utterance = endpointer.utterances[0]
    spans = [span for span in utterance.spans if span.end > done]
    start = max(done, spans[0].start - LEAD)
    limit = start + longest
    pauses = [Span(a.end, b.start) for a, b in pairwise(spans) if start + longest // 3 < a.end < limit]
    if utterance.end <= limit:
        end = min(utterance.end + TRAIL, utterance.closed_at or endpointer.now)
    elif pauses:
        pause = max(pauses, key=len)
        end = pause.start + len(pause) // 2
    else:
        end = (earliest := limit - longest // 4) + quietest(endpointer.audio(Span(earliest, limit)), _QUIET)
    return Chunk(Span(start, end), endpointer.audio(Span(start, end)), Utterance(spans))


def drop_chunk(endpointer: Endpointer, chunk: Chunk) -> None:
    if endpointer.utterances[0].end <= chunk.span.end:
        endpointer.utterances.popleft()
    endpointer.forget_before(chunk.span.end)
