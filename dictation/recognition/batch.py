"""Transcribe a whole recording as fast as the machine allows: cut it at pauses, and decode in batches."""

import math
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import accumulate, chain, islice, pairwise

import msgspec
import numpy as np

from dictation.recognition.commit_policy import Commit
from dictation.recognition.endpointing import (
    LEAD,
    LONG_PAUSE,
    TRAIL,
    UNEXPLAINED,
    Endpointer,
    Span,
    Utterance,
)
from models.languages import language_of
from models.lineup import Lineup
from models.recogniser import SAMPLE_RATE, Audio, Recogniser, Request, Word, to_samples
from scribe_live.errors import ScribeError

LONGEST_TRANSLATED = to_samples(20)
"""Longer than other pieces, since half a sentence is translated badly."""

_LONGEST_PIECE = to_samples(11)
_TOKENS_IN_PIECE = 440
_BATCH = 6
_QUIET = to_samples(0.1)


class Chunk(msgspec.Struct, frozen=True):
    span: Span
    audio: Audio
    voiced: Utterance


def transcribe(blocks: Iterable[Audio], lineup: Lineup, asking: Request) -> Iterator[Commit]:
    """`asking` gives the language, terms and beam. Only a few batches are in memory at a time."""
    fitting = _TOKENS_IN_PIECE * SAMPLE_RATE // language_of(asking.language).token_rate
    longest = LONGEST_TRANSLATED if asking.translate else min(_LONGEST_PIECE, fitting)
    faults: list[ScribeError] = []

    def sound_part() -> Iterator[Audio]:
        try:
            yield from blocks
        except ScribeError as fault:  # The words before a damaged stretch still come out.
            faults.append(fault)

    pieces = cut_into_pieces(sound_part(), longest)
    running: list[Future[list[Commit]]] = []
    pool = ThreadPoolExecutor(lineup.workers)
    try:
        while (group := list(islice(pieces, 2 * _BATCH * lineup.workers))) or running:
            # The next group is queued before the last one is awaited, so that no worker idles.
            earlier = running
            running = [
                pool.submit(_hear, lineup.final, each, asking) for each in _batches(group, lineup.workers)
            ]
            heard = chain.from_iterable(answer.result() for answer in earlier)
            yield from sorted(heard, key=lambda each: each.span.start)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    if faults:
        raise faults[0]


def _batches(pieces: list[Chunk], workers: int) -> list[list[Chunk]]:
    """Pieces of like length together, since they share a window. The longest come first."""
    pieces = sorted(pieces, key=lambda piece: -len(piece.span))
    count = min(math.ceil(len(pieces) / (_BATCH * workers)) * workers, len(pieces))
    return [pieces[len(pieces) * turn // count : len(pieces) * (turn + 1) // count] for turn in range(count)]


def _hear(recogniser: Recogniser, pieces: list[Chunk], asking: Request) -> list[Commit]:
    answers = recogniser.transcribe_batch(
        [msgspec.structs.replace(asking, audio=piece.audio) for piece in pieces]
    )
    if asking.translate:
        return list(map(translation_of, pieces, answers))
    heard = []
    for piece, answer in zip(pieces, answers, strict=True):
        words: list[Word] = []
        offset = piece.span.start
        while answer:
            words += [word.shifted(offset) for word in answer]
            if (
                words[-1].end == offset
                or piece.voiced.speech_in(words[-1].end, piece.span.end) <= UNEXPLAINED
            ):
                break
            offset = words[-1].end  # The model stopped early.
            answer = recogniser.transcribe(
                msgspec.structs.replace(asking, audio=piece.audio[offset - piece.span.start :])
            )
        speech = piece.voiced.speech_in(piece.span.start, piece.span.end)
        heard.append(Commit(tuple(map(piece.voiced.trim, words)), piece.span, speech))
    return heard


def translation_of(piece: Chunk, words: list[Word]) -> Commit:
    """Translated words were never said, so they share the time of the speech by their lengths."""
    start, end = max(piece.span.start, piece.voiced.start), min(piece.span.end, piece.voiced.end)
    words = [word for word in words if word.text.strip()]
    letters = list(accumulate((len(word.text) for word in words), initial=0))
    edges = [start + (end - start) * count // (letters[-1] or 1) for count in letters]
    timed = (Word(w.text, *times, w.probability) for w, times in zip(words, pairwise(edges), strict=True))
    return Commit(tuple(timed), piece.span, piece.voiced.speech_in(start, end))


def cut_into_pieces(blocks: Iterable[Audio], longest: int) -> Iterator[Chunk]:
    endpointer, done = Endpointer(), 0
    for block in blocks:
        endpointer.add(block)
        if not endpointer.utterances:
            done = max(done, endpointer.now - 2 * LEAD)
            endpointer.forget_before(done)
        while endpointer.utterances and is_whole(endpointer, done, longest):
            yield (piece := next_piece(endpointer, done, longest))
            drop(endpointer, piece)
            done = piece.span.end
    while endpointer.utterances:
        yield (piece := next_piece(endpointer, done, longest))
        drop(endpointer, piece)
        done = piece.span.end


def is_whole(endpointer: Endpointer, done: int, longest: int) -> bool:
    """Whether so much audio has arrived that no more can change the next piece."""
    resumes = next(max(done, span.start) for span in endpointer.utterances[0].spans if span.end > done)
    return endpointer.now > resumes + longest + LONG_PAUSE


def next_piece(endpointer: Endpointer, done: int, longest: int) -> Chunk:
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
        end = _quietest(endpointer, Span(limit - longest // 4, limit))
    return Chunk(Span(start, end), endpointer.audio(Span(start, end)), Utterance(spans))


def drop(endpointer: Endpointer, piece: Chunk) -> None:
    if endpointer.utterances[0].end <= piece.span.end:
        endpointer.utterances.popleft()
    endpointer.forget_before(piece.span.end)


def _quietest(endpointer: Endpointer, span: Span) -> int:
    power = np.cumsum(np.square(endpointer.audio(span), dtype=np.float64))
    return span.start + int(np.argmin(power[_QUIET:] - power[:-_QUIET])) + _QUIET // 2
