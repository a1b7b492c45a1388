"""The commit policy against recognisers that misbehave. The stand-in knows which words are really there."""

import asyncio
import random
from itertools import pairwise

import numpy as np
import pytest
from msgspec.structs import replace

from dictation.engines.engine import Engine
from dictation.protocol.events import Status
from dictation.recognition.batch import cut_into_chunks
from dictation.recognition.commit_policy import CommitPolicy
from dictation.recognition.modes import request_for
from dictation.recognition.pause_punctuation import PendingPunctuation, recased
from dictation.recognition.policy import Commit
from dictation.recognition.streaming import Transcriber
from models.lineup import Lineup
from models.recogniser import Word, text_of, to_samples
from tests.dictation.speaking import dictate, gaps_of, silence, transcript, words_of
from tests.stand_in import StandIn, recording, spoken

EVERYTHING = text_of(spoken()).strip()


both_kinds_of_model = pytest.mark.parametrize("streams", [False, True], ids=["stock", "streaming"])


@both_kinds_of_model
@pytest.mark.parametrize("step", [None, 0.1, 0.7, 2.3, 9])
def test_no_word_is_lost_or_doubled_however_audio_arrives(step, streams):
    commits = dictate(recording(), final=StandIn(), step=step, streams=streams)
    assert text_of(words_of(commits)).strip() == EVERYTHING
    assert not gaps_of(commits)


@pytest.mark.parametrize("seconds", [3, 5, 11])
def test_a_recording_is_cut_into_chunks_that_cover_its_speech_once(seconds):
    chunks = [chunk.span for chunk in cut_into_chunks(np.array_split(recording(), 300), to_samples(seconds))]
    assert all(before.end <= after.start for before, after in pairwise(chunks))
    assert max(map(len, chunks)) <= to_samples(seconds + 0.4)
    for word in spoken():
        assert (
            sum(max(0, min(p.end, word.end) - max(p.start, word.start)) for p in chunks)
            == word.end - word.start
        )


class FallsSilent(StandIn):
    """Whisper may end its answer right after the words that it was given."""

    def transcribe(self, request):
        return [] if request.known else super().transcribe(request)


class StopsEarly(StandIn):
    def transcribe(self, request):
        words = super().transcribe(request)
        return words[:-4] if len(words) > 6 else words


class NeverSure(StandIn):
    def transcribe(self, request):
        return [replace(word, probability=0.1) for word in super().transcribe(request)]


@pytest.mark.parametrize("step", [None, 1])
@pytest.mark.parametrize("recogniser", [FallsSilent, StopsEarly, NeverSure])
def test_speech_that_a_pass_left_out_is_asked_for_again(recogniser, step):
    assert transcript(recording(), final=recogniser(), step=step) == EVERYTHING


def test_a_doubtful_word_waits_longer_than_a_sure_one():
    def wait(recogniser):
        commits = dictate(recording(), final=recogniser, step=0.5)
        return np.median([now - word.end for now, each in commits for word in each.words])

    assert wait(StandIn()) < to_samples(1.2) < to_samples(2) < wait(NeverSure())


@both_kinds_of_model
@pytest.mark.parametrize("seed", range(10))
def test_any_answers_end_in_ordered_times(seed, streams):
    chance = random.Random(seed)

    class Erratic:
        name = "erratic"

        def transcribe(self, request):
            times = sorted(chance.randrange(len(request.audio) + 1) for _ in range(2 * chance.randrange(5)))
            texts = [" a", " b.", ",", " c?", " "]
            spans = zip(times[::2], times[1::2], strict=True)
            return [
                Word(chance.choice(texts), start, end, chance.random(), chance.random() < 0.03)
                for start, end in spans
            ]

        draft = transcribe

    commits = dictate(recording(), Erratic(), Erratic(), chance.choice([0.3, 2]), streams=streams)
    assert all(before.span.end <= after.span.start for (_, before), (_, after) in pairwise(commits))
    times = [time for word in words_of(commits) for time in (word.start, word.end)]
    assert times == sorted(times)
    assert 0 <= times[0] < times[-1] <= len(recording())


def test_silence_is_not_kept():
    policy = CommitPolicy(request_for("en", "transcribe"))
    for _ in range(60):
        policy.add(silence(1))
    assert len(policy.endpointer) < to_samples(1)
    assert policy.next_final() is policy.next_draft() is None


async def test_when_behind_it_says_so_and_skips_drafts_but_no_audio():
    class Drafts:
        name, asked = "drafts", 0

        def draft(self, request):
            self.asked += 1
            return []

    reports, drafts = [], Drafts()
    transcriber = Transcriber(
        Engine(Lineup(StandIn(), drafts, 1), "en"),
        CommitPolicy(request_for("en", "transcribe")),
        reports.append,
    )
    transcriber.add(recording())
    transcriber.stop()
    await asyncio.wait_for(transcriber.run(), 60)
    behind = [each.behind for each in reports if isinstance(each, Status)]
    assert (behind[0], behind[-1]) == (True, False)
    assert drafts.asked <= 1
    assert "".join(text_of(each.words) for each in reports if isinstance(each, Commit)).strip() == EVERYTHING


@pytest.mark.parametrize(
    ("held", "across", "written"),
    [
        (".", [Word("."), Word(" The")], ". The"),
        ("?", [Word("."), Word(" The")], "? The"),
        (".", [Word(" the")], " the"),
        (".", [Word(","), Word(" the")], ", the"),
        (".", [Word(" the", probability=0.3)], ". The"),
        (".", [Word(" the", probability=0.8)], ". The"),
        ("?", [Word(" the", probability=0.8)], " the"),
        ("", [Word(" the", probability=0.3)], " The"),
        (".", [], ". The"),
    ],
)
def test_the_mark_at_a_pause_follows_what_is_heard_across_it(held, across, written):
    mark, spelt = PendingPunctuation(None, held).choose(across)
    assert mark + recased(Word(" The"), f" court{mark}", spelt).text == written
