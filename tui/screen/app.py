"""The screen: it lays out the panes, hands them the server's events, and takes the keys."""

import asyncio
import socket
from dataclasses import dataclass, field

from textual import events
from textual.app import App, ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.timer import Timer
from textual.widgets import Input

from dictation.audio.sources import NoMicrophone, Source
from dictation.protocol import events as wire
from scribe_live.errors import ScribeError
from scribe_live.language.registry import language_name
from scribe_live.modes import written_language
from server.client.audio_feed import AudioFeed
from server.client.audio_switch import AudioSwitch
from server.client.client import Client
from server.client.sitting import Call, Sitting
from server.client.state import ClientState
from server.protocol.messages import Stop
from tui.screen import palette
from tui.screen.actions import Actions
from tui.screen.calling import Calling, Shown
from tui.screen.editing import Editor
from tui.screen.keys import Keymap, Pedal, pass_alt_digits
from tui.screen.layout.cells import count_vowel_signs, shown
from tui.screen.state.buffer import Buffer
from tui.screen.state.status import ScreenStatus
from tui.screen.state.sync import EditSync
from tui.screen.widgets.bars import Gauges, KeyBar, MessageBar, StateBar
from tui.screen.widgets.dialogs import Help
from tui.screen.widgets.scoreboard import Scoreboard
from tui.screen.widgets.teleprompter import Teleprompter
from tui.screen.widgets.transcript import Transcript
from tui.toggle import answer_toggles

_NOTICE_SECONDS = 8
_LAST_SAVE_SECONDS = 0.3
# The actions that still work while a dialog is open, and after the dictation has failed.
_OVER_DIALOGS = {"pause", "language", "quit", "interrupt"}
_WITHOUT_SERVER = {"next", "previous", "export", "find", "find_next", "copy", "help", "quit", "interrupt"}


@dataclass(frozen=True, kw_only=True)
class Setup:
    source: Source
    script: str | None = None
    keys: Keymap = field(default_factory=Keymap)
    paused: bool = False
    note: str = ""
    toggles: socket.socket | None = None
    sitting: Sitting | None = None
    first_call: Call | None = None
    """With a sitting, the paper that the screen opens on."""


