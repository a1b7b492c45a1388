"""One stream of audio that is cut where the language changes, with a transcriber for each stretch."""

from collections import deque
from collections.abc import Callable
from functools import partial

from dictation.engines.engine import Engine
from dictation.protocol.events import Partial, Status
from dictation.recognition.policy import Commit, Policy
from dictation.recognition.streaming import Transcriber
from dictation.session.durable import Stretch

Report = Stretch | Commit | Partial | Status


class Transcribers:
    """The last one takes the audio. They run in turn, so words come in order however far behind one is."""

    def __init__(self, report: Callable[[Report], None]) -> None:
        self._report = report
        self._queue: deque[Transcriber] = deque()
        self._held: dict[Policy, list[Report]] = {}
        """What those that wait for their turn have reported so far."""

    @property
    def last(self) -> Transcriber:
        return self._queue[-1]

    @property
    def policies(self) -> list[Policy]:
        return [transcriber.policy for transcriber in self._queue]

    def begin(self, stretch: Stretch, engine: Engine, policy: Policy) -> None:
        """Later audio goes to `policy`. `stretch` is reported after the last words of the one before."""
        if self._queue:
            self.last.stop()
        self._held[policy] = [stretch]
        self._queue.append(Transcriber(engine, policy, partial(self._take, policy)))

    async def wait_for_capacity(self) -> None:
        for transcriber in list(self._queue):
            await transcriber.wait_for_capacity()

    async def run(self) -> None:
        """Return once the last one has been stopped, and has reported its last words."""
        while True:
            first = self._queue[0]
            for item in self._held.pop(first.policy):
                self._report(item)
            await first.run()
            if first is self.last:
                return
            self._queue.popleft()

    def _take(self, policy: Policy, item: Report) -> None:
        if policy in self._held:
            self._held[policy].append(item)
        else:
            self._report(item)
