"""Audio and messages that the server has not confirmed yet. They are sent again after a reconnection."""

import itertools
import secrets
import tempfile
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import msgspec

from dictation.protocol.operations import Operation, Switch
from models.audio import to_wav
from scribe_live.errors import ScribeError
from scribe_live.files.atomic import write_whole
from scribe_live.paths import home_folder
from server.protocol.messages import NUMBER_BYTES, Pause, Stop


class Item(NamedTuple):
    start: int
    end: int
    content: bytes | Pause | Stop | Operation

    def frame(self) -> bytes | str:
        if isinstance(self.content, bytes):
            return self.start.to_bytes(NUMBER_BYTES, "little") + self.content
        return msgspec.json.encode(self.content).decode()


class ResendBuffer:
    def __init__(self, position: int) -> None:
        self.position = self._stored = self.sent_to = position
        self.unsent: deque[Item] = deque()
        self._sent: deque[Item] = deque()
        self._refs = map(str, itertools.count())
        self._unanswered: dict[str, Operation] = {}
        """Maps the unique ref that each operation was sent with to the operation, with the caller's ref."""

    @property
    def unstored(self) -> int:
        return self.position - self._stored

    @property
    def unanswered_switch(self) -> Switch | None:
        """The latest one."""
        return next((each for each in reversed(self._unanswered.values()) if isinstance(each, Switch)), None)

    def add(self, content: bytes | Pause | Stop | Operation) -> None:
        start = self.position
        if isinstance(content, bytes):
            self.position += len(content) // 2
        elif isinstance(content, Operation):
            self._unanswered[ref := next(self._refs)] = content
            content = msgspec.structs.replace(content, ref=ref)
        self.unsent.append(Item(start, self.position, content))

    def next_frame(self) -> bytes | str:
        self._sent.append(item := self.unsent.popleft())
        self.sent_to = max(self.sent_to, item.end)
        return item.frame()

    def acknowledge(self, position: int) -> None:
        self._stored = max(self._stored, min(position, self.position))
        self._sent = deque(item for item in self._sent if self._is_needed(item, self._stored))

    def answered(self, ref: str) -> str | None:
        return operation.ref if (operation := self._unanswered.pop(ref, None)) else None

    def rewind(self, position: int) -> None:
        """Queue again what the server lacks. It has the audio before `position`, if not yet on its disk."""
        items = [item for item in (*self._sent, *self.unsent) if self._is_needed(item, self._stored)]
        self._sent, self.unsent = deque(), deque()
        for item in items:
            if isinstance(item.content, bytes) and item.end <= position:
                self._sent.append(item)
            # Resending a pause after later audio has arrived would cut an utterance in two.
            elif not isinstance(item.content, Pause) or item.end >= min(position, self.position):
                self.unsent.append(item)

    def rescue(self, dictation: str, rate: int) -> str:
        """Save the audio that the server has not acknowledged, and say where it is."""
        for folder in (home_folder, tempfile.gettempdir):  # A full disk may be why the dictation ended.
            with suppress(OSError, ScribeError):
                # With the id in its name, it is deleted with the dictation.
                path = Path(folder(), f"unsent-{quote(dictation, safe='')}-{secrets.token_hex(4)}.wav")
                write_whole(path, self._as_wav(rate))
                return (
                    f"Audio that the server may lack is in {path}. Add it with "
                    f"`scribe-live transcribe --realtime --resume {dictation}`, and check the join."
                )
        return (
            f"The last {self.unstored / rate:.0f} s of audio could not be saved on this machine. "
            "Free some space, check the end of the text, and dictate what it lacks."
        )

    def _as_wav(self, rate: int) -> bytes:
        pieces = (
            item.content[2 * max(0, self._stored - item.start) :]
            for item in (*self._sent, *self.unsent)
            if isinstance(item.content, bytes)
        )
        return to_wav(b"".join(pieces), rate)

    def _is_needed(self, item: Item, stored: int) -> bool:
        if isinstance(item.content, Operation):
            return item.content.ref in self._unanswered
        return item.end > stored if isinstance(item.content, bytes) else item.end >= stored
