"""One live dictation: audio in, events out."""

import secrets
from collections.abc import Callable

from dictation.commit import CommitPolicy, Heard
from dictation.engine import Engine
from dictation.events import Event, Partial, Ready, Status
from dictation.session import Brief, Session
from dictation.transcriber import Transcriber
from models.recogniser import Audio
from scribe_live import warm_up


class LiveDictation:
    def __init__(self, engine: Engine, brief: Brief, emit: Callable[[Event], None]) -> None:
        self._engine = engine
        self._emit = emit
        self._session = Session(brief)
        self._transcriber = Transcriber(engine, CommitPolicy(brief.language), self._report)
        if brief.script:
            warm_up()

    async def add(self, audio: Audio) -> None:
        self._transcriber.add(audio)
        await self._transcriber.room()

    def pause(self) -> None:
        self._transcriber.flush()

    def stop(self) -> None:
        self._transcriber.stop()

    async def run(self) -> None:
        engine = self._engine
        self._emit(
            Ready(
                id=secrets.token_hex(4),
                model=engine.model,
                draft_model=engine.draft_model,
                language=engine.language,
            )
        )
        await self._transcriber.run()
        for event in self._session.finish():
            self._emit(event)

    def _report(self, news: Heard | Partial | Status) -> None:
        for event in self._session.hear(news) if isinstance(news, Heard) else [news]:
            self._emit(event)
