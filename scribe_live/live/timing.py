"""Whether the time spent speaking fits the words that were written."""

from bisect import bisect_left, bisect_right
from statistics import median

import msgspec

# Until the reader's own pace is known: about 160 words a minute, pauses left out.
_USUAL_SECONDS_PER_LETTER = 1 / 14
_PACE_COMMITS = 24
_PACE_LETTERS = 12
# "7" takes about as long to say as "seven".
_LETTERS_PER_DIGIT = 5


class Timing(msgspec.Struct, frozen=True):
    """A stretch of audio in seconds, and how much of it held speech. With no `speech`, all of it did."""

    start: float
    end: float
    speech: float | None = None


class _Commit(msgspec.Struct, frozen=True, gc=False):
    start: int
    end: int
    letters: float
    speech: float


class SpeechBalance(msgspec.Struct, frozen=True):
    """Seconds of speech beyond what the words nearby account for; negative if there was too little."""

    surplus: float
    written: float
    pace: float
    quickest_pace: float

    def explains(self, seconds: float) -> bool:
        """Whether the surplus is real, and is about that large."""
        return self.surplus >= max(0.5 * seconds, 0.2 * self.written)


def spoken_letters(text: str) -> int:
    return len(text.strip()) + (_LETTERS_PER_DIGIT - 1) * sum(map(str.isdigit, text))


class SpeechLog:
    """The timed commits, by their offsets in the transcript. Untimed text gets the benefit of the doubt."""

    def __init__(self) -> None:
        self._commits: list[_Commit] = []

    def add(self, offset: int, text: str, timing: Timing) -> None:
        speech = timing.end - timing.start if timing.speech is None else timing.speech
        self._commits.append(_Commit(offset, offset + len(text), spoken_letters(text), max(0, speech)))

    def cut(self, offset: int) -> None:
        """Text that is taken back takes its share of the speech with it."""
        while self._commits and self._commits[-1].end > offset:
            last = self._commits.pop()
            if last.start < offset:
                share = (offset - last.start) / (last.end - last.start)
                self._commits.append(_Commit(last.start, offset, last.letters * share, last.speech * share))

    @property
    def last_text_start(self) -> int:
        """Where the last timed commit that had words begins."""
        return next((each.start for each in reversed(self._commits) if each.letters), 0)

    def had_time_for(self, start: int, end: int, text: str) -> bool:
        """Whether `text`, at this span, can have been spoken. A recogniser's invention takes no time."""
        balance = self.balance(start + 1, end - 1)
        # A quick reader must not be charged, so the words are timed at their quickest, and figures as short.
        figures = balance.pace * (spoken_letters(text) - len(text))
        needed = (balance.written - figures) * balance.quickest_pace / balance.pace
        lack = needed - (balance.written + balance.surplus)
        return lack <= max(0.5 * balance.quickest_pace * len(text), 0.3 * needed)

    def balance(self, start: int, end: int, wordless_only: bool = False) -> SpeechBalance:
        """Compare speech with text, for the commits that touch this span of the transcript."""
        first = bisect_left(self._commits, start, key=lambda commit: commit.end)
        last = bisect_right(self._commits, end, key=lambda commit: commit.start)
        others = self._commits[max(0, first - _PACE_COMMITS) : first] + self._commits[last : last + 4]
        here = [each for each in self._commits[first:last] if not (wordless_only and each.letters)]
        paces = [
            each.speech / each.letters for each in others if each.letters >= _PACE_LETTERS and each.speech
        ]
        if not paces and (letters := sum(each.letters for each in others)) >= _PACE_LETTERS:
            paces = [sum(each.speech for each in others if each.letters) / letters]
        pace = (median(paces) if paces else 0) or _USUAL_SECONDS_PER_LETTER
        written = pace * sum(each.letters for each in here)
        quickest = sorted(paces)[len(paces) // 12] if paces else pace
        return SpeechBalance(sum(each.speech for each in here) - written, written, pace, quickest)
