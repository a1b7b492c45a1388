"""Transcribe a whole recording as fast as the machine allows: cut it at pauses, and decode in batches."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice

import msgspec

from dictation.recognition.chunks import BATCH, Chunk, drop_before, longest_chunk, next_chunk, settle
from dictation.recognition.endpointing import Endpointer
from dictation.recognition.policy import Commit
from models.lineup import Lineup
from models.recogniser import Audio, Request, Word
from scribe_live.errors import ScribeError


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
    faults: list[ScribeError] = []

    def undamaged_part() -> Iterator[Audio]:
        try:
            yield from blocks
        except ScribeError as fault:  # The words before a damaged stretch still come out.
            faults.append(fault)

    chunks = cut_into_chunks(undamaged_part(), longest_chunk(template))
    running: list[Future[list[Commit]]] = []
    pool = ThreadPoolExecutor(decoder.workers)
    try:
        while (group := list(islice(chunks, 2 * BATCH * decoder.workers))) or running:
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
    count = min(math.ceil(len(chunks) / (BATCH * workers)) * workers, len(chunks))
    return [
        chunks[len(chunks) * index // count : len(chunks) * (index + 1) // count] for index in range(count)
    ]


def _decode_batch(decoder: Decoder, chunks: list[Chunk], template: Request) -> list[Commit]:
    requests = [chunk.request(template) for chunk in chunks]
    batched = decoder.transcribe_batch
    results = batched(requests) if batched else list(map(decoder.transcribe, requests))
    commits = []
    for chunk, words in zip(chunks, results, strict=True):
        commit, rest = settle(chunk, words, template.translate)
        commits.append(commit)
        while rest:
            commit, rest = settle(rest, decoder.transcribe(rest.request(template)), template.translate)
            commits.append(commit)
    return list(filter(None, commits))


def cut_into_chunks(blocks: Iterable[Audio], longest: int) -> Iterator[Chunk]:
    endpointer, done = Endpointer(), 0
    for block in chain(blocks, [None]):
        if block is None:
            endpointer.close_utterance()
        else:
            endpointer.add(block)
        while chunk := next_chunk(endpointer, done, longest):
            yield chunk
            drop_before(endpointer, done := chunk.span.end)
        drop_before(endpointer, done)
