"""Shares the recogniser: live passes run at once, and the passes of uploads in the gaps, one at a time."""

import asyncio
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

_POLL_SECONDS = 0.1


class AbandonedError(Exception):
    """The client no longer wants the result."""


class Scheduler:
    def __init__(self) -> None:
        self._live = 0
        self._last_live = time.monotonic()
        self._queue: deque[object] = deque()
        self._changed = threading.Condition()

    @property
    def live_passes(self) -> int:
        """Those that wait or run, drafts included."""
        return self._live

    @property
    def queued(self) -> int:
        """The number of low-priority passes that are waiting or running."""
        return len(self._queue)

    async def wait_for_quiet(self, seconds: float) -> None:
        """Until no dictation has had a pass for this long, and no upload is waiting."""
        while self._live or self._queue or time.monotonic() - self._last_live < seconds:
            await asyncio.sleep(seconds / 4)

    @contextmanager
    def live(self) -> Iterator[None]:
        loop = asyncio.get_running_loop()
        self._count(1)
        try:
            yield
        finally:
            if loop.is_closed():
                self._count(-1)
            else:  # A dictation that is behind asks again before this runs, and so leaves no gap.
                loop.call_soon(self._count, -1)

    @contextmanager
    def low_priority(self, workers: int, abandoned: threading.Event) -> Iterator[None]:
        """Blocks until live passes take under half of the workers: with one or two, until there is none."""
        self._queue.append(ticket := object())
        try:
            with self._changed:
                while not abandoned.is_set() and (self._queue[0] is not ticket or 2 * self._live >= workers):
                    self._changed.wait(_POLL_SECONDS)
            if abandoned.is_set():
                raise AbandonedError
            yield
        finally:
            with self._changed:
                self._queue.remove(ticket)
                self._changed.notify_all()

    def _count(self, change: int) -> None:
        with self._changed:
            self._live += change
            self._last_live = time.monotonic()
            self._changed.notify_all()
