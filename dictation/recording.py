"""Transcribe a whole recording as fast as the machine allows: cut it at pauses, and decode in batches."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice, pairwise

import msgspec
import numpy as np

from dictation.backlog import LEAD, TRAIL, UNEXPLAINED, Backlog, Span, Utterance
from dictation.commit import Heard
from models.languages import language_of
from models.recogniser import SAMPLE_RATE, Audio, Recogniser, Request, Word, to_samples
from models.selection import Lineup

_LONGEST_PIECE = to_samples(14)
_TOKENS_IN_PIECE = 440
_BATCH = 4
_QUIET = to_samples(0.1)


class Piece(msgspec.Struct, frozen=True):
    span: Span
    audio: Audio
    voiced: Utterance


def transcribe(blocks: Iterable[Audio], lineup: Lineup, asking: Request) -> Iterator[Heard]:
    """`asking` gives the language, terms and beam. Only a few batches are in memory at a time."""
    longest = min(_LONGEST_PIECE, _TOKENS_IN_PIECE * SAMPLE_RATE // language_of(asking.language).token_rate)
    pieces = cut_into_pieces(blocks, longest)
    running: deque[Future[list[Heard]]] = deque()
    with ThreadPoolExecutor(lineup.workers) as pool:
        while batch := list(islice(pieces, _BATCH)):
            running.append(pool.submit(_hear, lineup.final, batch, asking))
            if len(running) > lineup.workers:
                yield from running.popleft().result()
        for answer in running:
            yield from answer.result()


def _hear(recogniser: Recogniser, pieces: list[Piece], asking: Request) -> list[Heard]:
    answers = recogniser.hear_all([msgspec.structs.replace(asking, audio=piece.audio) for piece in pieces])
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
            answer = recogniser.hear(
                msgspec.structs.replace(asking, audio=piece.audio[offset - piece.span.start :])
            )
        speech = piece.voiced.speech_in(piece.span.start, piece.span.end)
        heard.append(Heard(tuple(map(piece.voiced.trim, words)), piece.span, speech))
    return heard


def cut_into_pieces(blocks: Iterable[Audio], longest: int) -> Iterator[Piece]:
    backlog, done = Backlog(), 0
    for block in blocks:
        backlog.add(block)
        if not backlog.utterances:
            done = max(done, backlog.now - 2 * LEAD)
            backlog.forget_before(done)
        while backlog.utterances and backlog.now > max(done, backlog.utterances[0].start) + longest + LEAD:
            yield (piece := _take(backlog, done, longest))
            done = piece.span.end
    while backlog.utterances:
        yield (piece := _take(backlog, done, longest))
        done = piece.span.end


def _take(backlog: Backlog, done: int, longest: int) -> Piece:
    spans = [span for utterance in backlog.utterances for span in utterance.spans if span.end > done]
    start = max(done, spans[0].start - LEAD)
    limit = start + longest
    pauses = [Span(a.end, b.start) for a, b in pairwise(spans)] + [
        Span(spans[-1].end, backlog.now + 2 * TRAIL)
    ]
    usable = [
        pause
        for pause in pauses
        if pause.start < limit and (pause.start < backlog.now or backlog.now <= limit)
    ]
    # The latest of the pauses that can end a sentence, or else the longest.
    best = max(usable, key=lambda pause: (min(len(pause), 2 * TRAIL), pause.start), default=None)
    if best is None:
        end = _quietest(backlog, Span(limit - longest // 4, limit))
    else:
        end = min(best.start + min(TRAIL, len(best) // 2), backlog.now)
    span = Span(start, end)
    piece = Piece(span, backlog.audio(span), Utterance(spans))
    while backlog.utterances and backlog.utterances[0].end <= end:
        backlog.utterances.popleft()
    backlog.forget_before(end)
    return piece


def _quietest(backlog: Backlog, span: Span) -> int:
    power = np.cumsum(np.square(backlog.audio(span), dtype=np.float64))
    return span.start + int(np.argmin(power[_QUIET:] - power[:-_QUIET])) + _QUIET // 2
