import asyncio
import random
from functools import cache
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

import pytest

from dictation.document.runs import text_in
from dictation.formatting import load_conventions, write
from dictation.session.append_only import AppendOnlyStream, Pauses, Phrase, SpeechStart, UtteranceEnd
from dictation.session.stable_prefix import StablePrefix, without_retraction
from models.recogniser import Request, to_samples
from tests.dictation.formatting.support import CASES, words_of
from tests.scripted import Scripted


@cache
def conventions(language="en"):
    return without_retraction(load_conventions(language, Path(__file__).parent))


def released(text, language="en"):
    prefix, parts = StablePrefix(conventions(language)), []
    for word in words_of(text):
        prefix.add([word])
        parts.append(text_in(prefix.release()))
    return [part for part in (*parts, text_in(prefix.release_all())) if part]


def test_what_is_released_adds_up_to_the_written_text():
    chance = random.Random(6)
    for language, heard, _ in chance.sample(CASES, 60):
        heard += " " + chance.choice([other for code, other, _ in CASES if code == language])
        parts = released(heard, language)
        assert "".join(parts) == write(heard, conventions(language))
        assert all(part.startswith(" ") for part in parts[1:])


@pytest.mark.parametrize(
    ("heard", "whole"),
    [
        ("rupees one lakh fifty thousand", "Rs. 1,50,000/-"),
        ("section four ninety eight A", "Section 498A"),
        ("on the nineteenth of February two thousand ten", "19.02.2010"),
        ("twenty five thousand three hundred and two", "25,302"),
    ],
)
def test_a_number_is_released_whole_while_speech_goes_on(heard, whole):
    parts = released(f"She spoke of {heard} when they met her again last week")
    assert any(whole in part for part in parts[1:-1])


def test_commands_that_take_text_back_are_left_as_words():
    assert "".join(released("He ran full stop Scratch that. He sat")) == "He ran. Scratch that. He sat"


async def streamed(before, after="", pause=0.0, step=0.1, **pauses):
    """All events, each with the seconds of audio that had arrived. A pass takes no time."""
    recogniser, events, sent = Scripted(before, after), [], 0

    async def transcribe_batch(requests):
        return list(map(recogniser.transcribe, requests))

    audio = recogniser.audio(pause)
    speech = AppendOnlyStream(
        SimpleNamespace(
            transcribe_batch=transcribe_batch, draft_model=None, streams=False, decodes_once=False
        ),
        Request(audio=audio[:0], language="en"),
        conventions(),
        Pauses(**pauses),
        lambda each: events.append((sent / to_samples(1), each)),
    )
    running = asyncio.create_task(speech.run())
    while sent < len(audio):
        block, sent = audio[sent : sent + to_samples(step)], sent + to_samples(step)
        speech.add(block)
        await asyncio.sleep(0)
    await asyncio.wait_for(speech.flush(requested=False), 60)
    running.cancel()
    return events


def outline(events):
    text = ""
    for _, each in events:
        if isinstance(each, Phrase) and each.final:
            text += text_in(each.words) + " |" * each.ends_speech
        text += " ||" * isinstance(each, UtteranceEnd)
    return text.strip()


@pytest.mark.parametrize("step", [0.1, 30])
@pytest.mark.parametrize(
    ("before", "after", "pause", "pauses", "expected"),
    [
        ("He went home.", "She stayed there.", 0.5, {}, "He went home. | She stayed there. |"),
        ("He went home.", "She sat.", 0.5, {"ends_speech": to_samples(2)}, "He went home. She sat. |"),
        ("He went home.", "She sat.", 1, {"ends_utterance": to_samples(1)}, "He went home. | || She sat. |"),
        ("Under section three hundred", "two he", 1, {}, "Under Section 302 he |"),
        ("Under section three hundred", "two men", 3, {}, "Under Section 300 | two men |"),
        ("Under section three hundred", "two men", 1, {"ends_number": 0}, "Under Section 300 | two men |"),
    ],
)
async def test_pauses_end_speech_but_not_a_number(before, after, pause, pauses, expected, step):
    assert outline(await streamed(before, after, pause, step, **pauses)).removesuffix(" ||") == expected


async def test_the_end_of_speech_is_told_within_the_pause():
    events = await streamed("He went home.", pause=3, ends_utterance=to_samples(1.5))
    ((_, start),) = [each for each in events if isinstance(each[1], SpeechStart)]
    ((ended, phrase),) = [each for each in events if getattr(each[1], "ends_speech", False)]
    ((over, end),) = [each for each in events if isinstance(each[1], UtteranceEnd)]
    silent_from = phrase.span.end / to_samples(1)
    assert start.at < to_samples(0.3)
    assert end.at == phrase.words[-1].end
    assert (ended - silent_from, over - silent_from) == pytest.approx((0.8, 1.55), abs=0.1)
    finals = [each for _, each in events if isinstance(each, Phrase) and each.final]
    assert all(one.span.end == other.span.start for one, other in pairwise(finals))
