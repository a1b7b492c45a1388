"""The modes from sound to export. What each does to text is tested in formatting/."""

import asyncio
import json
import zipfile
from io import BytesIO
from itertools import pairwise

import numpy as np
import pytest
from typer.testing import CliRunner

from dictation.engines.engine import Engine
from dictation.export import FORMATS, Transcript
from dictation.journal.store import Store
from dictation.protocol import events
from dictation.recognition.batch import Decoder
from dictation.recognition.modes import policy_for
from dictation.session.core import CaseOptions
from dictation.session.durable import SessionOptions
from dictation.session.live import LiveDictation
from dictation.session.offline import TranscribeOptions, transcribe_file
from models.audio import read_audio
from models.lineup import Lineup
from models.recogniser import Word, text_of, to_samples
from models.store.profile import trained_to_translate
from scribe_live import ScribeError
from tests.dictation.speaking import between, whisper
from tests.stand_in import Copy, recording
from tests.support import RECORDING, SPEECH, needs_recordings
from tui.cli import app
from tui.options import dictation as options


class Says:
    """It gives one answer to every utterance. Its words end with the audio, or at `end`."""

    name, translates = "small", True

    def __init__(self, text, end=None):
        self.text, self.end, self.requests = text, end, []

    def transcribe(self, request):
        self.requests.append(request)
        words = [Word(f" {word}", 0, self.end or len(request.audio)) for word in self.text.split()]
        return [] if request.known else words

    def transcribe_batch(self, requests):
        return list(map(self.transcribe, requests))

    def draft(self, request):
        raise AssertionError("A translation has no drafts")


async def dictated(recogniser, mode, resume=None, seconds=3, script=None):
    copy, engine = Copy(), Engine(Lineup(recogniser, None, 1), "hi")
    how = SessionOptions(language="hi", model=engine.model, mode=mode, resume=resume)
    dictation = LiveDictation(engine, how, CaseOptions(script=script), copy.take)
    copy.take(*dictation.initial_events)
    running = asyncio.create_task(dictation.run())
    await dictation.wait_for_capacity()
    dictation.add(between(recording(), 0, seconds))
    await dictation.stop()
    await running
    assert copy.of(events.Done)
    return copy


@pytest.mark.parametrize(
    ("mode", "heard", "written", "tag"),
    [
        ("verbatim", "हाँ, नौ बजे।", "हाँ नौ बजे", "hi"),
        ("translit", "डॉक्टर नौ बजे आया।", "Doctor nau baje aaya.", "hi-Latn"),
        ("codemix", "डॉक्टर नौ बजे आया।", "doctor 9 बजे आया।", "hi"),
        ("translate", "He paid 5000 rupees.", "He paid Rs. 5,000/-.", "en"),
    ],
)
async def test_a_dictation_is_scored_resumed_and_exported_in_its_mode(mode, heard, written, tag):
    recogniser = Says(heard)
    first = await dictated(recogniser, mode, script=written)
    assert (first.text, first.of(events.Scored)[-1].wer_s) == (written, 0)
    stored = first.of(events.Ready)[0].id
    assert (await dictated(recogniser, mode, stored)).text == f"{written} {written}"
    asked = {(request.translate, request.digits) for request in recogniser.requests}
    assert asked == {(mode == "translate", mode in ("translate", "codemix"))}

    case = options.Case(resume=stored)
    assert options.start_message(case, 16_000).mode == mode
    assert options.model_for(case) == ("small" if mode == "translate" else None)

    transcript = Transcript.of(Store().folder(stored))
    assert json.loads(FORMATS[".json"](transcript))["language"] == tag
    styles = zipfile.ZipFile(BytesIO(FORMATS[".docx"](transcript))).read("word/styles.xml").decode()
    assert f'w:lang w:val="{"hi-Latn" if mode == "translit" else "en"}-IN"' in styles


