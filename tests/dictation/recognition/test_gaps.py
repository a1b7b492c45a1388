"""Speech ends as words or as a gap, live and in a recording."""

import numpy as np
import pytest
from msgspec.structs import replace

from benchmarks.measures import clips, wer
from dictation.recognition import batch
from dictation.recognition.commit_policy import CommitPolicy
from dictation.recognition.endpointing import Span, Utterance
from dictation.recognition.gaps import before_skip, has_speech_after
from dictation.recognition.modes import request_for
from models.recogniser import Word, text_of, to_samples, to_seconds
from tests.dictation.speaking import between, demo_audio, dictate, silence, whisper
from tests.stand_in import StandIn, recording, spoken
from tests.support import needs_recordings


def live(audio, recogniser):
    return [commit for _, commit in dictate(audio, recogniser, step=1)]


def from_file(audio, recogniser):
    decoder = batch.Decoder(recogniser.name, recogniser.transcribe)
    return list(batch.transcribe(np.array_split(audio, 100), decoder, request_for("en", "transcribe")))


both_ways = pytest.mark.parametrize("transcribe", [live, from_file])


def text_in(commits):
    return "".join(text_of(each.words) for each in commits)


class Deaf(StandIn):
    """It never writes the words that start within some seconds of the recording."""

    def __init__(self, start, end):
        super().__init__()
        self.lost = [word for word in spoken() if to_samples(start) <= word.start < to_samples(end)]

    def transcribe(self, request):
        return [word for word in super().transcribe(request) if word.text not in {w.text for w in self.lost}]


class NeedsNoPrompt(StandIn):
    def transcribe(self, request):
        return [] if request.prompted else super().transcribe(request)


@both_ways
@pytest.mark.parametrize("seconds", [(0, 99), (19.5, 99), (9, 14)], ids=["all", "the end", "the middle"])
def test_speech_with_no_words_is_a_gap(transcribe, seconds):
    commits = transcribe(recording(), deaf := Deaf(*seconds))
    assert text_in(commits) == text_of([word for word in spoken() if word not in deaf.lost])
    gaps = [each for each in commits if each.gap]
    assert {(each.gap, each.words) for each in gaps} == {("no_words", ())}
    marked = sum(
        any(each.span.start < word.end and word.start < each.span.end for each in gaps) for word in deaf.lost
    )
    assert marked >= len(deaf.lost) - 1


def test_a_short_word_on_its_own_is_speech_and_a_breath_is_not():
    voiced = Utterance([Span(0, to_samples(1)), Span(to_samples(1.3), to_samples(1.6))])
    word = between(demo_audio(), 6, 6.3)
    breath = np.random.default_rng(0).normal(0, 0.05, len(word)).astype(np.float32)
    assert has_speech_after(voiced, to_samples(0.9), voiced.end, lambda _: word)
    assert not has_speech_after(voiced, to_samples(0.9), voiced.end, lambda _: breath)


def test_the_end_of_a_word_that_a_resumed_dictation_starts_with_is_no_gap():
    start = to_samples(18.72)
    policy = CommitPolicy(request_for("en", "transcribe"), start)
    policy.add(recording()[start : to_samples(19.6)])
    policy.flush()
    policy.take_final(policy.next_final(), [])
    assert not policy.next_commit().gap
    assert policy.idle


@both_ways
def test_it_is_tried_another_way_first(transcribe):
    commits = transcribe(recording(), NeedsNoPrompt())
    assert text_in(commits) == text_of(spoken())
    assert not any(each.gap for each in commits)


@both_ways
def test_words_in_another_language_are_never_written(transcribe):
    class Foreign(StandIn):
        def transcribe(self, request):
            return [replace(word, foreign=True) for word in super().transcribe(request)]

    commits = transcribe(recording(), Foreign())
    assert text_in(commits) == ""
    assert sum(len(each.span) for each in commits if each.gap == "other_language") > to_samples(20)


@needs_recordings
@both_ways
def test_hindi_between_english_sentences_is_a_gap_of_its_own_kind(transcribe):
    (first, said), (last, then) = clips("en-read")[:2]
    hindi = [part for audio, _ in clips("hi-commonvoice")[1:3] for part in (audio, silence(0.8))]
    audio = np.concatenate([first, silence(0.8), *hindi, last])
    commits = transcribe(audio, whisper())
    assert wer(f"{said} {then}", text_in(commits)) < 0.1
    gaps = [each for each in commits if each.gap]
    assert {each.gap for each in gaps} == {"other_language"}
    assert len(first) < gaps[0].span.start < gaps[-1].span.end < len(audio) - len(last)
    assert to_seconds(sum(len(each.span) for each in gaps)) > 3


@pytest.mark.parametrize(("text", "is_skip"), [(" 1987", False), (" said", True)])
def test_a_numeral_may_take_as_long_as_the_words_that_it_stands_for(text, is_skip):
    said = Span(0, to_samples(3.2))
    assert (before_skip([Word(text, said.start, said.end)], Utterance([said]), 0)[0] == []) == is_skip
