"""Loaded models, shared by all dictations. Each dictation queues one pass at most, so they take turns."""

import asyncio
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from dictation.demo import RECORDING
from dictation.engines.scheduler import Scheduler
from models.audio import read_audio
from models.lineup import Lineup, choose_model, for_dictation
from models.recogniser import Cost, Request, SecondOpinion, Word, to_samples
from models.whisper.recogniser import Whisper

A = TypeVar("A")
R = TypeVar("R")


class Engine:
    quiet_seconds = 2.0
    """A second hearing waits for a silence this long, after which speech seldom resumes at once."""

    def __init__(self, lineup: Lineup, language: str) -> None:
        self.language = language
        self.model = lineup.final.name
        self.draft_model = lineup.draft.name if lineup.draft else None
        self.streams, self.decodes_once = lineup.streams, lineup.decodes_once
        self.scheduler = Scheduler()
        self._lineup = lineup
        self._finals = ThreadPoolExecutor(lineup.workers, "final")
        self._drafts = ThreadPoolExecutor(lineup.drafters, "draft")

    @classmethod
    def load(cls, language: str, model: str | None = None) -> "Engine":
        sample = read_audio(RECORDING)[: to_samples(2)]
        return cls(for_dictation(choose_model(language, model), language, sample), language)

    def cost(self) -> Cost:
        """Of a pass. For a model that `streams`, the first call blocks for a moment, to measure it."""
        return self._lineup.final.cost(self.language)

    @property
    def real_time_factor(self) -> float:
        return self.cost().real_time_factor

    @property
    def is_on_trial(self) -> bool:
        return self._lineup.final.is_on_trial(self.language)

    @property
    def is_crowded(self) -> bool:
        """Whether passes are queueing for a worker. A draft would then only delay final words."""
        return self.scheduler.live_passes > self._lineup.workers

    async def transcribe(self, request: Request) -> list[Word]:
        return await self._live_pass(self._finals, self._lineup.final.transcribe, request)

    async def transcribe_batch(self, requests: Sequence[Request]) -> list[list[Word]]:
        if len(requests) == 1:
            return [await self.transcribe(requests[0])]
        return await self._live_pass(self._finals, self._lineup.final.transcribe_batch, requests)

    async def draft(self, request: Request) -> list[Word]:
        assert self._lineup.draft
        return await self._live_pass(self._drafts, self._lineup.draft.draft, request)

    async def _live_pass(self, pool: ThreadPoolExecutor, job: Callable[[A], R], argument: A) -> R:
        with self.scheduler.live():
            return await asyncio.wrap_future(pool.submit(job, argument))

    @property
    def hears_twice(self) -> bool:
        """Other models take too long over a sentence, and no risks have been fitted for them."""
        return self.streams and isinstance(self._lineup.final, Whisper)

    async def second_opinion(self, request: Request) -> SecondOpinion:
        """Each step starts only while every dictation is silent, and is over before a final pass is due."""
        assert isinstance(self._lineup.final, Whisper)
        steps, opinion = self._lineup.final.second_opinion(request), None
        while not opinion:
            await self.scheduler.wait_for_quiet(self.quiet_seconds)
            opinion = await asyncio.wrap_future(self._finals.submit(steps.__next__))
        return opinion

    def transcribe_low_priority(self, request: Request, abandoned: threading.Event) -> list[Word]:
        """One pass of an upload. It blocks, and gives way to live passes."""
        with self.scheduler.low_priority(self._lineup.workers, abandoned):
            return self._finals.submit(self._lineup.final.transcribe, request).result()
