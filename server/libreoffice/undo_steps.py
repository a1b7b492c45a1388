"""Groups the server's text events into undo steps, one an utterance. It has no clock or socket."""

from bisect import bisect_left

from dictation.protocol.events import Edit, Final, TimedWord
from dictation.recognition.endpointing import LONG_PAUSE
from models.recogniser import to_seconds
from server.libreoffice.messages import Change, Step, Words

# A word's times are the recogniser's estimate, and reach a little into the silence.
_GAP_SECONDS = to_seconds(LONG_PAUSE) - 0.15
_TITLE_WORDS = 3


class UndoSteps:
    def __init__(self) -> None:
        self.text = ""
        self._pauses: list[float] = []
        self._count = 0
        self._utterance = Step(0, "Dictation", 0)
        self._spoken_to = -float("inf")

    @property
    def take(self) -> int:
        return len(self._pauses)

    def pause(self, seconds: float) -> None:
        """Note that the user paused here. It leaves no gap in the audio, so word times cannot show it."""
        self._pauses.append(seconds)

    def messages_for(self, event: Final | Edit) -> list[Words | Change]:
        if isinstance(event, Edit) and self._adds_gap(event):  # It goes where the next words would go.
            event = Final(event.text, event.words)
        if isinstance(event, Edit):
            self.text = self.text[: event.start] + event.text + self.text[event.end :]
            is_spoken = event.cause != "operator"
            step = self._utterance if is_spoken else self._new("Correction", event.text, self.take)
            return [Change(event.start, event.end, event.text, event.cause, step)]
        start, self.text = len(self.text), self.text + event.text
        if event.restored:
            return [Words(event.text, self._new("Dictation", event.text, 0), restored=True)]
        parts = []
        for word in event.words:
            if (take := self._begins_utterance(word)) is not None:
                cut = start + len(self.text[start : word.offset].rstrip())
                parts.append(Words(self.text[start:cut], self._utterance))
                start, self._utterance = cut, self._new("Dictation", self.text[cut:], take)
        parts.append(Words(self.text[start:], self._utterance))
        return [part for part in parts if part.text]

    def _adds_gap(self, edit: Edit) -> bool:
        return edit.cause == "format" and edit.start == len(self.text) and any(w.gap for w in edit.words)

    def _begins_utterance(self, word: TimedWord) -> int | None:
        """The word's take if it begins an utterance. Punctuation always belongs to the words before it."""
        if not any(map(str.isalnum, word.text)):
            return None
        take = bisect_left(self._pauses, (word.start + word.end) / 2)
        gap, self._spoken_to = word.start - self._spoken_to, word.end
        return take if gap >= _GAP_SECONDS or take > self._utterance.take else None

    def _new(self, kind: str, text: str, take: int) -> Step:
        self._count += 1
        opening = " ".join(text.split(maxsplit=_TITLE_WORDS)[:_TITLE_WORDS])
        return Step(self._count, f"{kind} {self._count}" + f": {opening}" * bool(opening), take)
