"""One dictation: which document it goes into, and when it is safe to write."""

from __future__ import annotations

import time
from collections import deque
from typing import Any, Callable, Dict

import unohelper
from com.sun.star.document import XDocumentEventListener

from .document import Document
from .languages import LanguageTagger
from .ledger import Ledger
from .reporter import Reporter
from .shortcut import Shortcut
from .typist import Typist
from .windows import Bar, Windows

Message = Dict[str, Any]

_TYPING_REST_SECONDS = 1
_LONGEST_SAVE_SECONDS = 120
_LONGEST_CALLBACK_SECONDS = 0.2
_SAVES = ("OnSave", "OnSaveAs", "OnCopyTo")


class _Saves(unohelper.Base, XDocumentEventListener):
    """The office runs callbacks while it saves, and a change then could spoil the file."""

    def __init__(self) -> None:
        self.until = 0.0

    def documentEventOccured(self, event: Any) -> None:
        if event.EventName.startswith(_SAVES):
            self.until = time.monotonic() + _LONGEST_SAVE_SECONDS if event.EventName in _SAVES else 0

    def disposing(self, _: Any) -> None:
        pass


class Session:
    def __init__(self, context: Any, begin: Message, reply: Callable[..., None]) -> None:
        self._reply = reply
        self._follows: bool = begin["follows"]
        self._shortcut = Shortcut(context, begin["key"], self._pressed, lambda _: reply("switch", ""))
        self._windows = Windows(context, self._shortcut)
        self._documents = {0: Document(self._windows.choose(begin["document"]))}
        """The document for each take (the speech between two pauses) and for the takes after it."""
        self._typist = Typist(ledger := Ledger(), self._follows)
        self._reporter = Reporter(ledger, reply)
        self._waiting: deque[Message] = deque()
        self._state: Message = {"title": "Starting", "detail": "", "tone": "info", "on": None, "take": 0}
        self._missed: Document | None = None
        self._saves = _Saves()
        self._events = context.getByName("/singletons/com.sun.star.frame.theGlobalEventBroadcaster")
        self._events.addDocumentEventListener(self._saves)
        reply("begun", f"{self._shortcut.name} starts and pauses dictation into {self._latest.title}.")

    @property
    def _latest(self) -> Document:
        return self._documents[max(self._documents)]

    def handle(self, message: Message) -> None:
        if message["type"] == "state":
            self._state = message
        elif message["type"] == "languages":
            self._typist.tagger = LanguageTagger(message)
        elif message["type"] == "accepted":
            self._reporter.accept()
        elif message["type"] == "end" and message["at_once"]:
            self._waiting = deque([message])
        else:
            self._waiting.append(message)

    def tick(self) -> bool:
        """Write what is waiting and refresh the bars. Return whether the dictation goes on."""
        if time.monotonic() < self._saves.until:
            return True
        self._windows.refresh()
        if (self._state["on"] or self._missed is not self._latest) and not self._windows.has(
            self._latest.model
        ):
            self._missed = self._latest
            if self._state["on"]:
                self._state["on"] = False
            self._reply("pause", f"The document was closed. Press {self._shortcut.name} in another to go on.")
        if self._windows.has(self._latest.model):
            self._latest.ime.check()
        obstacle = self._write()
        if not (self._waiting or self._follows):
            self._reporter.report(self._windows.has)
        if self._waiting and self._waiting[0]["type"] == "end":
            self.close(self._waiting[0]["failure"])
            self._reply("ended", "")
            return False
        self._show(obstacle)
        return True

    def close(self, failure: str = "") -> None:
        self._events.removeDocumentEventListener(self._saves)
        self._reporter.close()
        for document in self._documents.values():
            document.ime.close()
        self._windows.release(self._latest.model, failure)

    def _write(self) -> str:
        """Returns why the text has to wait, if it has to."""
        until = time.monotonic() + _LONGEST_CALLBACK_SECONDS
        while self._waiting and self._waiting[0]["type"] != "end" and time.monotonic() < until:
            if self._waiting[0]["type"] == "echo":
                if not self._follows and len(self._waiting) == 1:
                    self._reporter.report(self._windows.has, at_once=True)
                self._reply(self._waiting.popleft()["type"], "")
                continue
            document = self._document_for(self._waiting[0]["step"]["take"])
            if self._follows and not self._state["on"]:
                return "Text is waiting."
            if time.monotonic() - max(self._shortcut.typed_at, document.ime.seen_at) < _TYPING_REST_SECONDS:
                return "Dictated text waits until you finish typing."
            if obstacle := self._obstacle(document):
                return f"Dictated text is waiting: {obstacle}."
            with self._reporter.writing(document.model):
                warning = self._typist.handle(self._waiting.popleft(), document)
            if warning:
                self._reply("notice", warning)
        return ""

    def _obstacle(self, document: Document) -> str:
        return document.obstacle() if self._windows.has(document.model) else "its document was closed"

    def _document_for(self, take: int) -> Document:
        """Words that were spoken before the user moved to another document still go into the first."""
        document = self._documents[max(first for first in self._documents if first <= take)]
        return self._latest if document is self._latest or self._obstacle(document) else document

    def _pressed(self, model: Any) -> None:
        was_on = self._state["on"]
        if not was_on and model != self._latest.model:
            if replaced := self._documents.get(self._state["take"]):
                replaced.ime.close()
            self._documents[self._state["take"]] = Document(model)
        if was_on is not None:
            self._state["on"] = not was_on
            self._reply("pause" if was_on else "go", "")

    def _show(self, obstacle: str) -> None:
        state, key, target = self._state, self._shortcut.name, self._latest
        hint = {None: "", True: f" ({key} pauses)", False: f" ({key} goes on)"}[state["on"]]
        title, tone = state["title"] + hint, state["tone"]
        detail = state["detail"] if tone == "danger" else obstacle or state["detail"]
        elsewhere = f"The text goes into {target.title}." if state["on"] else f"{key} dictates here."
        self._windows.show(target.model, Bar(title, detail, tone), Bar(title, elsewhere, tone))
