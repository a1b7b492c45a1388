"""What plain `scribe-live` opens. It loads no model, so it is there at once."""

import datetime
import logging
from typing import ClassVar

from textual.app import App
from textual.binding import Binding, BindingType

from tui.screen import palette
from tui.screen.day import Choice, DayPage
from tui.screen.layout.cells import count_vowel_signs


class HomeApp(App[Choice | None]):
    CSS_PATH = "screen.tcss"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+q,ctrl+c", "quit", priority=True)]

    def __init__(self, date: datetime.date) -> None:
        count_vowel_signs()
        super().__init__()
        self.register_theme(palette.THEME)
        self.theme = palette.THEME.name
        self._page = DayPage(date)

    def on_mount(self) -> None:
        logging.disable(logging.WARNING)  # It would be written across the page. `list` tells of damage.
        self.push_screen(self._page, self.exit)

    def on_unmount(self) -> None:
        logging.disable(logging.NOTSET)
