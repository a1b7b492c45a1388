"""Each letter of the clips here is a tone of its own, so a window's text can be read from its audio."""

from itertools import groupby, pairwise

import numpy as np
import pytest
from msgspec.structs import replace

from models.training.ctc import POSITION, find_cuts, letter_times
from models.training.data import augment
from models.training.data.batches import Windows
from models.training.data.corpus import Clip, Material, hold_out
from models.training.recipe import Stage, load_recipe

LETTER = 8 * POSITION
ALPHABET = "abcdefghijklmnop"
PLAIN = Stage(name="plain", passes=1, learning_rate=(0, 0))


def said(text, clarity=30):
    turns = 2 * np.pi * np.arange(LETTER) / 16000
    tones = [np.sin(turns * 400 * (1 + ALPHABET.index(letter))) for letter in text if letter != " "]
    return Clip((np.concatenate(tones) * 30000).astype(np.int16), text, "one", clarity)


def cuts_of(clip):
    inner = [at for at in range(2, len(clip.text)) if clip.text[at - 1] != " "]
    return [(at, LETTER * len(clip.text[:at].replace(" ", ""))) for at in [0, *inner, len(clip.text)]]


def read(audio):
    frames = audio[: len(audio) // 160 * 160].reshape(-1, 160)
    bins = [np.abs(np.fft.rfft(frame)).argmax() for frame in frames if np.abs(frame).max() > 0.01]
    held = [(at, len([*run])) for at, run in groupby(bins)]
    return squeezed(ALPHABET[at // 4 - 1] for at, length in held if length > 3)


def squeezed(letters):
    return "".join(letter for letter, _ in groupby(letter for letter in letters if letter != " "))


CLIPS = [said(" abc de"), said(" fg hij klm", 10), said(" nop abd ceg hik", 50), said(" pa")]


def batches(stage, count=30, fits=lambda text: True):
    recipe = replace(load_recipe("new-script"), longest_window=6)
    windows = Windows(Material(CLIPS, [], fits), recipe, stage, [*map(cuts_of, CLIPS)])
    return [windows.batch(np.random.default_rng(seed)) for seed in range(count)]


@pytest.mark.parametrize("splice", [0, 1])
def test_the_text_is_what_the_audio_says(splice):
    made = batches(replace(PLAIN, join=0.5, splice=splice))
    for window in (window for batch in made for window in batch):
        assert read(window.audio) == squeezed(window.text)
        assert window.text == " " + " ".join(window.text.split())
    words = {word for batch in made for window in batch for word in window.text.split()}
    assert (words > {word for clip in CLIPS for word in clip.text.split()}) == bool(splice)


@pytest.mark.parametrize("stage", load_recipe("new-script").stages + load_recipe("default").stages)
def test_a_batch_has_one_length_and_batches_have_many(stage):
    made = batches(stage, count=12, fits=lambda text: len(text) < 20)
    lengths = [{len(window.audio) for window in batch} for batch in made]
    assert all(len(each) == 1 and min(each) % POSITION == 0 for each in lengths)
    assert len(set.union(*lengths)) > 6
    for window in (window for batch in made for window in batch):
        assert window.audio.dtype == np.float32
        assert np.abs(window.audio).max() <= 1
        assert len(window.text) < 20


def test_a_cut_window_has_the_words_that_have_ended_and_a_padded_one_has_them_all():
    def timed(clip):
        lengths = [len(word) for word in clip.text.split()]
        return replace(clip, word_ends=tuple((LETTER * np.cumsum(lengths) - 960).tolist()))

    recipe, stage = replace(load_recipe("court"), batch_seconds=12), replace(PLAIN, crop=1, context=1)
    windows = Windows(Material([timed(said(" ab cd ef gh ij kl mn op"))], [], bool), recipe, stage, [])
    made = [window for seed in range(40) for window in windows.batch(np.random.default_rng(seed))]
    for window in made:
        heard, written = read(window.audio), window.text.replace(" ", "")
        # At either end there may be a scrap of a word: one letter that was said, or one that is yet to end.
        assert written[1:-1] in heard and abs(len(heard) - len(written)) <= 3
        if window.sound == len(window.audio) and np.abs(window.audio[-POSITION:]).max() > 0.01 and written:
            assert written[-1] in heard[-3:]
    assert {window.sound < len(window.audio) for window in made} == {True, False}
    assert sum(bool(window.prompt) for window in made) > len(made) / 2


def test_precision_takes_only_the_cleanest():
    made = batches(replace(PLAIN, cleanest=0.25), count=3)
    assert {window.text for batch in made for window in batch} == {" nop abd ceg hik"}


@pytest.mark.parametrize("treatment", ["noise", "room", "microphone"])
def test_each_treatment_changes_the_sound_and_leaves_it_recognisable(treatment):
    clean = CLIPS[2].audio
    changed = augment.colour(clean, replace(PLAIN, **{treatment: 1}), [], np.random.default_rng(1))
    assert 0.5 < np.corrcoef(clean, changed)[0, 1] < 0.9999


def test_held_out_clips_share_no_sentence_with_the_rest():
    kept, held = hold_out(CLIPS * 3, 0.25, 64, seed=0)
    assert (len(kept), len(held)) == (9, 3)
    assert not {clip.text for clip in kept} & {clip.text for clip in held}


def test_letters_are_found_where_they_were_put():
    random = np.random.default_rng(0)
    for _ in range(200):
        letters = random.integers(1, 4, size=random.integers(0, 9))
        times = np.sort(random.choice(np.arange(0, 20, 2), len(letters), replace=False))
        scores = np.full((19, 4), -9, np.float32)
        scores[:, 0] = -1
        scores[times, letters] = 0
        assert letter_times(scores, letters).tolist() == times.tolist()


def test_a_clip_is_cut_only_between_syllables():
    text = " സാക്ഷി പറഞ്ഞു, ഇല്ല."
    cuts = find_cuts(text, 3 * np.arange(len(text)), 100 * POSITION)
    pieces = [text[start:stop] for (start, _), (stop, _) in pairwise(cuts)]
    assert pieces == [" സാ", "ക്ഷി", " പ", "റ", "ഞ്ഞു,", " ഇ", "ല്ല."]
