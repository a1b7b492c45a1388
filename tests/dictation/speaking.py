"""Audio through the real live path, with no waiting: one round of passes to each `step` of audio."""

import os
from functools import cache
from pathlib import Path

import numpy as np

from dictation.recognition.commit_policy import CommitPolicy
from dictation.recognition.modes import request_for
from models.audio import read_audio
from models.hardware import Share, usable_cores
from models.recogniser import text_of, to_samples
from models.store.cache import prepare
from models.whisper.recogniser import Whisper
from tests.support import RECORDING

# Threads that wait on one another waste their time while another test process has the core.
SHARE = Share(1, max(usable_cores() // int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", 1)), 1))
SHORT_ANSWERS = Path(__file__).with_name("short-answers.opus")  # Synthetic: see benchmarks/synthesis.py.


@cache
def whisper(size="court"):
    return Whisper(prepare(size), SHARE)


def silence(seconds):
    return np.zeros(to_samples(seconds), np.float32)


def between(audio, start, end):
    return audio[to_samples(start) : to_samples(end)]


def dictate(audio, final=None, draft=None, step=None, language="en", terms=(), streams=None):
    """Each batch of final words, with the sample at which it came. With no `step`, audio comes at once."""
    final = final or whisper()
    streams = final.name == "court" if streams is None else streams
    policy, commits = CommitPolicy(request_for(language, "transcribe"), streams=streams), []
    policy.terms = terms

    def work():
        if draft and (job := policy.next_draft()):
            policy.take_draft(job, draft.draft(job.request))
        if job := policy.next_final():
            policy.take_final(job, final.transcribe(job.request))
        commits.extend((policy.now, each) for each in iter(policy.next_commit, None))

    size = to_samples(step) if step else len(audio)
    for start in range(0, len(audio), size):
        policy.add(audio[start : start + size])
        work()
    policy.flush()
    commits.extend((policy.now, each) for each in iter(policy.next_commit, None))
    while not policy.idle:
        work()
    assert policy.partial == ""
    return commits


def words_of(commits):
    return [word for _, each in commits for word in each.words]


def gaps_of(commits):
    return [each for _, each in commits if each.gap]


def transcript(audio, **how):
    return text_of(words_of(dictate(audio, **how))).strip()


def demo_audio():
    return read_audio(RECORDING)
