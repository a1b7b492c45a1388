"""One live dictation: audio and operations in, events out. A thread of its own does the disk's work."""

import asyncio
import logging
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import dropwhile
from typing import NamedTuple, TypeVar

from dictation.document.entries import LanguageSwitch
from dictation.document.runs import Run, text_in
from dictation.engines.engine import Engine
from dictation.feedback.second_hearing import MARGIN
from dictation.formatting.conventions import Conventions, conventions_for
from dictation.journal.takeover import is_awaited
from dictation.protocol.events import Ack, Event, Notice, Partial, Ready, Status, Switched
from dictation.protocol.operations import AddTerm, Flush, Lock, Operation
from dictation.recognition.endpointing import LEAD, Span
from dictation.recognition.modes import check_mode, policy_for
from dictation.recognition.policy import Commit
from dictation.session.core import CaseOptions
from dictation.session.durable import (
    DurableSession,
    EndOfTake,
    EndOfUtterance,
    SecondHearing,
    SessionInput,
    SessionOptions,
    Stretch,
)
from dictation.session.transcribers import Report, Transcribers
from models.recogniser import Audio, Request, Word, text_of, to_samples, to_seconds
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
_MOST_SWITCHES = 5000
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


class LoadedLanguage(NamedTuple):
    engine: Engine
    conventions: Conventions


