"""What the action keys do to the record: step, play, undo, add a term and review. `paper` has the rest."""

import asyncio
from collections.abc import Callable, Coroutine, Iterator
from contextlib import ExitStack, contextmanager
from typing import TypeVar

from textual.app import App
from textual.screen import Screen

from dictation.audio import speaker
from dictation.formatting import Term
from dictation.protocol.events import Clip, Event, Notice
from dictation.protocol.operations import (
    AddTerm,
    Operation,
    Play,
    Redo,
    Review,
    Undo,
)
from dictation.vocabulary import with_terms
from models.audio import from_pcm
from scribe_live.errors import ScribeError
from scribe_live.modes import written_language
from tui.output.errors import explain
from tui.screen import palette
from tui.screen.finding import Finder
from tui.screen.keys import CHOICES
from tui.screen.paper import PaperActions
from tui.screen.read_back import ReadBack
from tui.screen.state.fixing import Fixer
from tui.screen.state.flags import next_stop, sentence_at, with_context
from tui.screen.state.status import ScreenStatus
from tui.screen.state.sync import EditSync
from tui.screen.widgets.dialogs import Question

T = TypeVar("T")

# Later keys wait this long for an undo, so that they land in the text that it leaves.
_UNDO_SECONDS = 2
_MOST_SPOKEN = 50
_FLAGS = {
    "gap": "A gap",
    "blank": "A blank",
    "doubtful": "A doubtful word",
    "number": "A number",
    "negation": "A negation",
    "opposite": "A word that decides the case",
}


