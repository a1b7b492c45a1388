"""Progress through a set, on standard error."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")
_SECONDS_BETWEEN_LINES = 10


def notice(text: str) -> None:
    from tui.output.alignment import printable

    print(printable(text), file=sys.stderr, flush=True)


def track(items: Iterable[T], activity: str, total: int) -> Iterator[T]:
    """A bar on a terminal. A log gets a line now and then."""
    if sys.stderr.isatty():
        from rich import progress
        from rich.console import Console

        yield from progress.track(items, activity, total, console=Console(stderr=True), transient=True)
        return
    due = time.monotonic() + _SECONDS_BETWEEN_LINES
    for done, item in enumerate(items, start=1):
        if time.monotonic() > due:
            notice(f"{activity}: {done:,} of {total:,}")
            due = time.monotonic() + _SECONDS_BETWEEN_LINES
        yield item