class LiveDictation:
    """Creating one blocks on the disk, and takes the dictation's lock, which `run` releases.

    Await `wait_for_capacity` before `add`, `pause` and `switch`. Those never wait, so cannot be half done.
    """

    def __init__(
        self,
        engine: Engine,
        options: SessionOptions,
        case: CaseOptions,
        emit: Callable[[Event], None],
        engine_for: Callable[[str], Engine] | None = None,
    ) -> None:
        """`engine` is that of the dictation's own language. `engine_for` loads another's, and may block."""
        warm_up()
        check_mode(engine.model, options.mode)
        self._engine, self._engine_for = engine, engine_for
        self._loaded: dict[str, LoadedLanguage] = {}
        self._transcribers = Transcribers(self._report)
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
        self._position = self._durable.journal.end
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
        await self._transcribers.wait_for_capacity()
        while len(self._transcribers.policies) > _MOST_QUEUED:
            await asyncio.sleep(_POLL_SECONDS)
        while self._options.client and self._durable.paused and self._since_pause > _GRACE:
            await asyncio.sleep(_TICK_SECONDS)

    def add(self, audio: Audio) -> None:
        if len(audio) and not self._is_off_record(audio):
            self._durable.arrived.append(audio)
            self._transcribers.last.add(audio)
            self._unsaved += len(audio)
            self._position += len(audio)

    def pause(self) -> None:
        self._transcribers.last.flush()
        self._enqueue(EndOfTake())

    async def load(self, language: str) -> LoadedLanguage:
        """What a `switch` needs. It raises if the language has no model here, or none for this mode."""
        if language not in self._loaded:
            try:
                self._loaded[language] = await asyncio.to_thread(self._load, language)
            except (RuntimeError, OSError, MemoryError) as fault:  # The first language can still go on.
                log.exception("The model for %r could not be loaded.", language)
                raise ScribeError(
                    f"The server could not load its model for {language!r}. Its log says why."
                ) from fault
        return self._loaded[language]

    def switch(self, language: LoadedLanguage, ref: str | None = None) -> None:
        """The audio that is added after this is in that language."""
        durable = self._durable
        if len(durable.switches) >= _MOST_SWITCHES:
            raise ScribeError(f"A dictation can switch language {_MOST_SWITCHES} times. Start another one.")
        if ref is None or all(each.ref != ref for each in durable.switches):
            durable.switches += (LanguageSwitch(language.engine.language, self._position, ref),)
            self._begin_stretch(language, self._position)
            self._enqueue(EndOfTake())  # The answer promises that the audio before the switch is stored.
        latest = durable.switches[-1]
        self._enqueue(Switched(latest.language, to_seconds(latest.start), ref))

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
        self._transcribers.last.stop()

    async def suspend(self, seconds: float, *, client_is_lost: bool = False) -> None:
        """End with no `done`. An utterance under way stays as stored audio, so that no word is cut in two."""
        self._client_is_lost = client_is_lost
        await self._recovered.wait()
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while len(policies := self._transcribers.policies) > 1 or policies[0].next_final():
                    await asyncio.sleep(_POLL_SECONDS)
        self._transcribing.cancel()

    async def run(self) -> None:
        try:
            await self._start_transcribing()
            async with asyncio.TaskGroup() as tasks:
                background = [tasks.create_task(job) for job in (self._handle_queue(), self._keep_saving())]
                self._transcribing = tasks.create_task(self._transcribers.run())
                tasks.create_task(self._recover())
                optional = [
                    tasks.create_task(job) for job in (self._load_other(), self._hear_english_again())
                ]
                await asyncio.wait([self._transcribing])
                for task in optional:
                    task.cancel()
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
        until, polls = (last := self._transcribers.last).policy.now, 0
        while not self._transcribing.done() and self._is_transcribing_before(until):
            if (polls := polls + 1) == _POLLS_BEFORE_FLUSH:
                last.flush()
            await asyncio.sleep(_POLL_SECONDS)
        if last.policy.idle:
            last.flush()  # The last sentence's mark is still held back.
        if not self._transcribing.cancelled():  # A client that comes back sends it again.
            self._enqueue(operation)

    def _is_transcribing_before(self, sample: int) -> bool:
        policies = self._transcribers.policies
        return any(each.start < sample for policy in policies for each in policy.endpointer.utterances)

    def _ready(self) -> Ready:
        durable, engine = self._durable, self._engine
        return Ready(
            id=durable.journal.folder.id,
            model=engine.model,
            draft_model=engine.draft_model,
            language=engine.language,
            speaking=durable.details.switch_at(self._position).language,
            other_language=self._options.other_language,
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

    def _load(self, language: str) -> LoadedLanguage:
        engine, details = self._engine, self._durable.details
        if language != engine.language:
            if not self._engine_for:
                raise ScribeError(f"This dictation has no model for {language!r}.")
            engine = self._engine_for(language)
        check_mode(engine.model, mode := details.mode_for(engine.language))
        return LoadedLanguage(engine, conventions_for(engine.language, details.style, mode, engine.model))

    async def _load_other(self) -> None:
        """So that a switch need not wait. Loading takes a core, so the first words go before it."""
        await self._recovered.wait()
        policy = self._transcribers.last.policy
        start = policy.committed_to
        await asyncio.sleep(2 * _TICK_SECONDS)
        while policy.lag and policy.committed_to == start:
            await asyncio.sleep(_POLL_SECONDS)
        try:
            await self.load(other := self._options.other_language or self._engine.language)
        except ScribeError as error:
            if other != "en":  # English is on offer unasked, so only a switch reports that it is missing.
                self._emit(Notice(f"The language cannot be switched yet. {error}"))

    async def _start_transcribing(self) -> None:
        session = self._durable.session
        current = self._durable.details.switch_at(start := session.revisions.transcribed_to)
        language = await self.load(current.language)
        await self._recover_mark(language)
        recent = session.document.runs(max(0, len(session.document) - _CONTEXT))
        # The recogniser would imitate a gap's note, or the other language.
        context = text_in(run for _, run in recent if not run.gap and run.start >= current.start)
        self._begin_stretch(language, start, context)

    def _begin_stretch(self, language: LoadedLanguage, start: int, context: str = "") -> None:
        engine, conventions = language
        policy = policy_for(engine, conventions.mode, start, context)
        self._transcribers.begin(Stretch(start, engine.model, conventions), engine, policy)
        self._update_terms()

    async def _recover_mark(self, language: LoadedLanguage) -> None:
        """The mark after an utterance is held back, so a crash can lose it. Decode it again."""
        session, journal = self._durable.session, self._durable.journal
        until = session.revisions.transcribed_to
        recent = (word for word in session.unmarked if word.end > until - _AROUND_MARK)
        known = list(dropwhile(lambda word: not word.spaced, recent))
        if not known or journal.saved_to <= until or language.conventions.mode == "translate":
            return
        switches = (each.start for each in self._durable.switches if each.start > until)
        span = max(0, known[0].start - LEAD), min(journal.saved_to, until + _AROUND_MARK, *switches)
        audio = await self._on_journal_thread(journal.audio, *span)
        request = Request(audio=audio, language=language.engine.language, known=text_of(known), horizon=0)
        following = (await language.engine.transcribe(request))[:1]
        if following and following[0].probability > _SURE and not (split := split_mark(following[0].text))[0]:
            await self._run_and_emit(
                self._durable.handle, Commit((Word(split[1], until, until),), Span(until, until), 0)
            )

    async def _hear_english_again(self) -> None:
        while not (english := self._loaded.get("en")):
            await asyncio.sleep(_TICK_SECONDS)
        await self._hear_again(english.engine)

    async def _hear_again(self, engine: Engine) -> None:
        """Use each long silence for a second hearing of the sentences so far, the oldest first."""
        unheard = self._durable.session.unheard
        while engine.hears_twice and self._options.mode == "transcribe":
            await asyncio.sleep(0 if unheard.runs else _TICK_SECONDS)
            await engine.scheduler.wait_for_quiet(engine.quiet_seconds)
            if unheard.runs and (sentence := await self._on_journal_thread(unheard.take_sentence)):
                try:
                    await self._hear_sentence(engine, sentence)
                except (RuntimeError, ValueError, ScribeError):  # The dictation matters more than its marks.
                    log.exception("A second hearing failed.")

    async def _hear_sentence(self, engine: Engine, sentence: list[Run]) -> None:
        journal, start, end = self._durable.journal, sentence[0].start, sentence[-1].end
        if start < end <= journal.saved_to:
            span = max(0, start - MARGIN), min(end + MARGIN, journal.saved_to)
            request = Request(
                audio=await self._on_journal_thread(journal.audio, *span),
                language=engine.language,
                terms=self._transcribers.last.policy.terms,
                guess=" " + text_in(sentence).lstrip(),
            )
            self._enqueue(SecondHearing(sentence, await engine.second_opinion(request)))

    async def _recover(self) -> None:
        """Stored audio that a crash left untranscribed goes in before any that is new."""
        first, end = self._transcribers.last.policy.now, self._position
        if end - first > to_samples(1):
            self._emit(Notice(f"Transcribing the last {to_seconds(end - first):.0f} s of stored audio."))
        for switch in [each for each in self._durable.switches if each.start > first]:
            await self._add_stored(first, switch.start)
            self._begin_stretch(await self.load(switch.language), first := switch.start)
        await self._add_stored(first, end)
        if not self._options.continues:
            self._transcribers.last.flush()
        self._recovered.set()

    async def _add_stored(self, first: int, end: int) -> None:
        for start in range(first, end, _RECOVERY_STEP):
            span = start, min(start + _RECOVERY_STEP, end)
            audio = await self._on_journal_thread(self._durable.journal.audio, *span)
            self._transcribers.last.add(audio)
            await self._transcribers.wait_for_capacity()

    def _is_off_record(self, audio: Audio) -> bool:
        before = self._since_pause
        self._since_pause = before + len(audio) if self._durable.paused else 0
        if self._options.client:
            return False
        if before <= _GRACE < self._since_pause:
            self._transcribers.last.flush()
            self._emit(Notice("The disk is still full. What is said now is not recorded."))
        return self._since_pause > _GRACE

    def _report(self, item: Report) -> None:
        # A partial need not wait for the disk, unless the final words before it do.
        if isinstance(item, Commit | Stretch) or self._queued or self._durable.paused:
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
        for policy in self._transcribers.policies:
            policy.terms = tuple(term.written for term in self._durable.terms)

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
