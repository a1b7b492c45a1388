"""Move the screen and the microphone from one case to another. The case that is left finishes by itself."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from textual.app import App

from dictation.day.day import Day
from dictation.protocol.events import Cue, CueAction, Resumed
from dictation.protocol.operations import Flush, Leave
from scribe_live.errors import ScribeError
from server.client.audio_switch import AudioSwitch
from server.client.client import ATTENDED_RETRY_SECONDS, Client
from server.client.downloads import keep_text
from server.client.sitting import Call, Sitting
from server.client.state import ClientState
from server.protocol.messages import Stop
from tui.output.errors import explain
from tui.screen import palette
from tui.screen.day import Choice, DayPage
from tui.screen.state.sync import EditSync
from tui.screen.widgets.menu import Line, Menu, short_row

_OPENING_SECONDS = 2  # Later keys wait this long for a case to open, so that they land in it.
_REPEAT_SECONDS = 0.1
_REACTION_SECONDS = 1.5
_POLL_SECONDS = 0.1


@dataclass(frozen=True)
class Shown:
    """The dictation that is on the screen."""

    client: Client
    sync: EditSync
    state: ClientState
    listening: "asyncio.Task[str]"
    """It ends when the dictation does, with the reason if that was a failure."""
    is_in_use: Callable[[], bool]
    """The operator is typing in it, or an action on it is under way."""


class Calling:
    shown: Shown

    def __init__(
        self,
        app: App[None],
        sitting: Sitting,
        switch: AudioSwitch,
        show: Callable[[Client], Awaitable[None]],
        notify: Callable[[str, str], None],
    ) -> None:
        """`show` puts a dictation on the screen, and `notify` shows a message in a style."""
        self._app, self._sitting, self.switch = app, sitting, switch
        self._show, self._notify = show, notify
        self.date = sitting.date
        self.pane: Menu[Call]
        self._open = {switch.client}
        self._moving = asyncio.Lock()
        self._moves: set[asyncio.Task[None]] = set()
        self._finishing: dict[str, asyncio.Task[None]] = {}
        self._ignored: tuple[str, float] = ("", 0)
        """An action whose key does nothing until that time."""
        self.faults: list[str] = []
        """What went wrong in cases that had left the screen. It is printed again at the end."""

    def new_pane(self) -> Menu[Call]:
        self.pane = Menu("Cause list")
        self._draw(self._sitting.day())
        return self.pane

    async def on_key(self, action: CueAction) -> None:
        """A key that is held down moves once. Nor does it move again just after the same phrase did."""
        (ignored, until), now = self._ignored, time.monotonic()
        if action != ignored or now > until:
            arrived = self._start(action)
            await asyncio.wait([arrived], timeout=_OPENING_SECONDS)
        self._ignored = action, max(until * (action == ignored), time.monotonic() + _REPEAT_SECONDS)

    def on_cue(self, cue: Cue) -> None:
        self._ignored = cue.action, time.monotonic() + _REACTION_SECONDS
        self._start(cue.action, cue)

    async def open_list(self) -> None:
        async def chosen(choice: Choice | None) -> None:
            self._draw(self._sitting.day())
            if isinstance(choice, Call):
                await asyncio.wait([self._start(choice)], timeout=_OPENING_SECONDS)

        await self._app.push_screen(DayPage(self._sitting.date, self._flush), chosen)

    async def settle(self) -> None:
        """Wait for the last words of every case. A cue among them still moves."""
        flushed = None
        while flushed is not self.shown:
            await self._flush(flushed := self.shown)
            await asyncio.gather(*self._moves)
        await asyncio.gather(*self._finishing.values())

    def give_up(self) -> None:
        for client in self._open:
            client.give_up()

    async def close(self) -> None:
        for task in (*self._moves, *self._finishing.values()):
            task.cancel()
        for client in self._open:
            await client.close()
            self.faults += filter(None, [client.rescued])

    async def _flush(self, shown: Shown | None = None) -> None:
        shown = shown or self.shown
        await _unless_ended(shown, shown.sync.ask(lambda ref: Flush(ref=ref)))
        await asyncio.gather(*self._finishing.values())

    def _draw(self, day: Day) -> None:
        lines = [Line(short_row(case), Call(index)) for index, case in enumerate(day.cases)]
        self.pane.show(lines, Call(day.current))

    def _start(self, where: CueAction | Call, cue: Cue | None = None) -> "asyncio.Future[None]":
        """The result comes once the case is on the screen, or the move has been given up."""
        left, arrived = self.shown, asyncio.get_running_loop().create_future()

        async def moving() -> None:
            try:
                async with self._moving:
                    if left is self.shown:  # Otherwise both a key and a phrase asked for this move.
                        await self._move(where, cue, arrived)
            except (ScribeError, OSError) as error:
                self._notify(explain(error) if isinstance(error, OSError) else str(error), palette.WARNING)
            finally:
                arrived.cancel()

        self._moves.add(task := asyncio.create_task(moving()))
        task.add_done_callback(self._moves.discard)
        self._app.run_worker(asyncio.wait_for(task, None))  # So that a crash in it is reported.
        return arrived

    async def _move(self, where: CueAction | Call, cue: Cue | None, arrived: "asyncio.Future[None]") -> None:
        left, day = self.shown, self._sitting.day()
        call = where if isinstance(where, Call) else self._target(day, where)
        if not call or (stored := self._sitting.stored(day, call)) == left.client.ready.id:
            return
        if not cue:
            self.switch.cut()
        elif not self.switch.cut_at(cue.at):
            raise ScribeError("The recogniser was too far behind to change the case. Use the key.")
        try:
            if stored in self._finishing:
                await self._finishing[stored]
            client = Client(left.client.url, self._sitting.start_for(day, call), ATTENDED_RETRY_SECONDS)
            await client.open()
        except ScribeError:
            await self.switch.connect(left.client)
            raise
        self._open.add(client)
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self.switch.connect(client))
            try:
                self._sitting.note_opened(day, call, client.ready.id, back=where == "previous_case")
            except OSError as error:
                self._fault(f"The list's state could not be saved: {explain(error)}")
            if cue:
                await left.client.send(Leave(revision=cue.revision, offset=cue.offset))
            # The speech goes to the new case already, but a correction is finished where it was begun.
            while len(self._app.screen_stack) > 1 or (cue and left.is_in_use()):
                await asyncio.sleep(_POLL_SECONDS)
            await self._show(client)
            arrived.cancel()
        self._finishing[left.client.ready.id] = asyncio.create_task(self._finish(left))

    def _target(self, day: Day, action: CueAction) -> Call | None:
        case, shown = day.cases[day.current], self.shown
        if action == "previous_case":
            if (index := day.previous()) is None:
                self._notify("This is the first case.", "")
            return None if index is None else Call(index)
        is_new = shown.sync.buffer.replica.revision > shown.client.ready.revision or shown.state.lag > 0
        if action == "pass_over":
            case.state = "passed over"
        elif case.state == "waiting" or is_new or shown.sync.buffer.replica.pending():
            case.state = "called"
        if (index := day.following()) is None:
            day.save()
            self._draw(day)
            self._notify("No other case is left to call. The dictation stays in this one.", palette.ACCENT)
        return None if index is None else Call(index)

    async def _finish(self, left: Shown) -> None:
        client, buffer = left.client, left.sync.buffer
        gaps = len(buffer.gap_notes)
        await _unless_ended(left, left.sync.save())
        await client.send(Stop())
        failure = await left.listening
        left.state.apply(Resumed())  # It must not go on holding the microphone back.
        self._open.discard(client)
        await client.close()
        if failure or buffer.replica.pending():
            try:
                place = f"Its text is in {keep_text(client.ready, buffer.text)}"
            except OSError:
                place = f"Its text is: {buffer.text}"
            self._fault(f"{client.ready.name} is not fully saved. {failure or left.sync.refusal} {place}")
        elif len(buffer.gap_notes) > gaps:
            self._notify(f"The last speech of {client.ready.name} gave no words. Check it.", palette.WARNING)

    def _fault(self, message: str) -> None:
        self.faults.append(message)
        self._notify(message, palette.BAD)


async def _unless_ended(shown: Shown, answer: Awaitable[object]) -> None:
    """A dictation that has failed will never answer."""
    waiting = asyncio.ensure_future(answer)
    await asyncio.wait([waiting, shown.listening], return_when=asyncio.FIRST_COMPLETED)
    waiting.cancel()
