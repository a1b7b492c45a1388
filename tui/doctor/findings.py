"""What a check finds, and the report that collects and prints the findings."""

import threading
import time
from collections.abc import Callable, Mapping
from textwrap import wrap
from typing import Any, Literal

import msgspec
from rich.console import Console, RenderableType
from rich.text import Text

from scribe_live.errors import ScribeError
from tui.output.console import printable
from tui.output.errors import explain

Status = Literal["ok", "warning", "failed", "skipped"]

_COLOURS: dict[Status, str] = {"ok": "green", "warning": "yellow", "failed": "red", "skipped": "dim"}
_MARGIN = 9
_MOST_SECONDS = 30


class Finding(msgspec.Struct, frozen=True):
    """docs/reference/commands.md lists the names, on which users' scripts rely."""

    name: str
    status: Status
    message: str
    remedy: str | None = None
    values: dict[str, Any] = {}


def failure(name: str, error: Exception) -> Finding:
    """The finding of a check that raised an error."""
    if isinstance(error, ScribeError | OSError):
        message = explain(error) if isinstance(error, OSError) else str(error)
        return Finding(name, "failed", message, "Put that right, and run this command again.")
    return Finding(
        name,
        "failed",
        f"The {name} check could not be finished ({type(error).__name__}: {error}).",
        "Restart the computer, and run this command again. If the fault stays, install scribe-live again.",
    )


def side_by_side(checks: Mapping[str, Callable[[], list[Finding]]]) -> list[Finding]:
    """Run quick checks at once. One that hangs, as on a stuck sound server or disk, is left behind."""
    found: dict[str, list[Finding]] = {}

    def run(name: str) -> None:
        try:
            found[name] = checks[name]()
        except Exception as error:  # One broken check must not stop the others.
            found[name] = [failure(name, error)]

    threads = [threading.Thread(target=run, args=[name], daemon=True) for name in checks]
    for thread in threads:
        thread.start()
    deadline = time.monotonic() + _MOST_SECONDS
    for thread in threads:
        thread.join(deadline - time.monotonic())
    return [each for name in checks for each in found.get(name, [_unanswered(name)])]


def _unanswered(name: str) -> Finding:
    message = f"The {name} check got no answer within {_MOST_SECONDS} seconds."
    return Finding(name, "failed", message, "Restart the computer, and run this command again.")


class Report:
    """Findings are printed as they come. A later one replaces an earlier one of the same name."""

    def __init__(self, console: Console) -> None:
        self.findings: dict[str, Finding] = {}
        self._console = console

    def add(self, *findings: Finding) -> None:
        for finding in findings:
            self.findings[finding.name] = finding
            label = Text(finding.status.upper().ljust(_MARGIN), _COLOURS[finding.status])
            self._print(label, Text(printable(finding.message)))
            if finding.remedy:
                self._print(Text(" " * _MARGIN), Text(printable(finding.remedy), "bold"))

    def show(self, what: RenderableType) -> None:
        self._console.print(Text(what) if isinstance(what, str) else what)

    def names(self, status: Status) -> list[str]:
        return [name for name, finding in self.findings.items() if finding.status == status]

    def summary(self) -> str:
        lead_ins: dict[Status, str] = {"failed": "Failed", "warning": "Warnings", "skipped": "Not checked"}
        lists = [
            f"{lead_in}: {', '.join(names)}."
            for status, lead_in in lead_ins.items()
            if (names := self.names(status))
        ]
        if not lists:
            return "Every check passed. This computer is ready for dictation."
        return " ".join(lists if self.names("failed") else ["No check failed.", *lists])

    def _print(self, label: Text, text: Text) -> None:
        """A command or a path is never cut in two, so that it can be copied."""
        width = max(20, self._console.width - _MARGIN)
        parts = text.plain.split("`")
        parts[1::2] = (command.replace(" ", "\0") for command in parts[1::2])
        for line in wrap("`".join(parts), width, break_long_words=False, break_on_hyphens=False):
            self._console.print(label + Text(line.replace("\0", " "), text.style), soft_wrap=True)
            label = Text(" " * _MARGIN)
