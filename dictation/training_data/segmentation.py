"""Cut a timed text into passages that are short enough to train on."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from dictation.document.entries import Details, LanguageSwitch
from dictation.training_data.labels import LabelWord, Times
from dictation.training_data.spoken_words import SpokenCommand
from models.curation.rich_text import is_very_short
from models.recogniser import Audio, to_samples, to_seconds
from scribe_live.language.normalise import text_key

_PAUSE = to_samples(0.2)
_JOINABLE_GAP = to_samples(3)
QUIET = to_samples(0.06)


@dataclass(frozen=True)
class Passage:
    words: Sequence[LabelWord]

    @property
    def text(self) -> str:
        return " ".join(part for word in self.words for part in word.text.split())

    @cached_property
    def times(self) -> Times:
        times = [word.times for word in self.words if word.times] or [(0, 0)]
        return min(times)[0], max(end for _, end in times)

    @property
    def doubts(self) -> list[str]:
        return [
            *filter(
                None, [*(word.doubt for word in self.words), *(word.gap_doubt for word in self.words[1:])]
            )
        ]

    def overlaps(self, times: Times) -> bool:
        return self.times[0] < times[1] and times[0] < self.times[1]


def _start(word: LabelWord) -> int:
    return word.times[0] if word.times else -1


def with_commands(words: Sequence[LabelWord], commands: Sequence[SpokenCommand]) -> list[LabelWord]:
    """The audio has "comma" as a word, and the recogniser must go on writing it, so the text gets it too."""
    words = [replace(word) for word in words]
    timed = sorted((word for word in words if word.times), key=_start)
    before: dict[int, list[LabelWord]] = {}
    after: dict[int, list[LabelWord]] = {}
    holes = [each.start for each in commands if not each.command]
    for each in commands:
        at = bisect_left(timed, each.start, key=_start)
        spoken = LabelWord(each.text, (each.start, each.end))
        if not each.command:
            doubt = f"voice command: Text and audio differ at {each.text.strip()!r}."
            for word in timed[max(0, at - 1) : bisect_left(timed, each.end, key=_start)]:
                if word.times and word.times[1] > each.start:
                    word.doubt = word.doubt or doubt
            for word in timed[at : at + 1]:
                word.gap_doubt = doubt
        elif each.command.does in ("mark", "close") and at:
            if not any(_start(timed[at - 1]) < hole < each.start for hole in holes):
                after.setdefault(id(timed[at - 1]), []).append(spoken)
        elif at < len(timed) and not any(each.start < hole < _start(timed[at]) for hole in holes):
            following = timed[at]
            if text_key(following.text) == text_key(each.command.writes):
                following.text, following.times = spoken.text, spoken.times  # "Q." was said as "Question".
                continue
            spoken.opens_sentence, spoken.opens_line = following.opens_sentence, following.opens_line
            spoken.gap_doubt = following.gap_doubt
            following.opens_sentence = following.opens_line = False
            before.setdefault(id(following), []).append(spoken)
    return [each for word in words for each in (*before.get(id(word), ()), word, *after.get(id(word), ()))]


def spoken_in(language: str, words: Sequence[LabelWord], details: Details) -> list[list[LabelWord]]:
    """The stretches of that language. A word that was never said goes with the one before it."""
    stretches: dict[LanguageSwitch, list[LabelWord]] = {}
    switch = details.switch_at(0)
    for word in words:
        switch = details.switch_at(word.times[0]) if word.times else switch
        stretches.setdefault(switch, []).append(word)
    return [each for switch, each in stretches.items() if switch.language == language]


def _pause(before: LabelWord, after: LabelWord) -> int:
    return after.times[0] - before.times[1] if before.times and after.times else 0


def _sentences(words: Sequence[LabelWord]) -> Iterator[Passage]:
    # A line may end a heading, or merely be full. The reader's pause tells which.
    cuts = [
        at
        for at, (before, word) in enumerate(pairwise(words), 1)
        if word.opens_sentence or (word.opens_line and (_pause(before, word) >= _PAUSE or not word.times))
    ]
    return (Passage(words[start:end]) for start, end in pairwise([0, *cuts, len(words)]) if start < end)


def _within(sentence: Passage, longest: int) -> Iterator[Passage]:
    """A long sentence is cut at its longest pauses."""
    waiting = [sentence]
    while waiting:
        passage = waiting.pop()
        pauses = [_pause(*pair) for pair in pairwise(passage.words)]
        if passage.times[1] - passage.times[0] <= longest or max(pauses, default=0) < _PAUSE:
            yield passage
        else:
            cut = 1 + max(range(len(pauses)), key=lambda at: (pauses[at], -abs(2 * at - len(pauses))))
            waiting += [Passage(passage.words[cut:]), Passage(passage.words[:cut])]


def passages(words: Sequence[LabelWord], longest: int) -> list[Passage]:
    return [passage for sentence in _sentences(words) for passage in _within(sentence, longest)]


def _is_short(passage: Passage) -> bool:
    return is_very_short(passage.text, to_seconds(passage.times[1] - passage.times[0]))


def join_short(parts: Sequence[Passage], longest: int) -> list[Passage]:
    """A very short sentence joins its neighbour, and so keeps its closing mark."""
    joined: list[Passage] = []
    for passage in parts:
        if joined and (_is_short(passage) or _is_short(joined[-1])):
            both = Passage([*joined[-1].words, *passage.words])
            gap = passage.times[0] - joined[-1].times[1]
            if 0 <= gap <= _JOINABLE_GAP and both.times[1] - both.times[0] <= longest and not both.doubts:
                joined[-1] = both
                continue
        joined.append(passage)
    return joined


def is_cut_in_speech(audio: Audio) -> bool:
    """Whether either end is less than 10 dB quieter than the whole."""
    power = np.square(audio, dtype=np.float64)
    return bool(max(power[: QUIET // 2].mean(), power[-QUIET // 2 :].mean()) > power.mean() / 10)
