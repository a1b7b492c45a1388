"""The policy that decodes once, on a clock that advances by what each pass would cost."""

import random
from itertools import pairwise

import numpy as np
import pytest
from msgspec.structs import replace

from dictation.engines.engine import Engine
from dictation.recognition.chunk_policy import ChunkPolicy, disputed_by, without_echo
from dictation.recognition.modes import policy_for, request_for
from models.lineup import Lineup
from models.recogniser import Cost, Word, text_of, to_samples, to_seconds
from tests.dictation.speaking import between, gaps_of, silence, words_of
from tests.stand_in import StandIn, recording, spoken

EVERYTHING = text_of(spoken())
CHEAP, DEAR, TOO_DEAR, SLOW_ENCODER = Cost(0.02, 0.03), Cost(0.4, 0.55), Cost(0.4, 1.4), Cost(3, 0.15)


def dictate(audio, recogniser, cost, drafts=None):
    """Each commit, with the sample at which it came. A batch's words take as long as its longest chunk's."""
    policy, commits, sent = ChunkPolicy(request_for("en", "transcribe"), lambda: cost), [], 0

    def wait(seconds):
        nonlocal sent
        policy.add(audio[sent : (sent := sent + to_samples(seconds))])
        if sent >= len(audio):
            policy.flush()

    while sent < len(audio) or not policy.idle:
        if job := policy.next_final():
            requests = [job.request, *job.later]
            longest = max(to_seconds(len(each.audio)) for each in requests)
            wait(cost.fixed * len(requests) + cost.per_second * longest)
            policy.take_final(job, *recogniser.transcribe_batch(requests))
        else:
            if drafts is not None and (job := policy.next_draft()):
                policy.take_draft(job, recogniser.transcribe(job.request))
                drafts.append(text_of(words_of(commits)) + policy.partial)
            wait(0.1)
        commits += ((sent, each) for each in iter(policy.next_commit, None))
    assert policy.partial == ""
    return commits


@pytest.mark.parametrize("cost", [CHEAP, DEAR, TOO_DEAR, SLOW_ENCODER, Cost(0, 5)])
def test_no_word_is_lost_or_doubled_and_no_pass_has_a_prefix_or_a_beam(cost):
    commits = dictate(recording(), recogniser := StandIn(), cost)
    assert text_of(words := words_of(commits)) == EVERYTHING
    assert not gaps_of(commits)
    assert all(a.span.end == b.span.start for (_, a), (_, b) in pairwise(commits))
    assert all(word.start <= word.end <= following.start for word, following in pairwise(words))
    assert {(each.known, each.guess, each.beam, each.horizon) for each in recogniser.requests} == {
        ("", "", 1, None)
    }
    assert sum(len(each.audio) for each in recogniser.requests) < 1.2 * len(recording())


def unbroken(seconds):
    """Speech with no pause in it."""
    return np.resize(between(recording(), 5.7, 8.4), to_samples(seconds))


class Steady:
    """A word for each half second, whatever the audio."""

    def transcribe_batch(self, requests):
        beat = to_samples(0.5)
        return [[Word(" ka", at, at + beat) for at in range(0, len(each.audio), beat)] for each in requests]


def delays(cost, minutes):
    sentence = np.concatenate([unbroken(6), silence(0.45)])
    commits = dictate(np.tile(sentence, minutes * 9), Steady(), cost)
    pauses = [len(sentence) * count - to_samples(0.45) for count in range(1, minutes * 9 + 1)]
    return [to_seconds(next(now for now, each in commits if each.span.end >= at) - at) for at in pauses]


def test_a_dear_language_is_final_within_three_seconds_of_each_pause():
    assert max(delays(DEAR, 1)) < 3


def test_a_machine_that_is_too_slow_for_one_chunk_at_a_time_falls_no_further_behind():
    lags = delays(TOO_DEAR, 3)
    assert max(lags[18:]) <= 1.1 * max(lags[:18]) < 30


def test_drafts_show_the_words_before_they_are_final():
    commits = dictate(recording(), StandIn(), CHEAP, drafts := [])
    assert len(set(drafts)) > 3 * len(commits)
    assert all(EVERYTHING.startswith(shown) for shown in drafts)


class Unreliable(StandIn):
    def __init__(self, seed):
        super().__init__()
        self.random = random.Random(seed)

    def transcribe(self, request):
        words = super().transcribe(request)
        kind = self.random.randrange(5)
        return [] if kind == 0 else words[:-3] if kind == 1 and len(words) > 5 else words


