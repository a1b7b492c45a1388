"""One live dictation: audio and operations in, events out. A thread of its own does the disk's work."""

import asyncio
import logging
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import dropwhile
from typing import TypeVar

from dictation.document.runs import Run, text_in
from dictation.feedback.second_hearing import MARGIN
from dictation.protocol.events import Ack, Event, Notice, Partial, Ready, Status
from dictation.protocol.operations import AddTerm, Flush, Lock, Operation
from dictation.recognition.endpointing import LEAD, Span
from dictation.recognition.engine import Engine
from dictation.recognition.modes import check_mode, policy_for
from dictation.recognition.policy import Commit
from dictation.recognition.streaming import Transcriber
from dictation.session.core import CaseOptions
from dictation.session.durable import (
    DurableSession,
    EndOfTake,
    EndOfUtterance,
    SecondHearing,
    SessionInput,
    SessionOptions,
)
from dictation.session.takeover import is_awaited
from models.recogniser import BEAM, Audio, Request, Word, text_of, to_samples, to_seconds
from scribe_live import ScribeError, warm_up
from scribe_live.language.sentences import split_mark
from scribe_live.tokenizer.domains import own_opposites

log = logging.getLogger(__name__)

T = TypeVar("T")

_TICK_SECONDS = 0.5
_POLL_SECONDS, _POLLS_BEFORE_FLUSH = 0.05, 30
_MOST_UNSAVED = to_samples(10)
_GRACE = to_samples(10)  # Audio that is still taken after the disk fills: the client needs time to stop.
_RECOVERY_STEP = to_samples(5)
_MOST_QUEUED = 16
_CONTEXT = 400
_AROUND_MARK = to_samples(3)
_SURE = 0.5
# With many more threads at work, the event loop seldom gets the interpreter's lock, and every stream lags.
_JOURNAL_SLOTS = threading.Semaphore(3)
# A new term has the whole reading scored again. That is slow, so it must not keep others from storing words.
_RESCORING_SLOT = threading.Semaphore(1)


def _in_slot(job: Callable[..., T], *arguments: object) -> T:
    with _RESCORING_SLOT if any(isinstance(each, AddTerm) for each in arguments) else _JOURNAL_SLOTS:
        return job(*arguments)


