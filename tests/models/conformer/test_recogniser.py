"""A real Conformer-TDT, exported by NeMo, on a clip whose words and times are known."""

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from dictation.recognition.chunk_policy import ChunkPolicy
from dictation.recognition.modes import request_for
from models.hardware import Share
from models.lineup import for_recordings, load_recogniser
from models.recogniser import Cost, Request, text_of, to_samples
from models.store.cache import Prepared
from scribe_live import ScribeError
from tests.models.conformer.clip import SPOKEN, TEXT, TOY, clip, needs_extra

pytestmark = needs_extra


@pytest.fixture(scope="module")
def toy():
    return load_recogniser(Prepared("toy", TOY), Share(2, 2))


def request(audio, **more):
    return Request(audio=audio, language="ml", **more)


def test_words_come_with_their_marks_numerals_and_times(toy):
    words = toy.transcribe(request(clip()))
    assert text_of(words).strip() == TEXT
    for word, spoken in zip(words, SPOKEN, strict=True):
        assert (word.start, word.end) == pytest.approx((spoken.start, spoken.end), abs=to_samples(0.15))
        assert 0.3 < word.probability <= 1


def test_audio_that_is_cut_after_any_word_goes_on_with_the_next(toy):
    for count, word in enumerate(toy.transcribe(request(clip())), 1):
        assert text_of(toy.transcribe(request(clip()[word.end :]))) == text_of(SPOKEN[count:])


def test_a_faint_recording_gives_the_same_words(toy):
    assert text_of(toy.transcribe(request(clip() / 1000))).strip() == TEXT


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("length", [0, 1, 159, 161, 1599, 1600, 1601, 32_000])
@pytest.mark.parametrize(("offset", "noise"), [(0, 0), (0.2, 0), (0, 0.01)])
def test_silence_and_noise_of_any_length_give_no_words(toy, length, offset, noise):
    audio = np.random.default_rng(0).normal(offset, noise, length).astype(np.float32)
    assert toy.transcribe(request(audio)) == toy.draft(request(audio)) == []


def test_nothing_but_the_audio_changes_a_result(toy):
    audio = clip()[: SPOKEN[4].start]
    words = toy.transcribe(request(audio))
    led = request(audio, context=" രൂപ", terms=("പോലീസ്",), known=" സാക്ഷി", guess=" 25", beam=5, horizon=1)
    assert toy.transcribe_batch([request(clip()), led])[1] == words
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(toy.transcribe, [led] * 4)) == [words] * 4
    assert text_of(toy.draft(led)) == text_of(words) == text_of(SPOKEN[:4])


def test_it_says_what_it_cannot_do(toy):
    assert not toy.translates and not toy.takes_prefix
    with pytest.raises(ScribeError, match="cannot translate"):
        toy.transcribe(request(clip(), translate=True))
    with pytest.raises(ScribeError, match=r"cannot write Kannada\. Use --language ml"):
        toy.transcribe(Request(audio=clip(), language="kn"))
    with pytest.raises(ScribeError, match="cannot write English"):
        toy.cost("en")


def test_its_cost_is_measured_once(toy):
    cost = toy.cost("ml")
    assert cost.fixed >= 0 and cost.per_second >= 0 and 0 < cost.real_time_factor < math.inf
    assert toy.cost("ml") is cost


@pytest.mark.parametrize("cost", [Cost(0, 0.1), Cost(0, 0.6)], ids=["few cuts", "many cuts"])
@pytest.mark.parametrize("seed", range(2))
def test_live_speech_with_no_pause_is_cut_with_no_word_lost_or_doubled(toy, cost, seed):
    said = [SPOKEN[at] for at in np.random.default_rng(seed).integers(len(SPOKEN), size=30)]
    audio = np.concatenate([clip()[: SPOKEN[0].start], *(clip()[word.start : word.end] for word in said)])
    policy, commits, partials = ChunkPolicy(request_for("ml", "transcribe"), lambda: cost), [], set()
    for block in [*np.array_split(audio, len(audio) // to_samples(0.5)), None]:
        policy.flush() if block is None else policy.add(block)
        while job := policy.next_final():
            policy.take_final(job, *toy.transcribe_batch([job.request, *job.later]))
            commits += iter(policy.next_commit, None)
        if job := policy.next_draft():
            policy.take_draft(job, toy.draft(job.request))
            partials.add(policy.partial)
    assert [word.text.rstrip(".,?") for each in commits for word in each.words] == [
        word.text.rstrip(".,?") for word in said
    ]
    assert len(commits) > 2 and not any(each.gap for each in commits)
    assert any(partial.startswith(text_of(said[:2])) for partial in partials)


def test_recovery_after_a_crash_gives_it_no_prefix():
    assert for_recordings(Prepared("toy", TOY)).decodes_once
