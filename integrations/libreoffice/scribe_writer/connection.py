"""The socket to `scribe-live writer`. server/libreoffice/messages.py defines its messages.

All work is done on the office's main thread, so that no keystroke can fall in the middle of a change.
"""

from __future__ import annotations

import json
import select
import socket
import threading
from collections import deque
from contextlib import suppress
from typing import Any

import unohelper
from com.sun.star.awt import XCallback
from com.sun.star.frame import XTerminateListener

from .session import Message, Session

_TICK_SECONDS = 0.2


class Connection(unohelper.Base, XCallback, XTerminateListener):
    def __init__(self, context: Any, address: str) -> None:
        self._context = context
        self._main_thread = context.ServiceManager.createInstance("com.sun.star.awt.AsyncCallback")
        self._desktop = context.getByName("/singletons/com.sun.star.frame.theDesktop")
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.connect(address)
        self._inbox: deque[Message | None] = deque()
        self._session: Session | None = None
        self._callback_pending = threading.Lock()
        self._closed = False
        self._desktop.addTerminateListener(self)
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        rest, is_open = b"", True
        while not self._closed:
            if select.select([self._socket] * is_open, [], [], _TICK_SECONDS)[0]:
                received = b""
                with suppress(ConnectionError):
                    received = self._socket.recv(2**20)
                *lines, rest = (rest + received).split(b"\n")
                self._inbox.extend(map(json.loads, lines) if received else [None])
                is_open = bool(received)
            self._schedule_callback()
        self._socket.close()

    def _schedule_callback(self) -> None:
        """Only one at a time, since the office also runs callbacks inside a dialog that one has opened."""
        if not self._closed and self._callback_pending.acquire(blocking=False):
            self._main_thread.addCallback(self, None)

    def _reply(self, kind: str, message: str = "", **fields: Any) -> None:
        with suppress(OSError):
            self._socket.sendall(json.dumps({"type": kind, "message": message, **fields}).encode() + b"\n")

    def notify(self, _: Any) -> None:
        try:
            self._work()
        except Exception as error:  # The office would swallow it, and dictation would go nowhere.
            self._reply("failed", f"Writer could not take the dictation ({type(error).__name__}: {error}).")
            self._disconnect()
        finally:
            self._callback_pending.release()
        if self._inbox:
            self._schedule_callback()

    def _work(self) -> None:
        is_disconnected = False
        while self._inbox and not self._closed:
            message = self._inbox.popleft()
            if message is None:
                is_disconnected = True
            elif message["type"] == "begin":
                self._session = Session(self._context, message, self._reply)
            elif self._session:
                self._session.handle(message)
        if self._session and not self._closed and not self._session.tick():
            self._session = None
        if is_disconnected:
            self._disconnect()

    def _disconnect(self) -> None:
        self._closed = True
        self._desktop.removeTerminateListener(self)
        if self._session:
            self._session.close("Dictation has stopped. The terminal says why, and where its text is kept.")

    def queryTermination(self, _: Any) -> None:
        pass

    def notifyTermination(self, _: Any) -> None:
        self._closed = True
        if self._session:
            self._session.close()

    def disposing(self, _: Any) -> None:
        self._closed = True