class LiveDictation:
    """Creating one blocks on the disk, and takes the dictation's lock, which `run` releases.

    Await `wait_for_capacity` before `add` and `pause`. Those two never wait, so they cannot be half done.
    """

    def __init__(
        self, engine: Engine, options: SessionOptions, case: CaseOptions, emit: Callable[[Event], None]
    ) -> None:
        warm_up()
        check_mode(engine.model, options.mode)
        self._engine = engine
        self._options = options
        self._has_own_script = case.script is not None
        self._emit = emit
        self._durable = DurableSession(options, case)
        self._journal_thread = ThreadPoolExecutor(1, "journal")
        self._queue: asyncio.Queue[SessionInput] = asyncio.Queue()
        self._queued = 0  # Items that are in the queue, or being handled.
        self._recovered = asyncio.Event()
        self._ticking = asyncio.Lock()
        self._transcribing: asyncio.Task[None]
        self._waiting: set[asyncio.Task[None]] = set()
        self._unsaved = self._since_pause = 0
        self._client_is_lost = False
        self._acknowledged = self._durable.journal.saved_to
        self.initial_events = [self._ready(), *self._durable.session.restored(), *self._durable.outline()]

    @property
    def is_awaited(self) -> bool:
        """Whether a client that has not stopped may come back to it."""
        return is_awaited(self._durable.details.speakers)

    async def wait_for_capacity(self) -> None:
        await self._recovered.wait()
        if self._unsaved > _MOST_UNSAVED:  # The sender is quicker than the disk.
            await asyncio.shield(self._tick())
        await self._transcriber.wait_for_capacity()
        while self._options.client and self._durable.paused and self._since_pause > _GRACE:
            await asyncio.sleep(_TICK_SECONDS)

    def add(self, audio: Audio) -> None:
        if len(audio) and not self._is_off_record(audio):
            self._durable.arrived.append(audio)
            self._transcriber.add(audio)
            self._unsaved += len(audio)

    def pause(self) -> None:
        self._transcriber.flush()
        self._enqueue(EndOfTake())

    async def apply(self, operation: Operation) -> None:
        if isinstance(operation, Flush | Lock):  # Apart, so that audio goes on arriving meanwhile.
            self._waiting.add(task := asyncio.create_task(self._after_last_words(operation)))
            task.add_done_callback(self._waiting.discard)
            if len(self._waiting) > _MOST_QUEUED:
                await asyncio.wait([task])
            return
        self._enqueue(operation)
        if self._queued > _MOST_QUEUED:
            await self._queue.join()

    async def stop(self) -> None:
        await self._recovered.wait()
        self._transcriber.stop()

    async def suspend(self, seconds: float, *, client_is_lost: bool = False) -> None:
        """End with no `done`. An utterance under way stays as stored audio, so that no word is cut in two."""
        self._client_is_lost = client_is_lost
        await self._recovered.wait()
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self._policy.next_final():
                    await asyncio.sleep(_POLL_SECONDS)
        self._transcribing.cancel()

    async def run(self) -> None:
        try:
            await self._recover_mark()
            self._start_transcriber()
            async with asyncio.TaskGroup() as tasks:
                background = [tasks.create_task(job) for job in (self._handle_queue(), self._keep_saving())]
                self._transcribing = tasks.create_task(self._transcriber.run())
                tasks.create_task(self._recover())
                hearing = tasks.create_task(self._hear_again())
                await asyncio.wait([self._transcribing])
                hearing.cancel()
                await asyncio.gather(*self._waiting)
                await self._queue.join()
                async with self._ticking:  # A tick under way may bring events.
                    for task in background:
                        task.cancel()
            if self._transcribing.cancelled():
                last = await self._on_journal_thread(self._durable.suspend, self._client_is_lost)
            else:
                last = await self._on_journal_thread(self._durable.finish)
            await self._on_journal_thread(self._durable.close)  # A client that gets `done` finds it unlocked.
            self._acknowledge()
            for event in last:
                self._emit(event)
        except* ScribeError as errors:
            raise errors.exceptions[0] from None
        finally:
            self.close()

    def close(self) -> None:
        """It waits for the disk, since the process may be about to end."""
        self._journal_thread.shutdown()
        self._durable.close()

    async def _after_last_words(self, operation: Operation) -> None:
        """An utterance under way gets a moment to end by itself, since a flush could cut a word in two."""
        await self._recovered.wait()
        until, polls = self._policy.now, 0
        while not self._transcribing.done() and self._is_transcribing_before(until):
            if (polls := polls + 1) == _POLLS_BEFORE_FLUSH:
                self._transcriber.flush()
            await asyncio.sleep(_POLL_SECONDS)
        if self._policy.idle:
            self._transcriber.flush()  # The last sentence's mark is still held back.
        if not self._transcribing.cancelled():  # A client that comes back sends it again.
            self._enqueue(operation)

    def _is_transcribing_before(self, sample: int) -> bool:
        return any(utterance.start < sample for utterance in self._policy.endpointer.utterances)

    def _ready(self) -> Ready:
        durable, engine = self._durable, self._engine
        return Ready(
            id=durable.journal.folder.id,
            model=engine.model,
            draft_model=engine.draft_model,
            language=engine.language,
            name=durable.details.name,
            heading=durable.details.heading,
            fields=durable.details.fields,
            locked=bool(durable.details.locked),
            terms=durable.terms,
            opposites=own_opposites(durable.session.case.vocabularies()),
            text_file=str(durable.text_file),
            script=None if self._has_own_script else durable.details.script,
            mode=durable.details.mode,
            revision=durable.session.revisions.latest,
            position=durable.journal.end,
        )

    def _start_transcriber(self) -> None:
        session = self._durable.session
        recent = session.document.runs(max(0, len(session.document) - _CONTEXT))
        context = text_in(run for _, run in recent if not run.gap)  # The recogniser would imitate a note.
        self._policy = policy_for(self._engine, self._options.mode, session.revisions.transcribed_to, context)
        self._transcriber = Transcriber(self._engine, self._policy, self._report)
        self._update_terms()

    async def _recover_mark(self) -> None:
        """The mark after an utterance is held back, so a crash can lose it. Decode it again."""
        session, journal = self._durable.session, self._durable.journal
        until = session.revisions.transcribed_to
        recent = (word for word in session.unmarked if word.end > until - _AROUND_MARK)
        known = list(dropwhile(lambda word: not word.spaced, recent))
        if not known or journal.saved_to <= until or self._options.mode == "translate":
            return
        span = max(0, known[0].start - LEAD), min(journal.saved_to, until + _AROUND_MARK)
        audio = await self._on_journal_thread(journal.audio, *span)
        request = Request(audio=audio, language=self._engine.language, known=text_of(known), horizon=0)
        following = (await self._engine.transcribe(request))[:1]
        if following and following[0].probability > _SURE and not (split := split_mark(following[0].text))[0]:
            await self._run_and_emit(
                self._durable.handle, Commit((Word(split[1], until, until),), Span(until, until), 0)
            )

    async def _hear_again(self) -> None:
        """Use each long silence for a second hearing of the sentences so far, the oldest first."""
        engine, unheard = self._engine, self._durable.session.unheard
        while engine.hears_twice and (engine.language, self._options.mode) == ("en", "transcribe"):
            await asyncio.sleep(0 if unheard.runs else _TICK_SECONDS)
            await engine.scheduler.wait_for_quiet(engine.quiet_seconds)
            if unheard.runs and (sentence := await self._on_journal_thread(unheard.take_sentence)):
                try:
                    await self._hear_sentence(sentence)
                except (RuntimeError, ValueError, ScribeError):  # The dictation matters more than its marks.
                    log.exception("A second hearing failed.")

    async def _hear_sentence(self, sentence: list[Run]) -> None:
        journal, start, end = self._durable.journal, sentence[0].start, sentence[-1].end
        if start < end <= journal.saved_to:
            span = max(0, start - MARGIN), min(end + MARGIN, journal.saved_to)
            request = Request(
                audio=await self._on_journal_thread(journal.audio, *span),
                language=self._engine.language,
                terms=self._policy.terms,
                guess=" " + text_in(sentence).lstrip(),
                beam=BEAM,
            )
            self._enqueue(SecondHearing(sentence, await self._engine.second_opinions(request)))

    async def _recover(self) -> None:
        """Stored audio that a crash left untranscribed goes in before any that is new."""
        journal, first = self._durable.journal, self._policy.now
        end = journal.end
        if end - first > to_samples(1):
            self._emit(Notice(f"Transcribing the last {to_seconds(end - first):.0f} s of stored audio."))
        for start in range(first, end, _RECOVERY_STEP):
            span = start, min(start + _RECOVERY_STEP, end)
            self._transcriber.add(await self._on_journal_thread(journal.audio, *span))
            await self._transcriber.wait_for_capacity()
        if not self._options.continues:
            self._transcriber.flush()
        self._recovered.set()

    def _is_off_record(self, audio: Audio) -> bool:
        before = self._since_pause
        self._since_pause = before + len(audio) if self._durable.paused else 0
        if self._options.client:
            return False
        if before <= _GRACE < self._since_pause:
            self._transcriber.flush()
            self._emit(Notice("The disk is still full. What is said now is not recorded."))
        return self._since_pause > _GRACE

    def _report(self, item: Commit | Partial | Status) -> None:
        # A partial need not wait for the disk, unless the final words before it do.
        if isinstance(item, Commit) or self._queued or self._durable.paused:
            self._enqueue(item)
        else:
            self._emit(item)
        if isinstance(item, Commit) and not self._is_transcribing_before(item.span.end):
            self._enqueue(EndOfUtterance())

    def _enqueue(self, item: SessionInput) -> None:
        self._queued += 1
        self._queue.put_nowait(item)

    async def _handle_queue(self) -> None:
        while True:
            if isinstance(item := await self._queue.get(), Partial | Status) and not self._durable.paused:
                self._emit(item)  # Not journalled: it queued only to stay behind the finals before it.
            else:
                await self._run_and_emit(self._durable.handle, item)
                self._update_terms()
            self._queued -= 1
            self._queue.task_done()

    def _update_terms(self) -> None:
        self._policy.terms = tuple(term.written for term in self._durable.terms)

    async def _keep_saving(self) -> None:
        while True:
            await asyncio.sleep(_TICK_SECONDS)
            async with self._ticking:
                await self._tick()

    async def _tick(self) -> None:
        self._unsaved = 0
        await self._run_and_emit(self._durable.tick)
        self._acknowledge()

    def _acknowledge(self) -> None:
        if self._acknowledged < (stored := self._durable.journal.saved_to):
            self._acknowledged = stored
            self._emit(Ack(stored))

    async def _run_and_emit(self, job: Callable[..., list[Event]], *arguments: object) -> None:
        for event in await self._on_journal_thread(job, *arguments):
            self._emit(event)

    async def _on_journal_thread(self, job: Callable[..., T], *arguments: object) -> T:
        return await asyncio.wrap_future(self._journal_thread.submit(_in_slot, job, *arguments))
