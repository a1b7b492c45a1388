import asyncio
import json
import logging
import os
import signal
import socket
import subprocess
import sys
import time

import httpx
import msgspec
import pytest
import trustme
from hypothesis import given, settings
from hypothesis import strategies as st
from prometheus_client.parser import text_string_to_metric_families
from websockets import ConnectionClosed
from websockets.asyncio.client import connect

from dictation.journal.store import Store
from dictation.protocol import events
from models.audio import to_pcm
from models.recogniser import to_samples
from scribe_live import ScribeError
from server import runner
from server.app import create_app
from server.auth import tokens
from server.client.client import open_dictation
from server.core.limits import Limits, Throttle
from server.dictate.audio import AudioInput
from server.protocol.messages import PATH, Message, Start, Stop, parse_message
from server.protocol.schema import schema
from server.runner import in_background, tls_context
from tests.stand_in import Copy, StandInEngines, recording, speak, text_until
from tests.support import COMMAND, TOKEN, failure, run

FIRST = 5.2


def _get(url, path, token=TOKEN, **headers):
    headers["Authorization"] = f"Bearer {token}"
    return httpx.get(url.replace("ws", "http", 1) + path, headers=headers, trust_env=False, timeout=60)


async def _dictate(url, **fields):
    async with open_dictation(url, Start(**fields)) as client:
        await speak(client, 0, FIRST)
        await client.send(Stop())
        assert (await Copy().until(client, events.Done)).text == text_until(FIRST)
    return client.ready.id


async def test_a_token_reaches_only_its_own_dictations(url, home, monkeypatch):
    one, other = run("token", "issue", "court-1").stdout.strip(), tokens.issue("court-2")
    monkeypatch.setenv("SCRIBE_LIVE_TOKEN", one)
    dictation = await _dictate(url)
    assert [row["id"] for row in _get(url, "/v1/dictations", one).json()] == [dictation]
    assert _get(url, f"/v1/dictations/{dictation}.txt", one).text.strip() == text_until(FIRST)
    async with open_dictation(url, Start(resume=dictation)):
        for stranger in (other, TOKEN):
            monkeypatch.setenv("SCRIBE_LIVE_TOKEN", stranger)
            assert _get(url, "/v1/dictations", stranger).json() == []
            assert _get(url, f"/v1/dictations/{dictation}.txt", stranger).status_code == 404
            for start in (Start(resume=dictation), Start(follow=dictation)):
                with pytest.raises(ScribeError, match="no dictation"):
                    await open_dictation(url, start).__aenter__()
    assert one not in (home / "tokens.json").read_text()
    assert (home / "tokens.json").stat().st_mode & 0o077 == 0


async def test_a_revoked_token_loses_its_open_connection(url, monkeypatch):
    monkeypatch.setenv("SCRIBE_LIVE_TOKEN", token := tokens.issue("court-1"))
    with pytest.raises(ScribeError, match="already"):
        tokens.issue("court-1")
    async with open_dictation(url, Start()) as client:
        tokens.revoke("court-1")
        with pytest.raises(ScribeError, match="revoked"):
            await Copy().until(client, events.Done)
    assert _get(url, "/metrics", token).status_code == 401
    assert [row["id"] for row in _get(url, "/v1/dictations", tokens.issue("court-1")).json()] == [
        client.ready.id
    ]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "rebound.example"}, 403),
        ({"Host": "rebound.example", "Origin": "http://rebound.example"}, 403),
        ({"Host": "localhost.rebound.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Host": "localhost:8765", "Origin": "http://localhost:8765"}, 200),
        ({"Origin": "https://drafts.example"}, 200),
    ],
)
def test_origin_and_host_are_checked(url, headers, status):
    answer = _get(url, "/v1/dictations", **headers)
    assert answer.status_code == status
    assert ("access-control-allow-origin" in answer.headers) == ("drafts" in headers.get("Origin", ""))


@pytest.mark.skipif(sys.platform != "linux" or os.geteuid(), reason="needs root, to act as another account")
async def test_the_token_is_not_shown_to_another_accounts_listener(monkeypatch):
    monkeypatch.delenv("SCRIBE_LIVE_TOKEN")
    os.seteuid(65534)
    try:
        squatter = socket.create_server(("127.0.0.1", 0))
    finally:
        os.seteuid(0)
    with squatter, pytest.raises(ScribeError, match="another account"):
        await _dictate(f"ws://127.0.0.1:{squatter.getsockname()[1]}")


async def test_tls(engines, tmp_path, monkeypatch):
    authority = trustme.CA()
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(
        pem := tmp_path / "server.pem"
    )
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    with in_background(create_app(engines, TOKEN), tls_context(pem, None)) as url:
        with pytest.raises(ScribeError, match="not trusted"):
            await _dictate(url)
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
        assert Store().has(await _dictate(url))
    with pytest.raises(ScribeError, match="PEM files"):
        tls_context(tmp_path / "authority.pem", None)


def test_a_network_is_not_served_in_the_clear():
    assert "--tls-cert" in failure(run("serve", "--host", "0.0.0.0", "--port", 0))


