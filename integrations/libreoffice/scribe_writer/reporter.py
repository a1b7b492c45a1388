"""Tells the command what the user has changed in the dictated text, once the user rests."""

from __future__ import annotations

import time
from contextlib import contextmanager, suppress
from typing import Any, Callable, Iterator

import unohelper
from com.sun.star.uno import Exception as OfficeError
from com.sun.star.util import XModifyListener

from .corrections import Correction, find_corrections
from .ledger import Ledger

_REST_SECONDS = 1
_TRACKED = "Your corrections reach the record once the tracked changes are accepted or rejected."


class Reporter(unohelper.Base, XModifyListener):
    def __init__(self, ledger: Ledger, reply: Callable[..., None]) -> None:
        self.handled = 0
        """How many `words` and `change` messages the ledger has taken."""
        self._ledger, self._reply = ledger, reply
        self._model: Any = None
        self._changed_at: float | None = None
        self._is_writing = self._has_warned = False
        self._reported: list[Correction] = []

    @contextmanager
    def writing(self, model: Any) -> Iterator[None]:
        """What changes meanwhile is dictated. It makes a report that is under way out of date."""
        if model != self._model:
            self.close()
            self._model = model
            model.addModifyListener(self)
        if self._reported:
            self._reported, self._changed_at = [], self._changed_at or 0
        self.handled += 1
        self._is_writing = True
        try:
            yield
        finally:
            self._is_writing = False

    def report(self, is_open: Callable[[Any], bool], at_once: bool = False) -> None:
        if self._changed_at is None or self._reported or not is_open(self._model):
            return
        if not at_once and time.monotonic() - self._changed_at < _REST_SECONDS:
            return
        self._changed_at = None
        # Text that is marked as deleted would be read as if it were still there.
        if self._model.getRedlines().createEnumeration().hasMoreElements():
            if not self._has_warned:
                self._has_warned = True
                self._reply("notice", _TRACKED)
            return
        self._reported = find_corrections(self._ledger)
        if self._reported:
            changes = [correction.as_change(self._ledger) for correction in self._reported]
            self._reply("corrected", changes=changes, handled=self.handled)

    def accept(self) -> None:
        for correction in self._reported:
            self._ledger.splice(correction.index, correction.count, correction.pieces)
        self._reported = []
        if len(self._ledger.stretches) > 1:  # Another may have changed too.
            self._changed_at = self._changed_at or 0

    def close(self) -> None:
        if self._model:
            with suppress(OfficeError):  # It has been closed.
                self._model.removeModifyListener(self)

    def modified(self, _: Any) -> None:
        if not self._is_writing:
            self._changed_at = time.monotonic()

    def disposing(self, _: Any) -> None:
        pass
