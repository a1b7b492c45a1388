"""One live dictation: audio and orders in, events out. The disk is left to a thread of its own."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import dropwhile
from typing import TypeVar

from dictation.protocol.events import Ack, Event, Notice, Partial, Ready, Status
from dictation.protocol.operations import Operation
from dictation.recognition.commit_policy import Commit
from dictation.recognition.endpointing import LEAD, Span
from dictation.recognition.engine import Engine
from dictation.recognition.modes import check_mode, policy_for
from dictation.recognition.pause_punctuation import split_mark
from dictation.recognition.streaming import Transcriber
from dictation.session.core import CaseOptions
from dictation.session.durable import DurableSession, EndOfTake, SessionInput, SessionOptions
from models.recogniser import Audio, Request, Word, text_of, to_samples, to_seconds
from scribe_live import ScribeError, warm_up

T = TypeVar("T")

_TICK_SECONDS = 0.5
_MOST_UNSAVED = to_samples(10)
_GRACE = to_samples(10)  # Audio that is still taken after the disk fills: the client needs time to stop.
_RECOVERY_STEP = to_samples(5)
_MOST_ORDERS = 16
_CONTEXT = 400
_AROUND_MARK = to_samples(3)
_SURE = 0.5
# With many more threads at work, the event loop seldom gets the interpreter's lock, and every stream lags.
_BUSY_DESKS = threading.Semaphore(3)


def _in_turn(job: Callable[..., T], *arguments: object) -> T:
    with _BUSY_DESKS:
        return job(*arguments)


class LiveDictation:
    """Making one blocks on the disk, and takes the dictation's lock, which `run` gives back.

    Await `wait_for_capacity` before `add` and `pause`. Those two never wait, so they cannot be half done.
    """

    def __init__(
        self, engine: Engine, opening: SessionOptions, brief: CaseOptions, emit: Callable[[Event], None]
    ) -> None:
        warm_up()
        check_mode(engine, opening.mode)
        self._engine = engine
        self._opening = opening
        self._emit = emit
        self._keeper = DurableSession(opening, brief)
        self._desk = ThreadPoolExecutor(1, "journal")
        self._queue: asyncio.Queue[SessionInput] = asyncio.Queue()
        self._in_hand = 0
        self._recovered = asyncio.Event()
        self._ticking = asyncio.Lock()
        self._hearing: asyncio.Task[None]
        self._unsaved = self._since_pause = 0
        self._acknowledged = self._keeper.journal.saved_to
        self.opening_events = [self._ready(), *self._keeper.session.restored()]

    async def wait_for_capacity(self) -> None:
        await self._recovered.wait()
        if self._unsaved > _MOST_UNSAVED:  # The sender is quicker than the disk.
            await asyncio.shield(self._tick())
        await self._transcriber.wait_for_capacity()
        while self._opening.numbered and self._keeper.paused and self._since_pause > _GRACE:
            await asyncio.sleep(_TICK_SECONDS)

    def add(self, audio: Audio) -> None:
        if len(audio) and not self._is_off_record(audio):
            self._keeper.arrived.append(audio)
            self._transcriber.add(audio)
            self._unsaved += len(audio)

    def pause(self) -> None:
        self._transcriber.flush()
        self._hand_over(EndOfTake())

    async def apply(self, order: Operation) -> None:
        self._hand_over(order)
        if self._in_hand > _MOST_ORDERS:
            await self._queue.join()

    async def stop(self) -> None:
        await self._recovered.wait()
        self._transcriber.stop()

    async def suspend(self, patience: float) -> None:
        """End with no `done`. An utterance under way stays as stored audio, so that no word is cut in two."""
        await self._recovered.wait()
        with suppress(TimeoutError):
            async with asyncio.timeout(patience):
                while self._policy.next_final():
                    await asyncio.sleep(0.05)
        self._hearing.cancel()

    async def run(self) -> None:
        try:
            await self._recover_mark()
            self._start_listening()
            async with asyncio.TaskGroup() as tasks:
                helpers = [tasks.create_task(job) for job in (self._work(), self._keep_saving())]
                self._hearing = tasks.create_task(self._transcriber.run())
                tasks.create_task(self._recover())
                await asyncio.wait([self._hearing])
                await self._queue.join()
                async with self._ticking:  # A tick under way may bring events.
                    for helper in helpers:
                        helper.cancel()
            ending = self._keeper.end_take if self._hearing.cancelled() else self._keeper.finish
            last = await self._at_desk(ending)
            await self._at_desk(self._keeper.close)  # Whoever hears `done` finds the dictation free.
            self._acknowledge()
            for event in last:
                self._emit(event)
        except* ScribeError as errors:
            raise errors.exceptions[0] from None
        finally:
            self.close()

    def close(self) -> None:
        """It waits for the disk, since the process may be about to end."""
        self._desk.shutdown()
        self._keeper.close()

    def _ready(self) -> Ready:
        keeper, engine = self._keeper, self._engine
        return Ready(
            id=keeper.journal.folder.id,
            model=engine.model,
            draft_model=engine.draft_model,
            language=engine.language,
            name=keeper.details.name,
            heading=keeper.details.heading,
            terms=keeper.terms,
            text_file=str(keeper.text_file),
            mode=keeper.details.mode,
            revision=keeper.session.revisions.latest,
            position=keeper.journal.end,
        )

    def _start_listening(self) -> None:
        session = self._keeper.session
        context = session.document.slice(len(session.document) - _CONTEXT, len(session.document))
        self._policy = policy_for(self._engine, self._opening.mode, session.revisions.heard_to, context)
        self._transcriber = Transcriber(self._engine, self._policy, self._report)
        self._bias()

    async def _recover_mark(self) -> None:
        """The mark after an utterance is held back, so a crash can lose it. Ask for it again."""
        session, journal = self._keeper.session, self._keeper.journal
        until = session.revisions.heard_to
        recent = (word for word in session.unmarked if word.end > until - _AROUND_MARK)
        known = list(dropwhile(lambda word: not word.spaced, recent))
        if not known or journal.saved_to <= until or self._opening.mode == "translate":
            return
        span = max(0, known[0].start - LEAD), min(journal.saved_to, until + _AROUND_MARK)
        audio = await self._at_desk(journal.audio, *span)
        request = Request(audio=audio, language=self._engine.language, known=text_of(known), horizon=0)
        following = (await self._engine.transcribe(request))[:1]
        if following and following[0].probability > _SURE and not (split := split_mark(following[0].text))[0]:
            await self._tell(
                self._keeper.handle, Commit((Word(split[1], until, until),), Span(until, until), 0)
            )

    async def _recover(self) -> None:
        """Stored audio that a crash left untranscribed goes in before any that is new."""
        journal, first = self._keeper.journal, self._policy.now
        end = journal.end
        if end - first > to_samples(1):
            self._emit(Notice(f"Transcribing the last {to_seconds(end - first):.0f} s of stored audio."))
        for start in range(first, end, _RECOVERY_STEP):
            span = start, min(start + _RECOVERY_STEP, end)
            self._transcriber.add(await self._at_desk(journal.audio, *span))
            await self._transcriber.wait_for_capacity()
        if not self._opening.continues:
            self._transcriber.flush()
        self._recovered.set()

    def _is_off_record(self, audio: Audio) -> bool:
        before = self._since_pause
        self._since_pause = before + len(audio) if self._keeper.paused else 0
        if self._opening.numbered:
            return False
        if before <= _GRACE < self._since_pause:
            self._transcriber.flush()
            self._emit(Notice("The disk is still full. What is said now is not recorded."))
        return self._since_pause > _GRACE

    def _report(self, news: Commit | Partial | Status) -> None:
        # A partial need not wait for the disk, unless the final words before it do.
        if isinstance(news, Commit) or self._in_hand or self._keeper.paused:
            self._hand_over(news)
        else:
            self._emit(news)

    def _hand_over(self, news: SessionInput) -> None:
        self._in_hand += 1
        self._queue.put_nowait(news)

    async def _work(self) -> None:
        while True:
            if isinstance(news := await self._queue.get(), Partial | Status) and not self._keeper.paused:
                self._emit(news)  # It waited only for its turn.
            else:
                await self._tell(self._keeper.handle, news)
                self._bias()
            self._in_hand -= 1
            self._queue.task_done()

    def _bias(self) -> None:
        self._policy.terms = tuple(term.written for term in self._keeper.terms)

    async def _keep_saving(self) -> None:
        while True:
            await asyncio.sleep(_TICK_SECONDS)
            async with self._ticking:
                await self._tick()

    async def _tick(self) -> None:
        self._unsaved = 0
        await self._tell(self._keeper.tick)
        self._acknowledge()

    def _acknowledge(self) -> None:
        if self._acknowledged < (stored := self._keeper.journal.saved_to):
            self._acknowledged = stored
            self._emit(Ack(stored))

    async def _tell(self, job: Callable[..., list[Event]], *arguments: object) -> None:
        for event in await self._at_desk(job, *arguments):
            self._emit(event)

    async def _at_desk(self, job: Callable[..., T], *arguments: object) -> T:
        return await asyncio.wrap_future(self._desk.submit(_in_turn, job, *arguments))
