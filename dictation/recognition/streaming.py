"""Run the commit policy against the engine as audio arrives."""

import asyncio
from collections.abc import Callable

from dictation.protocol.events import Partial, Status
from dictation.recognition.commit_policy import Commit, CommitPolicy
from dictation.recognition.engine import Engine
from models.recogniser import Audio, to_samples, to_seconds

_BEHIND, _CAUGHT_UP = to_samples(7), to_samples(3)
_STATUS_STEP = to_samples(0.5)
_MOST_BUFFERED = to_samples(300)


class Transcriber:
    """Reports, in order: final words, the provisional words after them, and how it keeps up."""

    def __init__(
        self, engine: Engine, policy: CommitPolicy, report: Callable[[Commit | Partial | Status], None]
    ) -> None:
        self.policy = policy
        self._engine = engine
        self._report = report
        self._changed = asyncio.Event()
        self._stopping = False
        self._hearing = False
        self._partial = ""
        self._status = Status(to_seconds(policy.now), 0, False)

    def add(self, audio: Audio) -> None:
        self.policy.add(audio)
        self._update()

    async def wait_for_capacity(self) -> None:
        """Wait while the backlog is full. A sender that is faster than the recogniser is slowed, not cut."""
        while self.policy.buffered > _MOST_BUFFERED:
            await self._changed.wait()

    def flush(self) -> None:
        self.policy.flush()
        self._update()

    def stop(self) -> None:
        """No more audio will come. `run` returns once the last words are reported."""
        self._stopping = True
        self.flush()

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            drafting = tasks.create_task(self._draft())
            while not (self._stopping and self.policy.idle):
                if asked := self.policy.next_final():
                    self._hearing = True
                    self.policy.take_final(asked, await self._engine.transcribe(asked.request))
                    self._hearing = False
                    self._update()
                else:
                    await self._changed.wait()
            drafting.cancel()

    async def _draft(self) -> None:
        while self._engine.draft_model:
            if not self._status.behind and (asked := self.policy.next_draft()):
                self.policy.take_draft(asked, await self._engine.draft(asked.request))
                self._update()
            else:
                await self._changed.wait()

    def _update(self) -> None:
        while not self._hearing and (heard := self.policy.settle()):
            self._report(heard)
            if heard.words:
                self._partial = ""
        if self.policy.partial != self._partial:
            self._partial = self.policy.partial
            self._report(Partial(self._partial))
        self._update_status()
        self._changed.set()
        self._changed.clear()

    def _update_status(self) -> None:
        lag, last = self.policy.lag, self._status
        behind = lag - self.policy.patience > (_CAUGHT_UP if last.behind else _BEHIND)
        moved = abs(lag - to_samples(last.lag)) >= _STATUS_STEP or (last.lag and not lag)
        if moved or behind != last.behind:
            self._status = Status(to_seconds(self.policy.now), to_seconds(lag), behind)
            self._report(self._status)
