"""Detect that an input method (IME), as for Indic typing, is composing letters at the cursor.

When the composition ends, Writer erases whatever was inserted after it meanwhile, and no API reports one.
But a composition is the only thing that changes a paragraph without a "modified" event.
"""

from __future__ import annotations

import time
from contextlib import suppress
from os.path import commonprefix
from typing import Any

import unohelper
from com.sun.star.uno import Exception as OfficeError
from com.sun.star.util import XModifyListener

from .pieces import cursor_at


def _is_same(settled: str, text: str) -> bool:
    """Finished letters stand there twice at the moment of the modification."""
    at, extra = len(commonprefix([settled, text])), len(settled) - len(text)  # noqa: RUF071
    return 0 <= extra <= at and settled == text[:at] + text[at - extra : at] + text[at:]


class ImeWatcher(unohelper.Base, XModifyListener):
    def __init__(self, model: Any) -> None:
        self._model = model
        self._undo = model.getUndoManager()
        self._paragraph: Any = None
        self._settled: str | None = None
        """Its text at the last modification, if it could be read then."""
        self.seen_at = -float("inf")
        model.addModifyListener(self)

    def check(self) -> None:
        with suppress(OfficeError, AttributeError):  # The cursor is not in text.
            cursor = cursor_at(self._model.getCurrentController().getViewCursor().getStart())
            paragraph = cursor.getPropertyValue("TextParagraph")
            text = paragraph.getString()
            if self._settled is None or paragraph != self._paragraph or _is_same(self._settled, text):
                self._paragraph, self._settled = paragraph, text
            else:
                self.seen_at = time.monotonic()

    def modified(self, _: Any) -> None:
        # At once, since the key that finishes one letter may begin the next. But not in mid-change.
        self._settled = None
        with suppress(OfficeError):
            if self._paragraph and self._undo.isUndoPossible() and not self._undo.isLocked():
                self._settled = self._paragraph.getString()

    def close(self) -> None:
        with suppress(OfficeError):
            self._model.removeModifyListener(self)

    def disposing(self, _: Any) -> None:
        self._paragraph = None