@pytest.mark.parametrize("seed", range(6))
def test_speech_that_a_pass_leaves_out_is_decoded_again_or_is_a_gap(seed):
    commits = dictate(recording(), Unreliable(seed), [CHEAP, DEAR, TOO_DEAR][seed % 3])
    written, gaps = [word.text for word in words_of(commits)], [each.span for each in gaps_of(commits)]
    in_gap = [word for word in spoken() if any(g.start < word.end and word.start < g.end for g in gaps)]
    assert written == [word.text for word in spoken() if word.text in written]
    assert all(word.text in written or word in in_gap for word in spoken())


def test_another_language_is_a_gap():
    class Foreign(StandIn):
        def transcribe(self, request):
            return [replace(word, foreign=True) for word in super().transcribe(request)]

    commits = dictate(between(recording(), 0, 12), Foreign(), DEAR)
    assert not words_of(commits)
    assert {each.gap for each in gaps_of(commits)} == {"other_language"}


class Stopping(Steady):
    def transcribe_batch(self, requests):
        return [
            [*words[:-1], replace(words[-1], text=" ka.")] for words in super().transcribe_batch(requests)
        ]


@pytest.mark.parametrize(("pause", "stops"), [(0, 1), (0.4, 1), (1, 2)])
def test_a_full_stop_at_a_cut_needs_a_pause_that_bears_it_out(pause, stops):
    speech = unbroken(3)
    commits = dictate(np.concatenate([speech, silence(pause), speech]), Stopping(), DEAR)
    assert text_of(words_of(commits)).count(".") == stops


class Counting(Steady):
    def transcribe_batch(self, requests):
        results = super().transcribe_batch(requests)
        return [[replace(word, text=" seven") for word in words] for words in results]


def test_a_number_is_not_cut_in_two():
    commits = dictate(unbroken(6), Counting(), DEAR)
    assert len([each for _, each in commits if each.words]) == 1


def test_the_lineup_chooses_the_policy():
    class Dear(StandIn):
        def cost(self, language):
            return DEAR

    engines = (Engine(Lineup(Dear(), None, 1, decodes_once=once), "ml") for once in (True, False))
    assert [isinstance(policy_for(each, "transcribe"), ChunkPolicy) for each in engines] == [True, False]


def test_a_number_is_not_cut_at_a_short_pause_either():
    audio = np.concatenate([unbroken(1.5), silence(0.35), unbroken(1)])
    assert len([each for _, each in dictate(audio, Steady(), DEAR) if each.words]) == 2
    assert len([each for _, each in dictate(audio, Counting(), DEAR) if each.words]) == 1


@pytest.mark.parametrize(
    ("held_over", "heard", "kept"),
    [
        ("murder", "charged with murder today", "murder today"),
        ("murder", "with murder today", "murder today"),
        ("with", "with murder today", "with murder today"),  # The speaker did say it twice.
        ("charged", "charged with murder", "charged with murder"),
        ("murder", "not murder", "not murder"),
        ("", "with murder", "with murder"),
    ],
)
def test_words_that_come_again_after_a_cut_are_written_once(held_over, heard, kept):
    words = [Word(f" {word}") for word in heard.split()]
    assert text_of(without_echo(words, [" He", " was", " charged", " with"], held_over)) == f" {kept}"


class LosesShortEnds(Steady):
    def transcribe_batch(self, requests):
        results = super().transcribe_batch(requests)
        return [words * (len(words) > 3) for words in results]


def test_a_word_that_was_held_over_and_does_not_come_again_is_a_gap():
    commits = dictate(np.concatenate([unbroken(2.4), silence(1)]), LosesShortEnds(), DEAR)
    assert words_of(commits) and [each.gap for each in gaps_of(commits)] == ["no_words"]


@pytest.mark.parametrize(
    ("held", "sureness", "left"), [("not", 0.9, 0.1), ("not", 0.1, 0.9), ("guil", 0.9, 1)]
)
def test_the_word_after_a_cut_is_in_doubt_if_another_was_heard_there(held, sureness, left):
    assert disputed_by(Word(f" {held}", probability=sureness), Word(" guilty")).probability == pytest.approx(
        left
    )


def test_an_utterance_that_goes_on_after_a_cut_is_still_seen_to_have_begun():
    policy = ChunkPolicy(request_for("en", "transcribe"), lambda: DEAR)
    policy.add(np.concatenate([unbroken(1.5), silence(0.45)]))
    job = policy.next_final()
    policy.add(unbroken(1))
    policy.take_final(job, *Steady().transcribe_batch([job.request]))
    assert policy.endpointer.utterances[0].start < policy.next_commit().span.end
    assert policy.endpointer.utterances[0].start < policy.committed_to


def test_a_commit_ends_with_its_speech_so_that_pauses_can_be_measured():
    commits = dictate(np.concatenate([between(recording(), 0, 5.3), silence(2)]), StandIn(), CHEAP)
    assert 4.7 < to_seconds(commits[-1][1].span.end) < 5
