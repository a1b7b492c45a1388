"""The lines above and below the panes: the state, the message of the moment, and the keys."""

from typing import NamedTuple

from dictation.audio.level import STEPS, Level
from dictation.protocol.events import Ready
from tui.screen import palette
from tui.screen.keys import ACTIONS, FOR_CAUSE_LIST, Keymap
from tui.screen.layout.cells import clipped
from tui.screen.palette import Fragment
from tui.screen.state.fixing import Offer
from tui.screen.widgets.pane import Pane, Row, prose, row_width, spread


class Gauges(NamedTuple):
    badge: Fragment = ("", "")
    level: Level = Level()
    lag: float = 0
    behind: bool = False
    language: str = ""
    switch: str = ""
    """The key for the other language, and its name."""


class StateBar(Pane):
    def __init__(self, ready: Ready, source: str) -> None:
        super().__init__()
        names = [name.rstrip("/").rpartition("/")[2] for name in (ready.model, ready.draft_model) if name]
        self._models = ", drafts ".join(dict.fromkeys(names))
        mode = "" if ready.mode == "transcribe" else f" {ready.mode}"
        self._details = f"{source} · {ready.language}{mode} · model {self._models}"
        self._gauges = Gauges()

    def show(self, gauges: Gauges) -> None:
        if gauges != self._gauges:
            self._gauges = gauges
            self.redraw()

    def lay_out(self, width: int, height: int) -> list[Row]:
        (badge, colour), level, lag, behind, language, switch = self._gauges
        left = [
            (f" {badge:<12}", f"bold {palette.PAPER} on {colour or palette.QUIET}"),
            (f" {language}", f"bold {palette.ACCENT}"),
            (switch and f" ({switch})", palette.QUIET),
            ("  in ", palette.QUIET),
            ("■" * level.steps, palette.BAD if level.fault else palette.GOOD),
            ("·" * (STEPS - level.steps), palette.FAINT),
            ("  lag ", palette.QUIET),
            (f"{lag:.1f} s", f"bold {palette.WARNING}" if behind else ""),
        ]
        room = width - row_width(left) - 3
        details = self._details if clipped(self._details, room) == self._details else self._models
        return [spread(left, [(clipped(details, room) + " ", palette.QUIET)], width)]


class MessageBar(Pane):
    """The alternatives stand above the message, so that they stay in view while a word is played."""

    def __init__(self) -> None:
        super().__init__()
        self.message: Fragment = ("", "")
        self._choices: list[Fragment] = []

    def show(self, message: Fragment, offer: Offer | None = None) -> None:
        choices = [
            (label, "reverse" if offer and number == offer.taken else "bold")
            for number, label in enumerate(offer.labels if offer else (), 1)
        ]
        if (message, choices) != (self.message, self._choices):
            self.message, self._choices = message, choices
            self.redraw()

    def lay_out(self, width: int, height: int) -> list[Row]:
        rows: list[Row] = []
        for number, (label, style) in enumerate(self._choices, 1):
            choice = [(f"Alt+{number} ", palette.ACCENT), (clipped(label, width - 6), style)]
            if rows and row_width(longer := [*rows[-1], ("  ", ""), *choice]) <= width:
                rows[-1] = longer
            else:
                rows.append(choice)
        rows += prose(self.message[0][:1000], self.message[1], width)
        if len(rows) != height:
            self.styles.height = len(rows)
        return rows


class KeyBar(Pane):
    def __init__(self, keys: Keymap, with_list: bool) -> None:
        super().__init__()
        self._keys = keys
        self._hidden = () if with_list else FOR_CAUSE_LIST

    def lay_out(self, width: int, height: int) -> list[Row]:
        names = [name for name, action in ACTIONS.items() if action.label and name not in self._hidden]
        for spare in ("", "read_back", "undo", "term", "fix", "reviewed", "export", "play", "next"):
            names = [name for name in names if name != spare]
            row: Row = []
            for name in names:
                key = self._keys[name] if width >= 110 else self._keys[name].replace("Ctrl+", "^")
                row += [(f" {key}", f"bold {palette.ACCENT}"), (f" {ACTIONS[name].label} ", palette.QUIET)]
            if row_width(row) <= width:
                break
        return [row]