def test_a_translation_waits_for_its_utterance_and_is_heard_once():
    recogniser = Says("He did not come.", 1)
    policy = policy_for(Engine(Lineup(recogniser, recogniser, 1), "hi"), "translate")
    commits = []
    # Speech with no pause in it must be cut somewhere too.
    audio = np.concatenate([recording(), *[between(recording(), 1, 2.5)] * 16])
    for block in [*np.array_split(audio, 200), None]:
        policy.flush() if block is None else policy.add(block)
        assert (policy.next_draft(), policy.partial) == (None, "")
        while job := policy.next_final():
            assert job.utterance.end <= job.window.span.end or len(job.window.span) > to_samples(6)
            policy.take_final(job, recogniser.transcribe(job.request))
            commits += iter(policy.next_commit, None)
    assert policy.idle
    assert {text_of(each.words) for each in commits} == {" He did not come."}
    assert all(before.span.end == after.span.start for before, after in pairwise(commits))
    assert sum(len(request.audio) for request in recogniser.requests) <= len(audio)
    assert max(len(request.audio) for request in recogniser.requests) <= to_samples(20.4)
    words = [word for each in commits for word in each.words]
    assert all(word.start < word.end <= following.start for word, following in pairwise(words))


def test_a_translation_that_is_timed_early_is_not_asked_for_again():
    lineup = Lineup(Says("He did not come.", to_samples(0.5)), None, 1)
    how = TranscribeOptions(language="hi", mode="translate")
    assert transcribe_file([between(recording(), 0, 3)], Decoder.of(lineup), how).text == "He did not come."


@pytest.mark.parametrize(
    ("commands", "written"), [(True, "He left."), (False, "He ran. Scratch that. He left.")]
)
def test_a_file_is_transcribed_with_or_without_retractions(commands, written):
    decoder, seen = Decoder("small", Says("He ran. Scratch that. He left.").transcribe), []
    how = TranscribeOptions(language="en", commands=commands)
    assert transcribe_file([between(recording(), 0, 3)], decoder, how, seen.append).text == written
    assert (type(seen[0]), seen[-1]) == (events.Ready, events.Done(written))


def test_which_models_translate(tmp_path):
    stock, tuned = tmp_path / "whisper-small", tmp_path / "small"
    able = ["tiny", "large-v3", "openai/whisper-large", "Systran/faster-whisper-medium", str(stock)]
    unable = [
        "large-v3-turbo",
        "openai/whisper-small.en",
        "adalat-ai/whisper-small-ml-rmft",
        "x/whisper-small",
    ]
    assert all(map(trained_to_translate, able))
    assert not any(map(trained_to_translate, [*unable, str(tuned)]))
    for folder, task in ((stock, "transcribe"), (tuned, "translate")):
        folder.mkdir()
        (folder / "generation_config.json").write_text(json.dumps({"task": task}))
        assert trained_to_translate(str(folder)) == (task == "translate")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--mode translate --model turbo", "turbo was not trained to translate. Use --model small"),
        ("--mode translate --language hi --realtime", "not trained to translate"),
        ("--mode translit --language ta", "is for hi, kn, ml"),
        ("--resume 0123abcd --realtime", "no dictation"),
    ],
)
def test_it_is_refused_before_a_model_loads_or_anything_is_stored(arguments, cause, home):
    with pytest.raises(ScribeError, match=cause):
        CliRunner().invoke(app, ["transcribe", str(RECORDING), *arguments.split()], catch_exceptions=False)
    assert not (home / "dictations").exists()


def real(audio, size, language, mode):
    decoder = Decoder.of(Lineup(whisper(size), None, 1))
    return transcribe_file([audio], decoder, TranscribeOptions(language=language, mode=mode)).text


def test_whisper_writes_a_number_in_the_words_that_were_said():
    text = real(recording()[-to_samples(6) :], "base", "en", "verbatim")
    assert "section three hundred and eighty of" in text.lower()


@needs_recordings
def test_whisper_translates():
    text = real(read_audio(SPEECH / "hi-commonvoice" / "hi_23832956.flac"), "small", "hi", "translate")
    assert text.startswith(("I don't like", "I do not like"))
