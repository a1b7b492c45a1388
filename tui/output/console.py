"""Write results to standard output, and notices and progress to standard error."""

import io
import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

import msgspec
import regex
from rich.console import Console

T = TypeVar("T")
_SECONDS_BETWEEN_LINES = 10


def has_terminal() -> bool:
    return bool(sys.stdin) and sys.stdin.isatty() and sys.stdout.isatty()


def printable(text: str) -> str:
    """Blank out control characters, so that users' text cannot send commands to the terminal."""
    return regex.sub(r"[\p{Cc}\u202a-\u202e\u2066-\u2069]", " ", text)


def print_json(value: object) -> None:
    """Print one line of JSON as UTF-8, whatever the terminal's encoding."""
    sys.stdout.buffer.write(msgspec.json.encode(value) + b"\n")
    sys.stdout.buffer.flush()


def stdout_console() -> Console:
    """A terminal that cannot show a letter gets a question mark for it."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    return Console(highlight=False)


def notice(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def track(items: Iterable[T], activity: str, total: int) -> Iterator[T]:
    """Show progress as a bar on a terminal, and as an occasional line in a log."""
    if sys.stderr.isatty():
        from rich import progress

        yield from progress.track(items, activity, total, console=Console(stderr=True), transient=True)
        return
    due = time.monotonic() + _SECONDS_BETWEEN_LINES
    for done, item in enumerate(items, start=1):
        if time.monotonic() > due:
            notice(f"{activity}: {done:,} of {total:,}")
            due = time.monotonic() + _SECONDS_BETWEEN_LINES
        yield item
