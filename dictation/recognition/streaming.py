"""The one way from a stream to text: run a commit policy against the engine as audio arrives."""

import asyncio
from collections.abc import Callable

from dictation.engines.engine import Engine
from dictation.protocol.events import Partial, Status
from dictation.recognition.policy import Commit, Policy
from models.recogniser import Audio, to_samples, to_seconds

_BEHIND, _CAUGHT_UP = to_samples(7), to_samples(3)  # Drafts stop at the first lag, and resume at the second.
_STATUS_STEP = to_samples(0.5)
_MOST_BUFFERED = to_samples(300)


class Transcriber:
    """Reports final words, then the provisional words after them, then how far behind it is."""

    def __init__(
        self, engine: Engine, policy: Policy, report: Callable[[Commit | Partial | Status], None]
    ) -> None:
        self.policy = policy
        self._engine = engine
        self._report = report
        self._changed = asyncio.Event()
        self._stopping = False
        self._decoding = False
        self._partial = ""
        self._status = Status(to_seconds(policy.now), 0, False)

    def add(self, audio: Audio) -> None:
        self.policy.add(audio)
        self._update()

    async def wait_for_capacity(self) -> None:
        """Wait while the audio buffer is full. This slows a sender that outruns the recogniser."""
        while len(self.policy.endpointer) > _MOST_BUFFERED:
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
                if job := self.policy.next_final():
                    self._decoding = True
                    self.policy.take_final(
                        job, *await self._engine.transcribe_batch([job.request, *job.later])
                    )
                    self._decoding = False
                    self._update()
                else:
                    await self._changed.wait()
            drafting.cancel()

    async def _draft(self) -> None:
        while self._engine.draft_model:
            if not (self._status.behind or self._engine.is_crowded) and (job := self.policy.next_draft()):
                self.policy.take_draft(job, await self._engine.draft(job.request))
                self._update()
            else:
                await self._changed.wait()

    def _update(self) -> None:
        while not self._decoding and (commit := self.policy.next_commit()):
            self._report(commit)
            if commit.words:
                self._partial = ""
        if self.policy.partial != self._partial:
            self._partial = self.policy.partial
            self._report(Partial(self._partial))
        self._update_status()
        self._changed.set()
        self._changed.clear()

    def _update_status(self) -> None:
        lag, last = self.policy.lag, self._status
        behind = lag - self.policy.expected_lag > (_CAUGHT_UP if last.behind else _BEHIND)
        moved = abs(lag - to_samples(last.lag)) >= _STATUS_STEP or (last.lag and not lag)
        if moved or behind != last.behind:
            self._status = Status(to_seconds(self.policy.now), to_seconds(lag), behind)
            self._report(self._status)
