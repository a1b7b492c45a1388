"""What every protocol shares: the engines, the limits, and the signal to shut down."""

import asyncio
import logging
import traceback
from collections.abc import Callable, Coroutine, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute

from dictation.engines.by_language import Engines
from server.core.limits import Limits, Refusal
from server.core.metrics import Metrics

log = logging.getLogger(__name__)

DRAIN_SECONDS = 30
_MOST_FRAMES = 30
FAULT = "The server failed. Its log says where. Try again."


def plain_refusal(refusal: Refusal, _: HTTPConnection) -> Response:
    return PlainTextResponse(str(refusal), refusal.status)


@dataclass(frozen=True)
class Api:
    """Routes, and the form of their errors. A handler raises `Refusal`, or any `ScribeError` for a 400."""

    routes: Sequence[BaseRoute]
    refuse: Callable[[Refusal, HTTPConnection], Response] = plain_refusal


class Services:
    def __init__(self, engines: Engines, limits: Limits) -> None:
        self.engines = engines
        self.limits = limits
        self.metrics = Metrics()
        self.stopping = asyncio.Event()
        """Once set, whatever is under way has `DRAIN_SECONDS` to end."""
        self.resumers: list[Callable[[], Coroutine[Any, Any, None]]] = []
        """Each takes up work that was stored when a server last stopped."""
        self._clients = self._streams = 0
        self._tasks: set[asyncio.Task[None]] = set()
        self.metrics.clients.set_function(lambda: self._clients)
        self.metrics.streams.set_function(lambda: self._streams)
        self.metrics.most_streams.set(limits.streams)

    def check_running(self) -> None:
        if self.stopping.is_set():
            raise Refusal(503, "The server is stopping. Try again once it is back.")

    @contextmanager
    def client(self) -> Iterator[None]:
        self.check_running()
        if self._clients >= self.limits.clients:
            raise Refusal(503, f"The server is full: it has {self._clients} clients. Try again later.")
        self._clients += 1
        try:
            yield
        finally:
            self._clients -= 1

    @contextmanager
    def stream(self) -> Iterator[None]:
        """Count one live stream for the length of the block, or refuse it if the server is full."""
        self.check_running()
        if self._streams >= self.limits.streams:
            raise Refusal(
                503,
                f"The server is full: its limit of live streams is {self._streams}. "
                "Try again when one has ended, or use another server.",
            )
        self._streams += 1
        try:
            yield
        finally:
            self._streams -= 1

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Start a task that outlives its request. `drain` waits for it."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._forget)
        return task

    async def drain(self) -> None:
        self.stopping.set()
        deadline = (loop := asyncio.get_running_loop()).time() + DRAIN_SECONDS
        while (self._clients or self._tasks) and loop.time() < deadline:
            await asyncio.sleep(0.02)

    def report(self, fault: BaseException) -> None:
        """Log an exception's type and traceback, but not its message, which could quote dictated text."""
        while isinstance(fault, BaseExceptionGroup):
            fault = fault.exceptions[0]
        self.metrics.faults.inc()
        place = "".join(traceback.format_tb(fault.__traceback__, -_MOST_FRAMES))
        log.error("%s in:\n%s", type(fault).__name__, place)

    def _forget(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (fault := task.exception()):
            self.report(fault)