class DictationApp(App[None]):
    CSS_PATH = "screen.tcss"
    ENABLE_COMMAND_PALETTE = False
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (110, "-wide")]  # noqa: RUF012

    def __init__(self, client: Client, setup: Setup) -> None:
        count_vowel_signs()
        pass_alt_digits()
        super().__init__()
        self._bindings.key_to_bindings.clear()  # Textual's own Ctrl+Q would not wait for the last words.
        self.register_theme(palette.THEME)
        self.theme = palette.THEME.name
        self._setup = setup
        self.calling = setup.sitting and Calling(
            self, setup.sitting, AudioSwitch(client, setup.source.sample_rate), self._show, self.show_notice
        )
        sink = self.calling.switch if self.calling else client
        self.feed = AudioFeed(setup.source, sink, self._warn, self.show_status)
        self.feed.paused = setup.paused
        self._pedal, self._language_pedal = Pedal(), Pedal()
        self._notice_timer: Timer | None = None
        self._alarmed = self.interrupted = False
        self._take(client)

    def _take(self, client: Client) -> None:
        """Make the parts that belong to one dictation. With a cause list, each case has its own."""
        self.client, setup = client, self._setup
        self.buffer = Buffer()
        self.sync = EditSync(client, self.buffer)
        self.state = ClientState(self.feed)
        self.status = ScreenStatus(client, self.feed, self.state, setup.keys, setup.note)
        self.transcript = Transcript(
            self.buffer, written_language(client.ready.language, client.ready.mode), client.ready.opposites
        )
        script = setup.script or client.ready.script
        self.teleprompter = Teleprompter(script) if script else None
        self.scoreboard = Scoreboard(bool(script), setup.keys["reviewed"])
        self._state_bar, self._message_bar = StateBar(client.ready, setup.source.name), MessageBar()
        self._editor = Editor(self.buffer, self.transcript)
        self._actions = Actions(self, self.sync, self.status, self.show_notice, self._redraw)

    def compose(self) -> ComposeResult:
        ready = self.client.ready
        self.transcript.border_title = Content(shown(f"Transcript · {ready.name or ready.id}"))
        yield self._state_bar
        with Horizontal(id="panes"):
            yield Vertical(self.transcript, *filter(None, [self.teleprompter]), id="texts")
            yield Vertical(*([self.calling.new_pane()] if self.calling else []), self.scoreboard, id="side")
        yield self._message_bar
        yield KeyBar(self._setup.keys, with_list=bool(self.calling))

    def on_mount(self) -> None:
        self._follow()
        if self._setup.paused and self.client.ready.revision:
            keys = self._setup.keys
            records = "" if isinstance(self._setup.source, NoMicrophone) else f" {keys['pause']} records."
            self.show_notice(
                f"{keys['next']} checks the text, and {keys['read_back']} reads it back.{records}"
            )
        self._feeding = self.run_worker(self.feed.run())
        if self._setup.toggles:
            self.run_worker(answer_toggles(self._setup.toggles, self.toggle))

    async def _show(self, client: Client) -> None:
        finishing = self.status.finishing
        self._take(client)
        self.status.finishing = finishing
        await self.recompose()
        self._follow()

    def _follow(self) -> None:
        self.show_status()
        listening = asyncio.create_task(self._listen(self.client, self.sync, self.state))
        self.run_worker(asyncio.wait_for(listening, None))
        saving = self.run_worker(self.sync.run(self.show_status))
        listening.add_done_callback(lambda _: saving.cancel())
        if self.calling:
            sync, actions = self.sync, self._actions
            self.calling.shown = Shown(
                self.client, sync, self.state, listening, lambda: sync.is_typing or actions.is_busy
            )

    async def _listen(self, client: Client, sync: EditSync, state: ClientState) -> str:
        """Return why the dictation failed, if it did. One that has left the screen is not drawn."""
        failure = ""
        try:
            async for event in client.events():
                if client is self.client:
                    self.handle(event)
                else:
                    sync.handle(event)
                    state.apply(event)
        except ScribeError as error:
            failure = str(error)
        if client is self.client:
            if failure:
                self.status.failure, self.status.notice = failure, None
                self.feed.end()
            if self.status.finishing:
                self.exit()
        return failure

    def handle(self, event: wire.Event) -> None:
        self.sync.handle(event)
        self.state.apply(event)
        match event:
            case (
                wire.Partial() | wire.Final() | wire.Edit() | wire.Doubts() | wire.Reviewed() | wire.Outline()
            ):
                self.transcript.redraw()
            case wire.Scored() if self.teleprompter:
                self.teleprompter.follow(event)
                self.scoreboard.show(event, self.teleprompter.critical)
            case wire.Corrections() if not self.teleprompter:
                self.scoreboard.show(event, event.critical)
            case wire.Estimate():
                self.scoreboard.show_estimate(event)
            case wire.Corrections():
                rates = ", ".join(f"{category} {rate:.1%}" for category, rate in event.rates.items())
                self.show_notice(f"{event.label}: {rates}.")
            case wire.Suggestion():
                self.status.suggestions.append(event)
            case wire.Gap(reason="other_language") if other := self.client.next_language:
                keys = self._setup.keys
                self._warn(
                    f"Some speech was in another language. {keys['language']} switches to "
                    f"{language_name(other)}. {keys['next']} finds the gap, and {keys['play']} plays it."
                )
            case wire.Gap():
                keys = self._setup.keys
                self._warn(
                    f"Some speech gave no words. {keys['next']} finds the gap, and {keys['play']} plays it."
                )
            case wire.Notice(message, None):
                self._warn(message)
            case wire.Cue() if self.calling:
                self.calling.on_cue(event)
            case wire.Resumed():
                self.run_worker(self.sync.save())
        self.show_status()

    def show_status(self) -> None:
        badge, state = self.status.badge(), self.state
        language, other = language_name(self.client.speaking), self.client.next_language
        switch = f"{self._setup.keys['language']} {language_name(other)}" if other else ""
        self._state_bar.show(Gauges(badge, self.feed.level, state.lag, state.behind, language, switch))
        self._message_bar.show(
            self.status.message(self.sync.refusal, self.buffer.selection), self._actions.fixer.offer
        )
        alarmed, self._alarmed = self._alarmed, badge[1] == palette.BAD
        if self._alarmed and not alarmed:
            self.bell()  # The operator may be looking at the witness, or at another window.

    def _redraw(self) -> None:
        self.transcript.show_cursor()
        self.show_status()

    def on_mouse_up(self) -> None:
        self.show_status()  # The alternatives go when the selection does.

    def show_notice(self, message: str, style: str = "") -> None:
        """Show a message for a while. An empty one clears it."""
        if self._notice_timer:
            self._notice_timer.stop()
        self.status.notice = (message, style) if message else None
        self._notice_timer = (
            self.set_timer(_NOTICE_SECONDS, lambda: self.show_notice("")) if message else None
        )
        self.show_status()

    def _warn(self, message: str) -> None:
        self.show_notice(message, palette.WARNING)

    async def on_event(self, event: events.Event) -> None:
        """Keys are handled here, in order. Through bindings, an undo could overtake the typing before it."""
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            action = self._setup.keys.actions.get(event.key) if isinstance(event, events.Key) else None
            if action == "interrupt" and isinstance(self.focused, Input) and self.focused.selected_text:
                action = None  # The dialog's field copies it.
            if len(self.screen_stack) == 1 or action in _OVER_DIALOGS:
                if action:
                    await self._act(action, event.time)
                else:
                    self._edit(event)
                return
        await super().on_event(event)

    def _edit(self, event: events.Key | events.Paste) -> None:
        self._actions.stop_reading()
        writable = not (self.status.failure or self.status.finishing)
        moved = isinstance(event, events.Key) and self._editor.move(event.key)
        self.sync.note_key(typed=not moved and writable and self._editor.write(event))
        self._redraw()

    async def _act(self, action: str, now: float) -> None:
        is_selecting = self.buffer.cursor != self.buffer.anchor and len(self.screen_stack) == 1
        if action == "interrupt" and is_selecting and not self.status.finishing:
            action = "copy"
        if self.status.failure and action not in _WITHOUT_SERVER:
            return
        match action:
            case "pause":
                if self._pedal.toggles(now):
                    self.toggle()
            case "language" if not self.status.finishing:
                if self._language_pedal.toggles(now):
                    await self._switch_language()
            case "help":
                await self.push_screen(Help(self._setup.keys, self.client.speaking, self.client.ready.mode))
            case "quit" if self.status.failure:
                self.exit()
            case "quit":
                self.run_worker(self._finish())
            case "interrupt":
                self.feed.end()
                if not self.status.failure:
                    # Not cancelled at the limit, or the same typing would be sent a second time.
                    await asyncio.wait([asyncio.create_task(self.sync.save())], timeout=_LAST_SAVE_SECONDS)
                self.interrupted = True
                self.exit()
            case "cause_list" | "next_case" | "previous_case" | "pass_over" if not self.status.finishing:
                if not self.calling:
                    self.show_notice(
                        "This dictation is not part of a cause list. `scribe-live day` opens one."
                    )
                elif action == "cause_list":
                    await self.calling.open_list()
                else:
                    await self.calling.on_key(action)
            case _ if not self.status.finishing:
                await self._actions.run(action)
                self._redraw()

    async def _switch_language(self) -> None:
        """The audio may go to the next case already, while a correction is finished in this one."""
        try:
            await (self.calling.switch.client if self.calling else self.client).switch_language()
            self.show_notice("")
        except ScribeError as error:
            self._warn(str(error))

    def toggle(self) -> str:
        """Pause or resume, and return the new state as a word."""
        self.feed.set_paused(not self.feed.paused)
        self.show_notice("")
        return self.status.badge()[0].partition(" ")[2].capitalize()

    async def _finish(self) -> None:
        if not self.status.finishing:
            self.status.finishing = True
            if not self.client.connected:
                (self.calling or self.client).give_up()
            self.feed.end()
            self.show_notice("")
            await self._feeding.wait()
            if self.calling:
                await self.calling.settle()
            await self.sync.save()
            await self.client.send(Stop())
