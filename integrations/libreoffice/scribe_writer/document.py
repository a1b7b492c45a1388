"""One Writer document: its cursor, its undo stack, and whether it can be written in."""

from __future__ import annotations

import time
from contextlib import contextmanager, suppress
from typing import Any, Iterator

from com.sun.star.uno import Exception as OfficeError

from .ime import ImeWatcher
from .pieces import Range, cursor_at, same_place

# After the print preview Writer puts the cursor back where it was, which would be before any new text.
_NEW_VIEW_SECONDS = 2


class Document:
    def __init__(self, model: Any) -> None:
        self.model = model
        self.title: str = model.getTitle()
        self.ime = ImeWatcher(model)
        self._last_step = ""
        self._controller, self._ready_at = model.getCurrentController(), 0.0

    @property
    def is_empty(self) -> bool:
        return not self.model.getText().getString().strip()

    def obstacle(self) -> str:
        undo = self.model.getUndoManager()
        self.title = self.model.getTitle()
        if self.model.isReadonly():
            return "the document is read-only"
        if (controller := self.model.getCurrentController()) != self._controller:
            self._controller, self._ready_at = controller, time.monotonic() + _NEW_VIEW_SECONDS
        if not hasattr(controller, "getViewCursor") or time.monotonic() < self._ready_at:
            return "the page is not on view yet"
        if undo.isLocked() or (not undo.isUndoPossible() and undo.getAllUndoActionTitles()):
            return "Writer is in the middle of another change"
        place = self.cursor()
        if place is None:
            return "click in the text"
        if any(getattr(getattr(place, name, None), "IsProtected", False) for name in ("TextSection", "Cell")):
            return "the cursor is in protected text"
        return ""

    def cursor(self) -> Range | None:
        """The cursor, or the end of what is selected. None while that is a picture, a shape or cells."""
        selection = self.model.getCurrentController().getSelection()
        with suppress(OfficeError):
            if selection and selection.supportsService("com.sun.star.text.TextRanges"):
                return cursor_at(self._view.getEnd())
        return None

    def move_cursor(self, source: Range, target: Range) -> None:
        """Move the cursor to `target`, but only if it stands at `source`."""
        if self._view.isCollapsed() and same_place(self._view.getEnd(), source):
            self._view.gotoRange(target, False)

    @property
    def _view(self) -> Any:
        return self.model.getCurrentController().getViewCursor()

    @contextmanager
    def step(self, title: str) -> Iterator[None]:
        """The changes join the undo step of this title if that is still the latest, and else begin one.

        No step is left open, since it would take in the user's typing and disable Undo.
        """
        undo = self.model.getUndoManager()
        if title == self._last_step and undo.isUndoPossible() and undo.getCurrentUndoActionTitle() == title:
            undo.enterHiddenUndoContext()
        else:
            undo.enterUndoContext(title)
        self._last_step = title
        try:
            with self._selection_kept():
                yield
        finally:
            undo.leaveUndoContext()
            self.ime.check()

    @contextmanager
    def _selection_kept(self) -> Iterator[None]:
        """A selection grows over what is written at its end, and the next key would then erase that."""
        view = self._view
        if view.isCollapsed():
            yield
            return
        start, last = cursor_at(view.getStart()), cursor_at(view.getEnd())
        last.goLeft(1, False)
        selected = view.getString()
        yield
        if not view.isCollapsed() and view.getString() != selected:
            last.goRight(1, False)
            with suppress(OfficeError):  # It reaches into a table.
                view.gotoRange(start, False)
                view.gotoRange(last, True)
