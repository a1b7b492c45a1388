"""Writer's open windows. Each gets the shortcut, and a bar above the page that shows the state."""

from __future__ import annotations

from contextlib import suppress
from typing import Any, NamedTuple

import uno
from com.sun.star.beans import PropertyValue
from com.sun.star.uno import Exception as OfficeError

from .shortcut import KeyHandler, Shortcut

_BAR = "scribe-live"
_CHILDREN = uno.getConstantByName("com.sun.star.frame.FrameSearchFlag.CHILDREN")


class Bar(NamedTuple):
    title: str
    detail: str
    tone: str

    def show(self, controller: Any, closable: bool = False) -> None:
        tone = uno.getConstantByName(f"com.sun.star.frame.InfobarType.{self.tone.upper()}")
        if controller.hasInfobar(_BAR):
            controller.updateInfobar(_BAR, self.title, self.detail, tone)
        else:
            controller.appendInfobar(_BAR, self.title, self.detail, tone, (), closable)


def _remove_bar(controller: Any) -> None:
    if controller.hasInfobar(_BAR):
        controller.removeInfobar(_BAR)


def _is_text(model: Any) -> bool:
    return hasattr(model, "supportsService") and model.supportsService("com.sun.star.text.TextDocument")


class _Window:
    def __init__(self, controller: Any, shortcut: Shortcut) -> None:
        self.controller, self.model = controller, controller.getModel()
        self.keys = KeyHandler(shortcut, self.model)
        self.bar: Bar | None = None
        controller.addKeyHandler(self.keys)
        _remove_bar(controller)  # That of an earlier dictation which failed.


class Windows:
    def __init__(self, context: Any, shortcut: Shortcut) -> None:
        self._context, self._shortcut = context, shortcut
        self._desktop = context.getByName("/singletons/com.sun.star.frame.theDesktop")
        self._open: list[_Window] = []

    def choose(self, url: str | None) -> Any:
        """The named document, or else the one in front, or else a new one."""
        self.refresh()
        models = [self._desktop.getCurrentComponent(), *(window.model for window in reversed(self._open))]
        model = None if url else next(filter(_is_text, models), None)
        if model is None:
            asker = self._context.ServiceManager.createInstance("com.sun.star.task.InteractionHandler")
            options = (PropertyValue(Name="InteractionHandler", Value=asker),)
            model = self._desktop.loadComponentFromURL(
                url or "private:factory/swriter", "_default", 0, options
            )
        if not _is_text(model):
            self.release(None, "")
            raise ValueError("that file did not open as a text document")
        model.getCurrentController().getFrame().getContainerWindow().toFront()
        return model

    def refresh(self) -> None:
        controllers = self._forget_closed()
        known = [window.controller for window in self._open]
        self._open += [
            _Window(controller, self._shortcut)
            for controller in controllers
            if controller and controller not in known and _is_text(controller.getModel())
        ]

    def _forget_closed(self) -> list[Any]:
        """Asking a closed window about its bar crashes the office. Returns the open controllers."""
        frames = self._desktop.getFrames().queryFrames(_CHILDREN)
        controllers = [frame.getController() for frame in frames]
        self._open = [window for window in self._open if window.controller in controllers]
        return controllers

    def has(self, model: Any) -> bool:
        return any(window.model == model for window in self._open)

    def show(self, model: Any, here: Bar, elsewhere: Bar) -> None:
        for window in self._open:
            if (bar := here if window.model == model else elsewhere) != window.bar:
                with suppress(OfficeError):  # The print preview has no place for one.
                    bar.show(window.controller)
                    window.bar = bar

    def release(self, model: Any, failure: str) -> None:
        self._forget_closed()
        for window in self._open:
            with suppress(OfficeError):
                window.controller.removeKeyHandler(window.keys)
                _remove_bar(window.controller)
                if failure and window.model == model:
                    Bar("Not dictating", failure, "danger").show(window.controller, closable=True)
        self._open = []
