"""OpenAI's request for a translation names no language, and the English default model cannot translate."""

from types import SimpleNamespace

import httpx

from dictation.engines.by_language import Engines
from dictation.engines.engine import Engine
from models.hardware import Share
from models.lineup import Lineup
from models.store.cache import prepare
from models.whisper.model import WhisperModel
from models.whisper.recogniser import Whisper
from server.app import create_app
from server.runner import in_background
from tests.scripted import encoded
from tests.stand_in import recording
from tests.support import SPEECH, TOKEN, needs_recordings


def load(language, model):
    final = Whisper(prepare(model), Share()) if model == "small" else SimpleNamespace(name=model)
    return Engine(Lineup(final, None, 1), language)


def translate(data):
    with in_background(create_app(Engines("en", "court", load=load), TOKEN)) as url:
        route = f"{url.replace('ws', 'http')}/v1/audio/translations?token={TOKEN}"
        return httpx.post(route, files={"file": data}, timeout=120, trust_env=False).json()


@needs_recordings
def test_a_stock_model_names_the_language_and_translates(monkeypatch):
    for model in "small", "base", "tiny":
        prepare(model)
    languages, start = set(), WhisperModel._start
    monkeypatch.setattr(
        WhisperModel, "_start", lambda self, it: languages.add(it.language) or start(self, it)
    )
    answer = translate((SPEECH / "hi-commonvoice" / "hi_23832956.flac").read_bytes())
    assert answer["text"].startswith(("I don't like", "I do not like"))
    assert languages in ({"hi"}, {"ur"})  # Spoken, they are one language to Whisper.


def test_a_client_makes_the_server_fetch_no_model(monkeypatch):
    monkeypatch.setattr("dictation.engines.by_language.find", lambda _: None)
    message = translate(encoded(recording()))["error"]["message"]
    assert "scribe-live models --language en --model small" in message
