"""Batches of windows, of any length up to the recipe's longest and with hardly any padding.

A batch depends only on the generator that is handed in, so a resumed run meets the same ones.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from models.recogniser import SAMPLE_RATE, Audio, to_samples
from models.training.ctc import POSITION, Cuts
from models.training.data import augment
from models.training.data.corpus import Clip, Material, Window
from models.training.data.crops import Crops
from models.training.recipe import Recipe, Stage

FULL_WINDOW = to_samples(30)
_NEIGHBOURS = 0.04  # The share of the corpus, either way, that counts as being of like length.
_PAUSES = 0.1  # The share of the joins between spliced words that get one.
_FADE = np.linspace(0, 1, 64, dtype=np.float32)


class Windows:
    """The batches of one stage. `cuts` has an entry for each clip, if the stage splices."""

    def __init__(self, material: Material, recipe: Recipe, stage: Stage, cuts: Sequence[Cuts]) -> None:
        self._material, self._recipe, self._stage = material, recipe, stage
        clips = material.clips
        clearest = sorted(range(len(clips)), key=lambda at: -clips[at].clarity)
        kept = clearest[: max(round(stage.cleanest * len(clips)), 1)]
        kept.sort(key=lambda at: len(clips[at].samples))
        self._clips = [clips[at] for at in kept]
        self._cuts = [cuts[at] for at in kept] if stage.splice else []
        self._by_speaker = defaultdict(list)
        for at, clip in enumerate(self._clips):
            self._by_speaker[clip.speaker].append(at)
        # A few voices often make up most of a corpus, so the others are heard a little more often.
        counts = Counter(clip.speaker for clip in self._clips)
        self._weights = np.array([clip.weight * counts[clip.speaker] ** -0.25 for clip in self._clips])
        self._crops = Crops(material, recipe, stage, lambda random: self._clips[self._pick(random)])

    def batch(self, random: Generator) -> list[Window]:
        """Windows of one length."""
        stage = self._stage
        if stage.crop and random.random() < stage.crop:
            return self._crops.batch(random)
        anchors = self._anchors(random)
        speed = random.uniform(*stage.speed)
        # Silence at the ends costs as much as speech, so only some batches have much of it.
        lead = random.uniform(0.5, 2) if random.random() < 0.2 else random.uniform(0, 0.2)
        seconds = sum(len(self._clips[at].samples) for at in anchors) / SAMPLE_RATE / speed + lead
        rows = max(round(self._recipe.batch_seconds / seconds), 1)
        spoken = [self._joined(anchors, speed, random) for _ in range(rows)]
        longest = max(len(window.audio) for window in spoken)
        length = min(-(-(longest + to_samples(lead)) // POSITION) * POSITION, FULL_WINDOW)
        windows = []
        for window in spoken:
            if random.random() < stage.silence:
                sound = augment.noise(length, self._material.noises, random)
                windows.append(Window((sound * 10 ** random.uniform(-2, -1)).clip(-1, 1), ""))
                continue
            if random.random() < stage.splice:
                window = self._spliced(max(length - to_samples(lead), len(window.audio)), random) or window
            spare = length - len(window.audio)
            before = int(spare * random.beta(0.7, 0.7))
            audio = np.pad(window.audio, (before, spare - before))
            windows.append(Window(augment.colour(audio, stage, self._material.noises, random), window.text))
        return windows

    def _pick(self, random: Generator, start: int = 0, stop: int | None = None) -> int:
        weights = self._weights[start:stop]
        return start + int(random.choice(len(weights), p=weights / weights.sum()))

    def _anchors(self, random: Generator) -> list[int]:
        """Clips whose lengths the batch's windows copy."""
        anchors = [self._pick(random)]
        while random.random() < self._stage.join:
            more = [*anchors, self._pick(random)]
            if sum(len(self._clips[at].samples) for at in more) > to_samples(self._recipe.longest_window):
                break
            anchors = more
        return anchors

    def _joined(self, anchors: list[int], speed: float, random: Generator) -> Window:
        reach = int(_NEIGHBOURS * len(self._clips)) + 1
        wanted = sum(len(self._clips[at].samples) for at in anchors) / speed
        audio, text = np.zeros(0, np.float32), ""
        for anchor in anchors:
            clip = self._clips[self._pick(random, max(anchor - reach, 0), anchor + reach + 1)]
            if text and (
                len(audio) + len(clip.samples) > FULL_WINDOW or not self._material.fits(text + clip.text)
            ):
                break
            audio, text = np.concatenate([audio, clip.audio]), text + clip.text
        # Within the stage's range, the speed that best fills the window.
        speed = max(float(np.clip(len(audio) / wanted, *self._stage.speed)), len(audio) / FULL_WINDOW)
        return Window(augment.at_speed(audio, speed)[:FULL_WINDOW], text)

    def _spliced(self, length: int, random: Generator) -> Window | None:
        """Scraps of many clips make a sentence that nobody has said, so only listening can give it."""
        speed = random.uniform(*self._stage.speed)
        room = int(length * speed)
        at = self._pick(random)
        pieces: list[Audio] = []
        text, in_word = "", False
        for _ in range(length // to_samples(0.25)):
            same_voice = self._by_speaker[self._clips[at].speaker]
            at = same_voice[random.integers(len(same_voice))] if random.random() < 0.7 else self._pick(random)
            clip, cuts = self._clips[at], self._cuts[at]
            first, last = _scrap(clip.text, cuts, in_word, room, random)
            (start, begin), (stop, end) = cuts[first], cuts[last]
            if end - begin < 2 * len(_FADE) or not self._material.fits(text + clip.text[start:stop]):
                continue
            piece = clip.audio[begin:end]
            piece[: len(_FADE)] *= _FADE
            piece[-len(_FADE) :] *= _FADE[::-1]
            if pieces and not in_word and random.random() < _PAUSES:
                piece = np.pad(piece, (min(to_samples(random.uniform(0.1, 0.9)), room - len(piece)), 0))
            pieces.append(piece)
            text += clip.text[start:stop]
            room -= len(piece)
            in_word = clip.text[stop : stop + 1].isalpha()
        return Window(augment.at_speed(np.concatenate(pieces), speed)[:length], text) if pieces else None


def _scrap(text: str, cuts: Cuts, in_word: bool, room: int, random: Generator) -> tuple[int, int]:
    """Two of the cuts, at most `room` samples apart. A scrap that ended within a word is gone on with."""
    starts = [at for at, (offset, _) in enumerate(cuts[:-1]) if (text[offset] != " ") == in_word] or [0]
    first = starts[random.integers(len(starts))]
    limit = cuts[first][1] + min(to_samples(random.uniform(0.4, 1.5)), room)
    ends = [at for at in range(first, len(cuts)) if cuts[at][1] <= limit] or [first]
    word_ends = [at for at in ends[1:] if not text[cuts[at][0] : cuts[at][0] + 1].isalpha()]
    return first, word_ends[-1] if word_ends and random.random() < 0.5 else ends[-1]


def plain(clip: Clip) -> Window:
    """A clip as it is, at a usual level."""
    return Window(np.pad(clip.audio / 2, (0, -len(clip.samples) % POSITION)), clip.text)
