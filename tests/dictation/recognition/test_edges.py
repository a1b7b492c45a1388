"""The commit policy at the edges of utterances. A tone stands for speech, and the answers are scripted."""

import random
from itertools import pairwise

import numpy as np
import pytest

from dictation.recognition import endpointing
from dictation.recognition.commit_policy import CommitPolicy
from dictation.recognition.modes import request_for
from models.recogniser import SAMPLE_RATE, Word, text_of, to_samples
from tests.dictation.speaking import silence

pytestmark = pytest.mark.usefixtures("loudness_is_speech")


@pytest.fixture
def loudness_is_speech(monkeypatch):
    monkeypatch.setattr(
        endpointing.VoiceDetector, "speech_in", lambda _, frames: [row.max() > 0.1 for row in frames]
    )


def tone(seconds):
    return np.sin(np.arange(to_samples(seconds), dtype=np.float32) * 2 * np.pi * 125 / SAMPLE_RATE) / 2


def new_policy(streams=True):
    return CommitPolicy(request_for("en", "transcribe"), streams=streams)


def commits_of(policy, answer):
    commits = list(iter(policy.next_commit, None))
    for _ in range(300):
        if not (job := policy.next_final()):
            return commits
        policy.take_final(job, answer(job))
        commits += iter(policy.next_commit, None)
    pytest.fail("The policy never stops asking.")


def says(*timed):
    """An answer whose words are timed from the start of the dictation."""
    words = [Word(text, to_samples(start), to_samples(end), *more) for text, start, end, *more in timed]
    return lambda job: [word.shifted(-job.window.origin) for word in words]


def written(commits):
    return "".join(f" [{each.gap}]" if each.gap else text_of(each.words) for each in commits)


def test_silence_that_arrived_during_a_pass_is_forgotten_once_it_returns():
    policy = new_policy()
    policy.add(np.concatenate([silence(1), tone(1), silence(30)]))
    assert written(commits_of(policy, says((" Yes.", 1, 2)))) == " Yes."
    assert len(policy.endpointer) < SAMPLE_RATE


def test_a_last_word_that_the_closing_pass_leaves_out_is_not_dropped_in_silence():
    policy = new_policy()
    policy.add(np.concatenate([silence(1), tone(1.3)]))
    commits = commits_of(policy, says((" He", 1, 1.4), (" is", 1.4, 1.75), (" not", 1.75, 2.2, 0.7)))
    policy.add(np.concatenate([tone(0.2), silence(1)]))
    assert written(commits + commits_of(policy, says())) == " He is [no_words]"


def test_a_short_word_straight_after_a_flush_is_not_dropped_in_silence():
    policy = new_policy()
    policy.add(np.concatenate([silence(1), tone(0.6)]))
    policy.flush()
    policy.add(np.concatenate([tone(0.7), silence(1)]))
    first = policy.endpointer.utterances[0]
    commits = commits_of(policy, lambda job: says((" No", 1, 1.6))(job) * (job.utterance is first))
    assert written(commits) == " No [no_words]"


@pytest.mark.parametrize(
    ("across", "text"),
    [
        ([("-five", 2.6, 3.2), (" days.", 3.2, 3.8)], " Twenty-five days."),
        ([(",", 1.6, 2.6), (" sir.", 2.6, 3.8)], " Twenty, sir."),
        ([(" days.", 2.6, 3.8)], " Twenty days."),
        ([(" Ah.", 2.6, 3.8, 0.02)], " Twenty. [no_words]"),
    ],
)
def test_what_follows_a_pause_decides_its_mark(across, text):
    policy = new_policy()
    policy.add(np.concatenate([silence(1), tone(0.6), silence(1)]))
    commits = commits_of(policy, says((" twenty.", 1, 1.6)))
    policy.add(np.concatenate([tone(1.2), silence(6)]))
    commits += commits_of(policy, lambda job: says(*across)(job) * bool(job.window.known))
    assert written(commits) == text


@pytest.mark.parametrize("streams", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_any_speech_and_any_answers_come_to_an_end(seed, streams):
    chance, policy, commits = random.Random(seed), new_policy(streams), []

    def answer(job):
        edges = sorted(chance.choices(range(len(job.request.audio) + 1), k=chance.choice([0, 2, 9])))
        texts, is_foreign = [" a", " b.", " six", ","], chance.random() < seed % 2
        return [Word(chance.choice(texts), *times, chance.random(), is_foreign) for times in pairwise(edges)]

    for _ in range(4):
        audio = np.concatenate([tone(chance.choice([0.3, 4, 26])), silence(chance.choice([0, 0.3, 1, 5]))])
        for block in np.array_split(audio, len(audio) // chance.choice([4096, 16_000]) + 1):
            policy.add(block)
            commits += commits_of(policy, answer)
    policy.flush()
    commits += commits_of(policy, answer)
    assert policy.idle and not policy.holds_mark
    assert all(before.span.end <= after.span.start for before, after in pairwise(commits))
