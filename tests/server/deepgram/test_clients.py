"""The requests that other programs send by default. frameworks.py runs two of them for real."""

import json
from itertools import pairwise

import numpy as np
import pytest
from websockets.sync.client import connect

from dictation.engines.engine import Engine
from models.audio import to_pcm
from models.lineup import Lineup
from models.recogniser import to_samples
from tests.scripted import OneEngine, Scripted
from tests.server.deepgram.test_listen import CLOSE, FINALIZE, KEEP_ALIVE, PCM, cut, exchange, finals, read
from tests.support import TOKEN

LIVEKIT = (
    "model=nova-3&punctuate=true&smart_format=false&no_delay=true&interim_results=true&encoding=linear16"
    "&vad_events=true&sample_rate=16000&channels=1&endpointing=25&filler_words=true&profanity_filter=false"
    "&numerals=false&mip_opt_out=false&language=en-US"
)
PIPECAT = (
    "channels=1&detect_entities=false&diarize=false&dictation=false&encoding=linear16&interim_results=true"
    "&language=en&model=nova-3-general&multichannel=false&numerals=false&punctuate=true&sample_rate=16000"
    "&smart_format=false"
)
EARLIER_PIPECAT = PIPECAT.replace("&punctuate", "&profanity_filter=true&punctuate")
STARTER_APP = (
    "encoding=linear16&sample_rate=16000&interim_results=true&filler_words=true&utterance_end_ms=3000"
)
HEADER = {"additional_headers": {"Authorization": f"Token {TOKEN}"}}
BROWSER = {"subprotocols": ["bearer", TOKEN, "x-deepgram-session-id", "0a1b"]}


@pytest.fixture(scope="module")
def engines():
    return OneEngine()


@pytest.mark.parametrize(
    ("query", "key"),
    [(LIVEKIT, HEADER), (PIPECAT, HEADER), (EARLIER_PIPECAT, HEADER), (STARTER_APP, BROWSER)],
    ids=["livekit", "pipecat", "earlier-pipecat", "browser"],
)
def test_a_client_s_default_request(url, engines, query, key):
    script = engines.recogniser = Scripted("He did not pay her.")
    with connect(f"{url}/v1/listen?{query}", proxy=None, **key) as socket:
        assert socket.subprotocol == key.get("subprotocols", [None])[0]  # Or a browser would hang up.
        for message in (KEEP_ALIVE, *cut(to_pcm(script.audio()), 1600), FINALIZE, CLOSE):
            socket.send(message)
        assert finals(read(socket)) == "He did not pay her."


def test_empty_results_measure_a_silence_as_vocode_needs(url, engines):
    script = engines.recogniser = Scripted("He did not pay her.", "She sat down.")
    audio = np.concatenate([script.audio(pause=4), np.zeros(to_samples(5), np.float32)])
    messages, _ = exchange(url, to_pcm(audio), CLOSE, **PCM)
    results = [each for each in messages if each["type"] == "Results"]
    for one, other in pairwise(results):
        assert one["start"] + one["duration"] == pytest.approx(other["start"], abs=0.002)
    silences = [0]
    for each in results:
        if words := each["channel"]["alternatives"][0]["words"]:
            assert words[0]["start"] >= each["start"]
            silences.append(0)
        else:
            silences[-1] += each["duration"]
    between, after = filter(None, silences)
    assert (between, after) == (pytest.approx(4.2, abs=1), pytest.approx(4.2, abs=1))


def test_jambonz_gets_romanised_hindi(url, engines, monkeypatch):
    monkeypatch.setattr(engines, "engine", Engine(Lineup(engines, None, 1), "hi"))
    script = engines.recogniser = Scripted("उसने डॉक्टर को पाँच सौ रुपये दिए।")
    messages, _ = exchange(
        url, to_pcm(script.audio()), CLOSE, language="hi-Latn", interim_results=True, **PCM
    )
    assert finals(messages) == "Usne doctor ko paanch sau rupaye diye."
    assert json.dumps(messages, ensure_ascii=False).isascii()
    assert engines.languages[-1] == "hi"
