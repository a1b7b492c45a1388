import asyncio
import hashlib
import io
import json
import threading
import time
from contextlib import ExitStack, suppress
from itertools import pairwise
from urllib.parse import urlencode

import av
import numpy as np
import pytest
from deepgram import AsyncDeepgramClient, DeepgramClient
from deepgram.environment import DeepgramClientEnvironment
from deepgram.listen.v1 import types
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from models.audio import to_pcm
from models.recogniser import to_samples
from server.app import create_app
from server.core.limits import Limits
from server.deepgram import queues, stream
from server.runner import in_background
from tests.scripted import OneEngine, Scripted, encoded, turn_into_gap
from tests.stand_in import StandIn, recording, text_until
from tests.support import TOKEN

PCM = {"encoding": "linear16", "sample_rate": 16000}
CLOSE, FINALIZE, KEEP_ALIVE = (json.dumps({"type": t}) for t in ("CloseStream", "Finalize", "KeepAlive"))
SECONDS = 2.7


@pytest.fixture(scope="module")
def engines():
    return OneEngine()


@pytest.fixture(autouse=True)
def stand_in(engines):
    engines.recogniser = StandIn()


def opening():
    return recording()[: to_samples(SECONDS)]


def cut(data, size):
    return [data[at : at + size] for at in range(0, len(data), size)]


def sdk(url, kind=DeepgramClient):
    place = DeepgramClientEnvironment(base=url, production=url, agent=url, agent_rest=url)
    return kind(api_key=TOKEN, environment=place).listen.v1


def open_socket(url, **query):
    """As a browser does."""
    return connect(f"{url}/v1/listen?{urlencode(query, True)}", subprotocols=["token", TOKEN], proxy=None)


def read(socket, until=lambda _: False):
    messages = []
    with suppress(ConnectionClosed):
        while not (messages and until(messages[-1])):
            messages.append(json.loads(socket.recv(60)))
    return messages


def exchange(url, *sent, **query):
    with open_socket(url, **query) as socket:
        with suppress(ConnectionClosed):
            for message in sent:
                socket.send(message)
        return read(socket), socket.close_code


def finals(messages):
    texts = (each["channel"]["alternatives"][0]["transcript"] for each in messages if each.get("is_final"))
    return " ".join(filter(None, texts))


def test_the_sdk_gets_every_kind_of_message_whole(url, engines, home):
    script = engines.recogniser = Scripted("He paid rupees fifty thousand to her.", "She sat down.")
    options = {"interim_results": True, "vad_events": True, "utterance_end_ms": 1000, "smart_format": True}
    pcm = to_pcm(script.audio(pause=1))
    with sdk(url).connect(model="nova-3", language="en-US", keyterm=["Rao"], **PCM, **options) as socket:
        socket.send_keep_alive()
        socket.send_media(pcm[:64000])
        messages = [socket.recv()]
        while getattr(messages[-1], "is_final", True):
            messages.append(socket.recv())
        socket.send_media(pcm[64000:])
        socket.send_close_stream()
        messages += socket
    for message in messages:  # The SDK itself checks nothing.
        getattr(types, f"ListenV1{message.type}").model_validate(message.model_dump())
    plain = [message.model_dump() for message in messages]
    assert finals(plain) == "He paid Rs. 50,000/- to her. She sat down."
    assert any("Rs. 50,000/-" in finals([each]) for each in plain)
    said = [each for each in messages if each.type == "Results" and each.is_final]
    assert sum(each.speech_final for each in said) == 2
    words = [word for each in said for word in each.channel.alternatives[0].words]
    assert [(w.word, w.punctuated_word, w.confidence) for w in words[5:7]] == [
        ("her", "her.", 0.9),
        ("she", "She", 0.9),
    ]
    assert all(one.start < one.end <= other.start for one, other in pairwise(words))
    assert next(each for each in messages if each.type == "UtteranceEnd").last_word_end == words[5].end
    assert sum(each.type == "SpeechStarted" for each in messages) == 2
    assert messages[-1].sha256 == hashlib.sha256(pcm).hexdigest()
    assert messages[-1].duration == pytest.approx(len(pcm) / 32000, abs=0.001)
    assert engines.languages[-1] == "en"
    assert {request.terms for request in script.requests} == {("Rao",)}
    assert not list(home.rglob("*"))


async def test_the_real_model_through_the_asynchronous_sdk(server_url):
    async with sdk(server_url, AsyncDeepgramClient).connect(model="nova-3", **PCM) as socket:
        await socket.send_media(to_pcm(recording()[: to_samples(4)]))
        await socket.send_close_stream()
        assert "is a teacher" in finals([each.model_dump() async for each in socket])


