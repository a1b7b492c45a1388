"""Hand one stream of audio from one dictation to the next, so that each sample goes to one of them."""

import asyncio
from collections import deque

import numpy as np

from dictation.protocol.events import Ready
from dictation.protocol.operations import Switch
from models.recogniser import Audio
from server.client.client import Client
from server.protocol.messages import Pause

_KEPT_SECONDS = 330  # The server takes no more audio once it is five minutes behind.
_QUIET_SECONDS = 0.16  # Longer than the silence inside a word, before a "t" or a "k".
_LONGEST_WAIT_SECONDS = 3
_COMPARED_SECONDS = 4
_QUIET_SHARE, _ABOVE_NOISE = 0.08, 1.6

_Item = Audio | Pause


class AudioSwitch:
    """It stands for the client of an `AudioFeed`. Call `cut` or `cut_at`, and then `connect`."""

    def __init__(self, client: Client, sample_rate: int) -> None:
        self.client, self._rate = client, sample_rate
        self._sent: deque[tuple[int, _Item]] = deque()
        """What the client was sent lately, each with the number of its first sample."""
        self._position = client.ready.position
        self._flowing = False
        self._cut_by: int | None = None
        self._is_cut = asyncio.Event()
        self._carried: list[_Item] = []
        self._held: deque[_Item] = deque()

    @property
    def ready(self) -> Ready:
        return self.client.ready

    async def send_audio(self, audio: Audio) -> None:
        self._flowing = True
        if self._is_due():
            self._is_cut.set()
        await self._take(audio)

    async def send(self, message: Pause) -> None:
        self._flowing = False
        if self._cut_by is not None:
            self._is_cut.set()
        await self._take(message)

    def cut(self) -> None:
        """Cut at the next pause, so that the words under way end in the dictation where they began."""
        self._cut_by = self._position + _LONGEST_WAIT_SECONDS * self._rate
        if not self._flowing or self._is_due():
            self._is_cut.set()

    def cut_at(self, seconds: float) -> bool:
        """Cut at a time that has passed. Return False if the audio since then is no longer kept."""
        sample = round(seconds * self._rate)
        if not self._sent or sample < self._sent[0][0]:
            return False
        self._carried = [
            item if isinstance(item, Pause) else item[max(0, sample - start) :]
            for start, item in self._sent
            if start + (0 if isinstance(item, Pause) else len(item)) > sample
        ]
        self._is_cut.set()
        return True

    async def connect(self, client: Client) -> None:
        """Send it the audio from the cut on, in the same language. The same client takes the cut back."""
        await self._is_cut.wait()
        if client is not self.client:
            self._held.extendleft(reversed(self._carried))
            left, self.client, self._position = self.client, client, client.ready.position
            self._sent.clear()
            if left.ready.language == client.ready.language and left.speaking != client.speaking:
                await client.send(Switch(language=left.speaking))
        while self._held:
            await self._send(self._held.popleft())
        self._carried, self._cut_by = [], None
        self._is_cut.clear()

    async def _take(self, item: _Item) -> None:
        if self._is_cut.is_set():
            self._held.append(item)
        else:
            await self._send(item)

    async def _send(self, item: _Item) -> None:
        self._sent.append((self._position, item))
        while self._sent[0][0] < self._position - _KEPT_SECONDS * self._rate:
            self._sent.popleft()
        if isinstance(item, Pause):
            await self.client.send(item)
        else:
            self._position += len(item)
            await self.client.send_audio(item)

    def _is_due(self) -> bool:
        if self._cut_by is None or self._is_cut.is_set():
            return False
        return self._position >= self._cut_by or self._is_quiet()

    def _is_quiet(self) -> bool:
        """Whether the last moment was far below the recent speech, or at the level of the room's noise."""
        blocks: list[Audio] = []
        for start, item in reversed(self._sent):
            if isinstance(item, Pause) or start < self._position - _COMPARED_SECONDS * self._rate:
                break
            blocks.append(item[::-1])
        size = round(_QUIET_SECONDS / 4 * self._rate)
        latest_first = np.concatenate(blocks) if blocks else np.zeros(0)
        if (frames := len(latest_first) // size) < 4:
            return not blocks
        levels = latest_first[: frames * size].reshape(frames, size).std(axis=1)
        return bool(levels[:4].max() <= max(_QUIET_SHARE * levels.max(), _ABOVE_NOISE * levels.min()))
