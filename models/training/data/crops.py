"""Windows as live dictation cuts them: from the middle of speech, with earlier text and terms as a prompt.

The model learns one convention. Where the audio runs to the end of the window, the speaker is still talking,
and only the words that have ended are written. Where silence fills the end, every word is written.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import groupby

import msgspec
import numpy as np
from numpy.random import Generator
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from models.recogniser import SAMPLE_RATE, Audio, to_samples
from models.training.ctc import POSITION
from models.training.data import augment
from models.training.data.corpus import Clip, Material, Window
from models.training.recipe import Recipe, Stage
from models.whisper.tokens import term_list
from scribe_live.language.sentences import split_mark

_SHORTEST, _USUAL = 0.7, 3.0  # Seconds in a window.
_LOOK_AHEAD = to_samples(2)  # The teacher hears this much more than the window has.
_PAUSE = to_samples(0.2)  # A mark is written only once this much has followed its word.
_TIMED_EARLY = to_samples(0.06)  # Whisper times the end of a word about this much too soon.
_RARE = 4  # A word in at most this many clips can stand as a term.


class _Talk(msgspec.Struct):
    """Clips joined with pauses, and the sample at which each word ends."""

    audio: Audio
    words: list[str]
    ends: list[int]

    def middles(self) -> list[int]:
        """Where half of each word has been said. The time since the last word may be mostly a pause."""
        starts = [0, *self.ends]
        return [end - min((end - start) // 2, _PAUSE) for start, end in zip(starts, self.ends, strict=False)]


class Crops:
    def __init__(
        self, material: Material, recipe: Recipe, stage: Stage, pick: Callable[[Generator], Clip]
    ) -> None:
        self._material, self._recipe, self._stage, self._pick = material, recipe, stage, pick
        counts = Counter(word for clip in material.clips for word in set(_bare(clip.text.split())))
        self._terms = sorted(
            word
            for word, count in counts.items()
            if len(word) > 3
            and word.isalpha()
            and (word.lower() not in counts if word[0].isupper() else count <= _RARE and len(word) > 6)
        )
        self._is_term = frozenset(self._terms)

    def batch(self, random: Generator) -> list[Window]:
        """Windows of one length."""
        longest = self._recipe.longest_window
        seconds = np.exp(random.triangular(*np.log([_SHORTEST, min(_USUAL, longest), longest])))
        rows = max(round(self._recipe.batch_seconds / max(seconds, _USUAL)), 1)
        return [self._window(to_samples(seconds) // POSITION * POSITION, random) for _ in range(rows)]

    def _window(self, length: int, random: Generator) -> Window:
        stage, material = self._stage, self._material
        is_over = random.random() < 0.4
        padding = to_samples(random.uniform(0.25, 0.4) if is_over else 0)
        if is_over and random.random() < 0.25:  # A batch of recordings is padded to its longest.
            padding = max(padding, int(length * random.uniform(0, 0.5)))
        room = length - padding
        if random.random() < stage.silence:
            sound = augment.noise(room, material.noises, random) * 10 ** random.uniform(-2.5, -1)
            audio = np.pad(sound, (0, padding))
            return Window(audio, "", self._prompt([], [], [], random), np.pad(audio, (0, _LOOK_AHEAD)), room)
        is_foreign = bool(material.foreign) and random.random() < stage.other_languages
        talk = self._talk(room, is_foreign, random)
        start = _start(talk, room, is_over and random.random() < 0.85, random)
        stop = min(start + room, len(talk.audio))
        is_over = is_over or stop - start <= length - _PAUSE
        first, last = np.searchsorted(talk.middles(), [start, stop])
        if not is_over:
            anticipated = stop - _TIMED_EARLY + to_samples(self._recipe.anticipation)
            last = min(last, np.searchsorted(talk.ends, anticipated, "right"))
        words = talk.words[first:last]
        if words and not is_over and stop - talk.ends[last - 1] < _PAUSE:
            words[-1] = split_mark(words[-1])[0]
        clean = talk.audio[start : stop + _LOOK_AHEAD * (not is_over)]
        # Echoes of what was said before the window are still in the room.
        before = min(start, SAMPLE_RATE // 2)
        audio = augment.colour(talk.audio[start - before : stop], stage, material.noises, random)[before:]
        return Window(
            np.pad(audio, (0, length - len(audio))),
            "".join(f" {word}" for word in words),
            ""
            if is_foreign
            else self._prompt(talk.words[:first], words, talk.words[last : last + 5], random),
            np.pad(clean * np.abs(audio).max(), (0, length + _LOOK_AHEAD - len(clean))),
            len(audio),
            is_foreign,
        )

    def _talk(self, length: int, is_foreign: bool, random: Generator) -> _Talk:
        """At least `length` samples as a rule, but now and then a short answer alone."""
        talk = _Talk(np.zeros(to_samples(random.uniform(0.1, 0.5)), np.float32), [], [])
        foreign = self._material.foreign
        while True:
            clip = foreign[int(random.integers(len(foreign)))] if is_foreign else self._pick(random)
            speed = random.uniform(*self._stage.speed)
            audio = augment.at_speed(clip.audio, speed)
            ends = [int(end / speed) for end in clip.word_ends]
            if len(ends) > 1 and random.random() < self._stage.pauses:
                audio, ends = _with_pause(audio, ends, random)
            if not is_foreign:
                talk.words += clip.text.split()
                talk.ends += [len(talk.audio) + end for end in ends]
            pause = np.zeros(to_samples(random.uniform(0.02, 0.6)), np.float32)
            talk.audio = np.concatenate([talk.audio, audio * random.uniform(0.5, 1), pause])
            if len(talk.audio) >= length or random.random() < 0.1:
                return talk

    def _prompt(self, before: list[str], words: list[str], after: list[str], random: Generator) -> str:
        terms = self._listed_terms(before[-3:] + words + after, random)
        if not before and random.random() < 0.6:
            before = self._pick(random).text.split()
        context = before[-int(random.integers(2, 14)) :] if random.random() < self._stage.context else []
        return term_list(terms) + "".join(f" {word}" for word in context)

    def _listed_terms(self, words: list[str], random: Generator) -> list[str]:
        """Most of the rare words nearby, and others that only sound like what is said."""
        if not self._terms or random.random() >= self._stage.terms:
            return []
        bare, terms = _bare(words), []
        for is_term, run in groupby(bare, self._is_term.__contains__):
            if is_term and random.random() < 0.85:
                names = list(run)
                terms += [" ".join(names)] if random.random() < 0.4 else names
        longer = [word for word in bare if len(word) > 3] or self._terms
        for at in random.integers(len(longer), size=random.integers(0 if terms else 1, 4)):
            near = process.extract(longer[at], self._terms, scorer=Levenshtein.normalized_distance, limit=4)
            terms.append(near[random.integers(len(near))][0])
        terms = list(dict.fromkeys(terms))
        return [terms[at] for at in random.permutation(len(terms))[:6]]


def _bare(words: Sequence[str]) -> list[str]:
    return [split_mark(word)[0] for word in words]


def _start(talk: _Talk, room: int, to_the_end: bool, random: Generator) -> int:
    """Where the window starts: before the speech, or else near the end of a word."""
    latest = len(talk.audio) - room
    if latest <= 0 or (not to_the_end and random.random() < 0.25):
        return 0
    if to_the_end:  # Up to a word's length of the last pause is given up.
        earlier = [end for end in talk.ends if latest - _PAUSE <= end <= latest + _PAUSE]
        return earlier[0] if earlier else latest
    ends = [end for end in talk.ends if end <= latest]
    if not ends or random.random() < 0.1:
        return int(random.integers(latest))
    return int(np.clip(ends[random.integers(len(ends))] + random.normal(0, to_samples(0.04)), 0, latest))


def _with_pause(audio: Audio, ends: list[int], random: Generator) -> tuple[Audio, list[int]]:
    """A pause for thought after one word, which must not be taken for the end of a sentence."""
    word = int(random.integers(len(ends) - 1))
    start = max(ends[word] - POSITION * 3, 0)
    nearby = np.resize(audio[start : start + POSITION * 6], (12, POSITION // 2))
    cut = start + int(np.square(nearby).sum(axis=1).argmin()) * POSITION // 2
    pause = np.zeros(to_samples(random.uniform(0.25, 0.9)), np.float32)
    moved = [end + len(pause) * (at > word) for at, end in enumerate(ends)]
    return np.concatenate([audio[:cut], pause, audio[cut:]]), moved