def test_finalize_releases_a_number_and_the_stream_goes_on(url, engines):
    script = engines.recogniser = Scripted("Under section three hundred")
    pcm = to_pcm(script.audio())
    messages, code = exchange(url, pcm, FINALIZE, FINALIZE, pcm, b"", **PCM)
    flushed = [at for at, each in enumerate(messages) if each.get("from_finalize")]
    assert [finals(messages[: at + 1]) for at in flushed] == ["Under Section 300"] * 2
    assert finals(messages) == "Under Section 300 Under Section 300"
    assert all(each.get("is_final", True) for each in messages)
    assert (messages[-1]["type"], code) == ("Metadata", 1000)


@pytest.mark.parametrize(
    ("encoding", "format", "rate", "layout"),
    [
        ("linear16", "s16le", 44100, "stereo"),
        ("linear32", "f32le", 48000, "mono"),
        ("mulaw", "mulaw", 8000, "mono"),
        ("alaw", "alaw", 8000, "stereo"),
    ],
)
def test_raw_encodings_in_messages_that_split_samples(url, engines, encoding, format, rate, layout):
    data = encoded(opening(), format, f"pcm_{format}", rate, layout)
    query = {"encoding": encoding, "sample_rate": rate, "channels": 1 + (layout == "stereo")}
    messages, _ = exchange(url, *cut(data, 8191), CLOSE, **query)
    assert finals(messages) == text_until(SECONDS)
    assert messages[-1]["duration"] == pytest.approx(SECONDS, abs=0.01)
    loudest = max(np.abs(request.audio).max() for request in engines.recogniser.requests)
    assert 0.5 < loudest / np.abs(opening()).max() < 1.2


@pytest.mark.parametrize(
    ("format", "codec", "query"),
    [
        ("webm", "libopus", {}),
        ("ogg", "libopus", {"encoding": "opus"}),
        ("wav", "pcm_s16le", {}),
        ("wav", "pcm_s16le", PCM),
        ("flac", "flac", {"encoding": "flac"}),
        ("mp3", "mp3", {}),
    ],
)
def test_a_container_is_heard_as_it_arrives(url, format, codec, query):
    data = encoded(opening(), format, codec, 48000)
    with open_socket(url, vad_events="true", **query) as socket:
        for message in cut(data, len(data) // 20):
            socket.send(message)
        assert json.loads(socket.recv(60))["type"] == "SpeechStarted"
        socket.send(CLOSE)
        assert finals(read(socket)) == text_until(SECONDS)


def test_bare_opus_packets(url):
    with av.open(io.BytesIO(encoded(opening(), "ogg", "libopus", 48000, "stereo"))) as file:
        packets = [bytes(packet) for packet in file.demux() if packet.size]
    messages, _ = exchange(url, *packets, CLOSE, encoding="opus", sample_rate=48000)
    assert finals(messages) == text_until(SECONDS)
    assert messages[-1]["duration"] == pytest.approx(SECONDS, abs=0.05)


@pytest.mark.parametrize("query", [{}, {"encoding": "linear32", "sample_rate": 16000}])
def test_audio_in_another_encoding_is_an_error(url, query):
    messages, code = exchange(url, (opening() * 2**30).astype("<i4").tobytes()[-60000:], CLOSE, **query)
    assert (messages[0]["type"], code) == ("Error", 1008)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({}, "He cited Section 420, Rao left."),
        ({"punctuate": "False"}, "he cited section 420 comma rao left"),
        ({"smart_format": "false", "diarize": "false"}, "He cited section four twenty, Rao left."),
        ({"dictation": "false", "model": "/etc/passwd", "tag": "x"}, "He cited Section 420 comma Rao left."),
    ],
)
def test_formatting_options(url, engines, query, expected):
    script = engines.recogniser = Scripted("He cited section four twenty comma Rao left.")
    assert finals(exchange(url, to_pcm(script.audio()), CLOSE, **PCM, **query)[0]) == expected


@pytest.mark.parametrize(
    "query",
    [
        {"diarize": "true"},
        {"redact": "pci"},
        {"callback": "http://127.0.0.1/"},
        {"replace": "a:b"},
        {"multichannel": "true", "channels": 2},
        {"language": "multi"},
        {"language": "../धारा\r\n"},
        {"encoding": "g729"},
        {"sample_rate": ""},
        {"sample_rate": 1},
        {"endpointing": "soon"},
        {"keywords": "Rao:-2"},
    ],
    ids=str,
)
def test_an_option_that_would_change_the_result_is_refused(url, query):
    with pytest.raises(InvalidStatus) as refused, open_socket(url, **PCM | query):
        pass
    response = refused.value.response
    body = json.loads(response.body)
    assert (response.status_code, set(body)) == (400, {"err_code", "err_msg", "request_id"})
    assert next(iter(query)) in body["err_msg"]
    assert next(iter(query)) in response.headers["dg-error"]


def test_a_wrong_key_is_refused(url):
    with pytest.raises(InvalidStatus) as refused, connect(f"{url}/v1/listen?token=wrong", proxy=None):
        pass
    response = refused.value.response
    assert (response.status_code, json.loads(response.body)["err_code"]) == (401, "INVALID_AUTH")


