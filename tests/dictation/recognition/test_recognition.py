"""The ways in which streaming recognisers invent or drop words, each tried on the real model."""

import numpy as np
import pytest

from benchmarks.conditions import CONDITIONS, saved
from benchmarks.measures import cer, clips, passage, plain_words, wer, word_ends
from dictation.formatting import load_conventions, write
from dictation.recognition import batch
from models.audio import read_audio, stream_audio
from models.lineup import for_recordings
from models.recogniser import Request, text_of, to_samples, to_seconds
from models.store.cache import prepare
from models.whisper import model as whisper_module
from models.whisper import shapes
from tests.dictation.speaking import (
    SHORT_ANSWERS,
    between,
    demo_audio,
    dictate,
    gaps_of,
    silence,
    transcript,
    whisper,
    words_of,
)
from tests.support import SPEECH, needs_recordings


def as_written(heard):
    """The model writes numbers in words, and the references have them in figures."""
    return write(heard, load_conventions("en", SPEECH))


@pytest.fixture(scope="module")
def from_file():
    decoder = batch.Decoder.of(for_recordings(prepare("court")))

    def transcribe(path):
        commits = batch.transcribe(stream_audio(path), decoder, Request(audio=silence(0), language="en"))
        return as_written("".join(text_of(each.words) for each in commits))

    return transcribe


@needs_recordings
@pytest.mark.parametrize("noise", ["applause", "car_engine", "jazz_guitar", "rain", "train", "typing"])
def test_noise_gives_no_text(noise, from_file):
    path = SPEECH / "nonspeech" / f"{noise}.flac"
    assert transcript(read_audio(path), step=0.1) == ""
    assert from_file(path) == ""
    past_the_voice_detector = Request(audio=between(read_audio(path), 0, 1.5), language="en")
    assert whisper().transcribe(past_the_voice_detector) == []


def test_ten_minutes_of_a_quiet_room_give_no_text():
    hiss = np.random.default_rng(1).normal(0, 0.001, to_samples(300)).astype(np.float32)
    assert transcript(np.concatenate([silence(300), hiss]), step=1) == ""


def test_short_answers_and_a_real_repeat_are_kept(from_file):
    said = plain_words("Thank you. No." + " I did not see him" * 3)
    assert plain_words(transcript(read_audio(SHORT_ANSWERS), draft=whisper("court-draft"), step=0.5)) == said
    assert plain_words(from_file(SHORT_ANSWERS)) == said


def test_the_first_and_last_words_survive_a_tight_start_and_stop():
    sentence = between(demo_audio(), 5.2, 8.8)
    loud = np.flatnonzero(abs(sentence) > 0.02)
    written = transcript(sentence[loud[0] : loud[-1]], step=0.5)
    assert written == "The witness has known the accused for many years."


@needs_recordings
def test_they_survive_in_real_speech_too():
    words = plain_words(transcript(between(passage("en-court")[0], 67.85, 72.25), step=1))
    assert (words[0], words[-1]) == ("other", "hospital")


@needs_recordings
def test_speech_with_no_pause_is_final_as_it_goes():
    audio, text = passage("en-printing")
    commits = dictate(audio, draft=whisper("court-draft"), step=1.5)
    assert wer(text, text_of(words_of(commits))) <= 0.045
    assert max(to_seconds(now - word.end) for now, each in commits for word in each.words) < 6