async def test_a_full_server_turns_a_newcomer_away_and_counts_it(engines):
    with in_background(create_app(engines, TOKEN, limits=Limits(streams=1, clients=3))) as url:
        async with open_dictation(url, Start()) as first:
            with pytest.raises(ScribeError, match="full: its limit of live streams is 1"):
                await _dictate(url)
            following = Start(follow=first.ready.id)
            async with open_dictation(url, following), open_dictation(url, following):
                assert "it has 3 clients" in _get(url, "/metrics").text
                assert _get(url, "/health").status_code == 200
            await first.send(Stop())
            await Copy().until(first, events.Done)
        await _dictate(url)
        families = text_string_to_metric_families(_get(url, "/metrics").text)
    values = {sample.name: sample.value for family in families for sample in family.samples}
    assert values["scribe_live_audio_seconds_total"] == pytest.approx(FIRST)
    assert values["scribe_live_refusals_total"] >= 2
    assert len(Store().summaries()) == 2


def test_a_connection_that_asks_for_nothing_is_closed(url, monkeypatch):
    monkeypatch.setattr(runner, "FIRST_REQUEST_SECONDS", 0.1)
    with socket.create_connection(("127.0.0.1", int(url.rpartition(":")[2])), timeout=30) as idle:
        assert idle.recv(1) == b""


async def test_audio_past_the_rate_is_slowed(monkeypatch):
    waits = []

    async def sleep(seconds):
        waits.append(seconds)

    monkeypatch.setattr(asyncio, "sleep", sleep)
    monkeypatch.setattr(time, "monotonic", lambda: 0)
    throttle = Throttle(Limits(audio_rate=20, audio_burst=600))
    for seconds in (600, 40):
        await throttle.take(seconds)
    assert waits == [2]


async def test_a_fault_is_logged_without_text_or_token(caplog):
    engines = StandInEngines()

    def fail(request):
        raise ValueError(text_until(FIRST))

    engines.recogniser.transcribe = fail
    caplog.set_level(logging.INFO)
    with in_background(create_app(engines, TOKEN)) as url, pytest.raises(ScribeError, match="server failed"):
        await _dictate(f"{url}{PATH}?token={TOKEN}")
    assert "ValueError in" in caplog.text
    assert TOKEN not in caplog.text and "Zub" not in caplog.text
    assert Store().summaries()[0].has_audio


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
async def test_sigterm_sends_the_last_words_and_exits_cleanly():
    command = [COMMAND, "serve", "--port", "0", "--model", "base"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = next(line.split()[-1] for line in server.stderr if "Listening" in line)
            async with connect(url, subprotocols=["token", TOKEN], proxy=None) as client:
                for message in (
                    '{"type": "start"}',
                    to_pcm(recording()[: to_samples(FIRST)]),
                    '{"type": "undo"}',
                ):
                    await client.send(message)
                received = []
                with pytest.raises(ConnectionClosed, match="1012"):
                    while True:
                        received.append(json.loads(await client.recv()))
                        if received[-1]["type"] == "notice":  # So the audio has arrived.
                            server.send_signal(signal.SIGTERM)
            assert server.wait(60) == 0
            log = server.stderr.read()
        finally:
            server.kill()
    assert (
        "village school" in "".join(event["text"] for event in received if event["type"] == "final").lower()
    )
    assert "stopping" in received[-1]["message"] and received[-1]["retry"]
    assert Store().summaries()[0].untranscribed_seconds == 0
    assert "village" not in log and TOKEN not in log and "Traceback" not in log


_DEFINITIONS = schema()["$defs"]
_NAMES = sorted({name for each in _DEFINITIONS.values() for name in each.get("properties", ())})
_TYPES = ["start", "stop", "pause", "edit", "undo", "redo", "term", "review", "play", "final"]
_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=9),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(_NAMES), inner, max_size=3),
    max_leaves=5,
)


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from(_TYPES),
    st.dictionaries(st.sampled_from(_NAMES), _VALUES, max_size=2),
    st.none() | st.tuples(st.integers(0, 60), st.text(max_size=3)),
)
def test_any_text_is_a_message_or_a_clear_error(kind, fields, damage):
    text = json.dumps(fields | {"type": kind})
    if damage:
        text = text[: damage[0]] + damage[1] + text[damage[0] + 1 :]
    try:
        message = parse_message(text)
    except ScribeError as error:
        assert "not understood" in str(error)
    else:
        assert isinstance(message, Message)
        assert parse_message(msgspec.json.encode(message).decode()) == message


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 12)), max_size=12), st.binary(max_size=12))
def test_numbered_audio_comes_out_once_and_in_order(pieces, junk):
    whole, audio_input, taken = to_pcm(recording()[20_000:20_050]), AudioInput(16_000, True, 0), b""
    for first, count in pieces:
        try:
            taken += to_pcm(audio_input.take(first.to_bytes(8, "little") + whole[2 * first :][: 2 * count]))
        except ScribeError:
            assert first > len(taken) // 2
    assert taken == whole[: 2 * audio_input.position]
    if len(junk) % 2 or len(junk) < 8:
        with pytest.raises(ScribeError, match="within a sample"):
            audio_input.take(junk)