class Actions:
    def __init__(
        self,
        app: App[None],
        sync: EditSync,
        status: ScreenStatus,
        notify: Callable[[str, str], None],
        redraw: Callable[[], None],
    ) -> None:
        """`app` runs the workers and shows the dialogs. `notify` shows a message in a style."""
        self._app, self._sync, self._status, self._notify = app, sync, status, notify
        self._buffer, self._keys, self._client = sync.buffer, status.keys, status.client
        self._redraw = redraw
        self._paper = PaperActions(app, sync, status, notify, self._ask)
        self._finder, self.fixer = Finder(app, sync, self._keys, notify), Fixer(sync, self._ask)
        self._read_back = ReadBack(self._buffer, self._ask, redraw)
        self._reading: asyncio.Task[None] | None = None
        self._playing: asyncio.Task[None] | None = None
        self._running: set[asyncio.Task[None]] = set()

    @property
    def is_busy(self) -> bool:
        return bool(self._running)

    def stop_reading(self) -> bool:
        """Whether a read-back was under way. Its last word stays selected."""
        self._read_back.stop_following()
        return _stop(self._reading)

    async def run(self, action: str) -> None:
        was_reading = self.stop_reading()
        match action:
            case "read_back" if was_reading:
                self._notify("", "")
                self._offer_alternatives()
            case "read_back":
                _stop(self._playing)
                self._reading = self._start(self._read(after=self._reading))
            case "speed":
                self._notify(f"Read-back runs at {self._read_back.next_speed():g} times the speed.", "")
                if was_reading:
                    self._reading = self._start(self._read(after=self._reading))
            case _ if action == "fix" or action in CHOICES:
                fixing = self._start(self.fixer.take(CHOICES.get(action)))
                await asyncio.wait([fixing], timeout=_UNDO_SECONDS)
                fixing.cancel()  # Later, it would change whatever word the cursor has reached.
            case "find":
                await self._question(self._finder.find_question(), self._finder.find)
            case "replace":
                if not self._finder.replace():
                    await self._question(self._finder.replace_form(), self._finder.start_replacing)
            case "find_next" | "copy" | "cut" | "paste":
                getattr(self._finder, action)()
            case "next" | "previous":
                self._step(action == "next")
            case "undo" | "redo":
                kind = Undo if action == "undo" else Redo
                await asyncio.wait([self._start(self._ask(lambda ref: kind(ref=ref)))], timeout=_UNDO_SECONDS)
            case "play" if was_reading:
                self._notify("", "")
                self._offer_alternatives()
            case "play":
                if not _stop(self._playing):
                    self._playing = self._start(self._play())
            case "reviewed":
                await asyncio.wait([self._start(self._ask(self._review))], timeout=_UNDO_SECONDS)
            case "term":
                await self._ask_for_term()
            case "kind":
                await asyncio.wait([self._start(self._ask(self._paper.next_kind))], timeout=_UNDO_SECONDS)
            case "paper" if self._client.ready.locked:
                self._notify("This paper is locked, so its fields cannot be changed.", palette.WARNING)
            case "paper":
                await self._question(self._paper.form(), self._paper.describe)
            case "lock":
                explanation = (
                    "Later changes will be listed in it as corrections. Type yes to lock it for good."
                )
                await self._question(Question("Lock this paper?", explanation), self._paper.lock)
            case "export":
                await self._question(self._paper.export_question(), self._paper.export)

    def _start(self, action: Coroutine[None, None, object]) -> asyncio.Task[None]:
        async def reporting() -> None:
            try:
                await action
                self._redraw()
            except ScribeError as error:
                self._notify(str(error), palette.WARNING)
            except OSError as error:
                self._notify(explain(error), palette.WARNING)

        self._running.add(task := asyncio.create_task(reporting()))
        task.add_done_callback(self._running.discard)
        self._app.run_worker(_outcome(task))
        return task

    async def _ask(self, make: Callable[[str], Operation]) -> Event:
        answer = await self._sync.ask(make)
        if isinstance(answer, Notice):
            raise ScribeError(answer.message)
        return answer

    async def _question(self, question: Screen[T], then: Callable[[T], Coroutine[None, None, None]]) -> None:
        async def answered(answer: T | None) -> None:
            if answer:
                self._start(then(answer))
                await asyncio.sleep(0)  # So that a search has selected its place before the next key.

        await self._app.push_screen(question, answered)

    def _step(self, forwards: bool) -> None:
        buffer, keys, ready = self._buffer, self._keys, self._client.ready
        self._sync.note_key(typed=False)
        buffer.replica.end_correction()
        _stop(self._playing)
        offset = buffer.selection[forwards]
        if buffer.following and forwards:  # The cursor is at the end, so start after the checked text.
            checked = buffer.checked_before(buffer.cursor)
            offset = min(
                [checked, *(start for start, _ in buffer.gaps.within(0, checked))]
            )  # Or at a gap in it.
        language = written_language(ready.language, ready.mode)
        if flag := next_stop(
            buffer.text, buffer.doubts, buffer.gaps, language, offset, forwards, ready.opposites
        ):
            buffer.move_to(flag.end, flag.start)
            is_run = flag.kind == "doubtful" and " " in buffer.text[flag.start : flag.end]
            name = "A doubtful phrase" if is_run else _FLAGS[flag.kind]
            self._status.stop = buffer.selection, f"{name}. Type to replace it; {keys['play']} plays it."
            self._notify("", "")
            if flag.kind not in ("gap", "blank"):
                self._offer_alternatives()
        elif forwards:
            buffer.move_to(len(buffer.text))
            self._notify(f"Nothing more to check. {keys['reviewed']} marks the text as checked.", "")
        else:
            self._notify("Nothing to check before this.", "")

    def _offer_alternatives(self) -> None:
        if self._client.connected and not self._status.failure:
            self._start(self.fixer.fetch())

    async def _play(self) -> None:
        buffer = self._buffer

        def operation(ref: str) -> Play:
            first, last = buffer.selection
            if gaps := buffer.gaps.within(first - (first == last), last):
                start, end = min(first, gaps[0][0]), gaps[-1][1]
            elif first < last:
                start, end = with_context(buffer.text, first, last)
            else:
                start, end = sentence_at(buffer.text, first)
            return Play(ref=ref, revision=buffer.replica.revision, start=start, end=max(end, last))

        clip = await self._ask(operation)
        assert isinstance(clip, Clip)
        with self._off_the_record():
            await speaker.play(from_pcm(clip.pcm), clip.sample_rate)

    async def _read(self, after: asyncio.Task[None] | None) -> None:
        if earlier := [task for task in (after, self._playing) if task]:
            await asyncio.wait(earlier)
        with self._off_the_record():
            keys, speed = self._keys, self._read_back.speed
            self._notify(
                f"Reading back at speed {speed:g}. {keys['speed']} changes it; any other key stops.", ""
            )
            await self._read_back.run()

    @contextmanager
    def _off_the_record(self) -> Iterator[None]:
        """It lasts until the room is quiet again, but the next playback need not wait for that."""
        status, hold = self._status, ExitStack()

        def release() -> None:
            status.playing -= 1
            hold.close()

        hold.enter_context(status.feed.held())
        status.playing += 1
        self._notify("", "")
        try:
            yield
        finally:
            asyncio.get_running_loop().call_later(speaker.ECHO_SECONDS, release)

    def _review(self, ref: str) -> Review:
        """Mark all text up to the cursor, even if a word is selected, as it is after stepping."""
        end = self._buffer.selection[1]
        start = self._buffer.checked_before(end)
        if start >= end:
            raise ScribeError("There is nothing new to mark as checked before the cursor.")
        return Review(ref=ref, revision=self._buffer.replica.revision, start=start, end=end)

    async def _ask_for_term(self) -> None:
        offers = self._status.suggestions
        offered = offers.pop().written if offers else self._buffer.text[slice(*self._buffer.selection)][:200]
        explanation = "Write it as it should appear. If it sounds otherwise, add how: Sreelatha = shree lata"
        await self._question(Question("Add a name or term", explanation, offered), self._add_term)

    async def _add_term(self, line: str) -> None:
        written, _, spoken = line.partition("=")
        (term,) = with_terms((), [Term(written, tuple(spoken.split(",")[:_MOST_SPOKEN]))])
        await self._ask(lambda ref: AddTerm(ref=ref, written=term.written, spoken=term.spoken))
        self._notify(f"“{term.written}” is in this case's vocabulary.", palette.GOOD)


def _stop(task: asyncio.Task[None] | None) -> bool:
    """Whether it was under way."""
    return bool(task and not task.cancelling() and task.cancel())


async def _outcome(task: asyncio.Task[None]) -> None:
    """Run as a Textual worker, this cancels the task with the screen and reports a crash in it."""
    await task