@needs_recordings
def test_a_recogniser_that_is_far_behind_drops_nothing_and_keeps_time():
    audio, text = passage("en-court")
    words = words_of(commits := dictate(audio))
    assert not gaps_of(commits)
    written = text_of(words)
    assert wer(text, as_written(written)) <= 0.05
    assert 12 <= written.count(".") <= 24
    assert written[len(written) // 2 :].count(",") >= 3
    ends = dict(word_ends("en-court"))
    for landmark in ("locking", "surrender", "atmosphere", "motorcade", "genealogy", "directive"):
        (end,) = (word.end for word in words if plain_words(word.text) == [landmark])
        assert to_seconds(end) == pytest.approx(ends[landmark], abs=0.4)


@needs_recordings
@pytest.mark.parametrize("seconds", [1.1, 2], ids=["would | apply", "courts | in"])
def test_a_pause_for_thought_does_not_end_the_sentence(seconds):
    audio, cut = between(passage("en-court")[0], 64, 67.6), to_samples(seconds)
    written = transcript(np.concatenate([audio[:cut], silence(2), audio[cut:]]), step=0.5)
    assert written.count(".") == 1
    assert written.endswith("federal system.")
    assert written[1:].islower()


@needs_recordings
def test_no_speaker_is_skipped_when_sentences_queue_up(from_file, tmp_path):
    """Given these in one window, Whisper leaves out the middle one."""
    audios, texts = zip(*clips("en-commonvoice")[34:37], strict=True)
    audio = np.concatenate(audios)
    for written in (transcript(audio), from_file(saved(tmp_path / "three.wav", [audio]))):
        assert wer(" ".join(texts), written) < 0.11


@pytest.fixture(scope="module")
def clean_wer(from_file):
    return wer(passage("en-court")[1], from_file(SPEECH / "passages" / "en-court.flac"))


@needs_recordings
@pytest.mark.parametrize("condition", ["Opus note", "M4A note", "48 kHz, one dead channel"])
def test_other_formats_give_the_same_sound(condition, tmp_path):
    audio = between(passage("en-court")[0], 0, 20)
    read = read_audio(CONDITIONS[condition](audio, tmp_path))
    assert len(read) == pytest.approx(len(audio), abs=to_samples(0.05))
    assert np.corrcoef(audio[:-800], read[: len(audio) - 800])[0, 1] > 0.9


@needs_recordings
@pytest.mark.parametrize("condition", CONDITIONS)
def test_a_poor_recording_is_heard_about_as_well(condition, clean_wer, from_file, tmp_path):
    audio, text = passage("en-court")
    assert wer(text, from_file(CONDITIONS[condition](audio, tmp_path))) <= clean_wer + 0.01 <= 0.06


@needs_recordings
@pytest.mark.parametrize("model", ["court", "small"])
def test_a_checked_guess_gives_the_models_own_words(model):
    audio = between(passage("en-court")[0], 67.4, 72.6)

    def decode(guess):
        return text_of(
            whisper(model).transcribe(Request(audio=audio, language="en", guess=guess, horizon=len(audio)))
        )

    own = decode("")
    assert "motorcade remained at their posts" in own
    assert decode(own.replace("remained", "never remained")) == own
    assert own.startswith(start := decode(own.removesuffix("."))) and start.count(" ") >= own.count(" ") - 1
    # However likely these words are after the last, the model would have stopped.
    assert decode(own + " Thank you.") == own


@needs_recordings
def test_a_sentence_longer_than_the_token_limit_is_finished(monkeypatch):
    request = Request(audio=between(passage("en-court")[0], 67.4, 72.6), language="en")
    whole = plain_words(text_of(whisper().transcribe(request)))
    monkeypatch.setattr(whisper_module, "_MAX_TOKENS", 20)
    assert plain_words(text_of(whisper().transcribe(request))) == whole


def test_a_window_so_tight_that_the_model_loops_is_widened(monkeypatch):
    audio = between(demo_audio(), 5.2, 8.8)
    monkeypatch.setattr(shapes, "STOCK", shapes.STOCK._replace(whole=shapes.Shape(0, 0)))
    written = text_of(whisper("base").transcribe(Request(audio=audio, language="en")))
    assert plain_words(written) == plain_words("The witness has known the accused for many years")


@pytest.mark.parametrize("samples", [1, 160, 25_600])
def test_a_scrap_of_audio_does_not_crash_the_alignment(samples):
    words = whisper("base").transcribe(Request(audio=silence(2)[:samples], language="en", known=" Yes."))
    assert all(word.end <= max(samples, 2560) for word in words)


@needs_recordings
def test_hindi_comes_out_in_devanagari_and_past_224_tokens():
    audios, texts = zip(*clips("hi-commonvoice")[9:15], strict=True)
    audio = np.concatenate(audios)
    written = text_of(whisper("large-v3-turbo").transcribe(Request(audio=audio, language="hi")))
    assert len(whisper("large-v3-turbo")._tokens.encode(written)) > 224
    assert cer(" ".join(texts), written) < 0.35
    assert "\ufffd" not in written


def test_passes_in_a_batch_get_the_words_that_they_get_alone():
    requests = [
        Request(audio=between(demo_audio(), 0, 5.2), language="en"),
        Request(audio=between(demo_audio(), 5.2, 8.8), language="en", horizon=to_samples(3)),
        Request(audio=between(demo_audio(), 5.2, 8.8), language="en", known=" The witness"),
    ]
    together = list(map(text_of, whisper("base").transcribe_each(requests)))
    assert together == [text_of(whisper("base").transcribe(request)) for request in requests]
    assert "teacher" in together[0] and "many years" in together[2]
