"""The keys that pause and switch language. They are listened for, and never put in the user's settings."""

from __future__ import annotations

import time
from contextlib import suppress
from typing import Any, Callable

import uno
import unohelper
from com.sun.star.awt import KeyEvent, XKeyHandler
from com.sun.star.container import NoSuchElementException

_MODIFIERS = {"Shift": 1, "Ctrl": 2, "Alt": 4}
_DEFAULTS = {"F8": ".uno:SelectionCycle", "Ctrl+Shift+F2": None, "Ctrl+Shift+F3": None}
"""In order of choice, each with what it does in a new profile."""
_LANGUAGE_KEY = "Shift+F8"
_LONGEST_REPEAT_SECONDS = 1

Pressed = Callable[[Any], None]
"""It gets the document in which the key was pressed."""


def _stroke(name: str) -> Any:
    *modifiers, key = name.split("+")
    code = uno.getConstantByName(f"com.sun.star.awt.Key.{key.upper()}")
    return KeyEvent(KeyCode=code, Modifiers=sum(_MODIFIERS[each] for each in set(modifiers)))


def _unclaimed(context: Any) -> str:
    """The first default to which the user has given no meaning."""
    modules = context.getByName("/singletons/com.sun.star.ui.theModuleUIConfigurationManagerSupplier")
    tables = (
        modules.getUIConfigurationManager("com.sun.star.text.TextDocument").getShortCutManager(),
        context.ServiceManager.createInstance("com.sun.star.ui.GlobalAcceleratorConfiguration"),
    )
    for name, stock in _DEFAULTS.items():
        commands = set()
        for table in tables:
            with suppress(NoSuchElementException):
                commands.add(table.getCommandByKeyEvent(_stroke(name)))
        if commands <= {stock}:
            return name
    raise LookupError(f"{', '.join(_DEFAULTS)} are all in use. Choose a key with --key")


class Shortcut:
    def __init__(self, context: Any, name: str | None, pressed: Pressed, switched: Pressed) -> None:
        """`pressed` is called for the key that pauses, and `switched` for the other."""
        self.name = name or _unclaimed(context)
        self.typed_at = -float("inf")
        """When any other key was last pressed."""
        strokes = ((_stroke(_LANGUAGE_KEY), switched), (_stroke(self.name), pressed))
        self._actions = {(stroke.KeyCode, stroke.Modifiers): action for stroke, action in strokes}
        self._held_until = 0.0

    def press(self, key: Any, model: Any) -> bool:
        now = time.monotonic()
        if not (action := self._actions.get((key.KeyCode, key.Modifiers))):
            self.typed_at = now
            return False
        if now > self._held_until:  # A pedal that is held down repeats.
            action(model)
        self._held_until = now + _LONGEST_REPEAT_SECONDS
        return True

    def release(self, key: Any) -> None:
        if any(key.KeyCode == code for code, _ in self._actions):
            self._held_until = 0


class KeyHandler(unohelper.Base, XKeyHandler):
    """For one window."""

    def __init__(self, shortcut: Shortcut, model: Any) -> None:
        self._shortcut, self._model = shortcut, model

    def keyPressed(self, key: Any) -> bool:
        return self._shortcut.press(key, self._model)

    def keyReleased(self, key: Any) -> bool:
        self._shortcut.release(key)
        return False

    def disposing(self, _: Any) -> None:
        pass
