"""Loaded models, shared by all dictations. Each dictation queues one pass at most, so they take turns."""

import asyncio
import copy
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor

from dictation.demo import RECORDING
from dictation.recognition.scheduler import Scheduler
from models.audio import read_audio
from models.languages import code_of, language_of
from models.lineup import Lineup, choose_model, default_model, draft_models, for_dictation
from models.recogniser import Request, SecondOpinion, Word, to_samples
from models.store.cache import canonical, find
from models.whisper.recogniser import Whisper
from scribe_live.errors import ScribeError

_TRANSLATOR = "small"


class Engine:
    quiet_seconds = 2.0
    """A second hearing waits for a silence this long, after which speech seldom resumes at once."""

    def __init__(self, lineup: Lineup, language: str) -> None:
        self.language = language
        self.model = lineup.final.name
        self.draft_model = lineup.draft.name if lineup.draft else None
        self.streams = lineup.streams
        self.scheduler = Scheduler()
        self._lineup = lineup
        self._finals = ThreadPoolExecutor(lineup.workers, "final")
        self._drafts = ThreadPoolExecutor(lineup.drafters, "draft")

    @classmethod
    def load(cls, language: str, model: str | None = None) -> "Engine":
        sample = read_audio(RECORDING)[: to_samples(2)]
        return cls(for_dictation(choose_model(language, model), language, sample), language)

    @property
    def is_crowded(self) -> bool:
        """Whether passes are queueing for a worker. A draft would then only delay final words."""
        return self.scheduler.live_passes > self._lineup.workers

    async def transcribe(self, request: Request) -> list[Word]:
        with self.scheduler.live():
            return await asyncio.wrap_future(self._finals.submit(self._lineup.final.transcribe, request))

    async def draft(self, request: Request) -> list[Word]:
        assert self._lineup.draft
        with self.scheduler.live():
            return await asyncio.wrap_future(self._drafts.submit(self._lineup.draft.draft, request))

    @property
    def hears_twice(self) -> bool:
        """Other models take too long over a sentence, and no risks have been fitted for them."""
        return self.streams and all(
            isinstance(each, Whisper) for each in (self._lineup.final, self._lineup.draft)
        )

    async def second_opinions(self, request: Request) -> list[SecondOpinion]:
        """The final model's and the draft model's. Each starts only while every dictation is silent."""
        opinions = []
        for model, pool in ((self._lineup.final, self._finals), (self._lineup.draft, self._drafts)):
            assert isinstance(model, Whisper)
            await self.scheduler.wait_for_quiet(self.quiet_seconds)
            opinions.append(await asyncio.wrap_future(pool.submit(model.second_opinion, request)))
        return opinions

    def transcribe_low_priority(self, request: Request, abandoned: threading.Event) -> list[Word]:
        """One pass of an upload. It blocks, and gives way to live passes."""
        with self.scheduler.low_priority(self._lineup.workers, abandoned):
            return self._finals.submit(self._lineup.final.transcribe, request).result()


class Engines:
    """One engine a language. The first is loaded at once, and the others when a client asks."""

    def __init__(
        self,
        language: str,
        model: str | None = None,
        others: Mapping[str, str] = {},
        load: Callable[[str, str | None], Engine] = Engine.load,
    ) -> None:
        self._load = load
        self._language = language
        self._others = others
        self._loaded = {language: load(language, model)}
        self._translators: dict[str, Engine] = {}
        self._loading = threading.Lock()

    def get(self, language: str | None) -> Engine:
        language = code_of(language) if language else self._language
        if language not in self._loaded:
            with self._loading:
                if language not in self._loaded:
                    self._loaded[language] = self._engine_for(language, self._prepared_for(language))
        return self._loaded[language]

    def translator(self, language: str) -> Engine:
        """A stock model, for a language whose own model cannot translate."""
        with self._loading:
            if language not in self._translators:
                if not _is_prepared(_TRANSLATOR, language):
                    raise ScribeError(
                        "This server has no model that translates. "
                        f"On its machine, run: scribe-live models --language {language} --model {_TRANSLATOR}"
                    )
                self._translators[language] = self._engine_for(language, _TRANSLATOR)
        return self._translators[language]

    def _engine_for(self, language: str, model: str) -> Engine:
        """Languages with the same models share them, or a client could fill the memory by naming many."""
        drafts = language_of(language).drafts
        for other in (*self._loaded.values(), *self._translators.values()):
            if (other.model, language_of(other.language).drafts) == (canonical(model), drafts):
                engine = copy.copy(other)
                engine.language = language
                return engine
        engine = self._load(language, model)
        engine.scheduler = self._loaded[self._language].scheduler  # They share the processor.
        return engine

    def _prepared_for(self, language: str) -> str:
        for name in (self._others.get(language), default_model(language)):
            if name and _is_prepared(name, language):
                return name
        raise ScribeError(
            f"This server has no model for {language!r}. "
            f"On its machine, run: scribe-live models --language {language}"
        )


def _is_prepared(model: str, language: str) -> bool:
    """A client never makes the server fetch a model."""
    return (found := find(model)) is not None and all(map(find, draft_models(found, language)))