def test_odd_text_messages_do_not_end_the_stream(url, engines):
    odd = "[" * 9999, '{"type": "Sync"}', '{"type": "Configure", "features": {"numerals": true}}'
    terms = json.dumps({"type": "Configure", "keyterms": ["Rao"]})
    messages, _ = exchange(url, *odd, terms, to_pcm(opening()), CLOSE, **PCM)
    assert [each["type"] for each in messages[:4]] == [
        "Error",
        "Error",
        "ConfigureFailure",
        "ConfigureSuccess",
    ]
    assert finals(messages) == text_until(SECONDS)
    assert engines.recogniser.requests[-1].terms == ("Rao",)


def test_a_muted_client_gets_its_held_number_and_only_a_silent_one_is_closed(url, engines, monkeypatch):
    monkeypatch.setattr(stream, "REST_SECONDS", 0.04)
    script = engines.recogniser = Scripted("Under section three hundred")
    with open_socket(url, **PCM) as socket:
        socket.send(to_pcm(script.audio(pause=0.6)))
        assert finals(read(socket, lambda each: each["speech_final"])) == "Under Section 300"
        socket.send(KEEP_ALIVE)
        monkeypatch.setattr(stream, "IDLE_SECONDS", 0.05)
        assert read(socket)[-1]["type"] == "Metadata"
        assert (socket.close_code, socket.close_reason[:8]) == (1011, "NET-0001")


def test_pings_are_answered_while_a_finalize_waits_for_the_recogniser(url, engines):
    transcribe, go_on = engines.recogniser.transcribe, threading.Event()
    engines.recogniser.transcribe = lambda request: go_on.wait(60) and transcribe(request)
    with open_socket(url, **PCM) as socket:
        for message in (to_pcm(opening()), FINALIZE, *[KEEP_ALIVE] * 3):
            socket.send(message)
            assert socket.ping().wait(60)
        go_on.set()
        assert finals(read(socket, lambda each: each["from_finalize"])) == text_until(SECONDS)


def test_a_full_server_a_client_that_leaves_and_a_server_that_stops(engines):
    app = create_app(engines, TOKEN, limits=Limits(streams=1))
    with in_background(app) as url:
        with open_socket(url) as socket:
            socket.send(encoded(opening())[:30000])
            with pytest.raises(InvalidStatus) as refused, open_socket(url, **PCM):
                pass
            assert refused.value.response.status_code == 503
        while app.state.services.metrics.registry.get_sample_value("scribe_live_streams"):
            time.sleep(0.005)
        socket = (outliving := ExitStack()).enter_context(open_socket(url, **PCM))
        socket.send(to_pcm(opening()))
        socket.send("?")
        messages = read(socket, lambda each: each["type"] == "Error")
    with outliving:
        assert finals(messages + read(socket)) == text_until(SECONDS)
        assert socket.close_code == 1012


def test_a_failure_of_the_recogniser_is_told_and_its_message_is_not_logged(url, engines, caplog):
    def fail(_):
        raise RuntimeError("dictated " + "words")

    engines.recogniser.transcribe = fail
    messages, code = exchange(url, to_pcm(opening()), CLOSE, **PCM)
    assert (messages[-1]["type"], code) == ("Error", 1011)
    assert "RuntimeError" in caplog.text
    assert "dictated words" not in caplog.text + str(messages)


async def test_a_stalled_reader_keeps_one_interim_and_is_cut_at_the_limit(monkeypatch):
    monkeypatch.setattr(queues, "MOST_UNSENT_BYTES", 1000)
    sent = []

    class Socket:
        async def send_text(self, text):
            sent.append(json.loads(text)["number"])

        async def close(self, code, reason):
            sent.append(code)

    out = queues.Outgoing(Socket())
    for number in range(1000):
        out.send({"type": "Results", "is_final": False, "number": number})
    sending = asyncio.create_task(out.send_all())
    await asyncio.sleep(0)
    for number in range(1000):
        out.send({"type": "Results", "is_final": True, "number": number})
    await sending
    assert sent == [999, *range(len(sent) - 2), 1011]
    assert len(sent) < 30


@pytest.mark.parametrize("punctuate", ["true", "false"])
def test_a_gap_is_a_final_result_with_a_note_and_no_words(url, monkeypatch, punctuate):
    turn_into_gap(monkeypatch, word := text_until(SECONDS).split()[2])
    messages, _ = exchange(url, to_pcm(opening()), CLOSE, **PCM, punctuate=punctuate)
    (result,) = [each for each in messages if "gaps" in each]
    types.ListenV1Results.model_validate(result)
    assert result["channel"]["alternatives"][0]["words"] == []
    assert finals(messages).lower() == text_until(SECONDS).replace(word, result["gaps"][0]["note"]).lower()
