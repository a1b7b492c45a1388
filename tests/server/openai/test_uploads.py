import io
import os
import socket
import tempfile
import threading
import time
import wave
from contextlib import closing
from types import SimpleNamespace

import av
import httpx
import numpy as np
import openai
import psutil
import pytest
from openai.types.audio import TranscriptionVerbose

from models.audio import to_pcm
from models.recogniser import to_samples
from server.app import create_app
from server.auth import tokens
from server.core.limits import Limits
from server.openai import job_store, jobs, upload, work
from server.runner import in_background
from tests.scripted import OneEngine, Scripted, encoded, turn_into_gap
from tests.stand_in import StandIn, recording, text_until
from tests.support import TOKEN

TEXT = "He paid Rs. 50,000/- to her. She sat down."
LIMIT = 2**21
ROUTE = "/audio/transcriptions"


class Gated(StandIn):
    """Each pass waits for the test's leave."""

    def __init__(self):
        super().__init__()
        self.passes, self.leave = 0, threading.Semaphore(0)

    def transcribe(self, request):
        self.passes += 1
        assert self.leave.acquire(timeout=60)
        return super().transcribe(request)


@pytest.fixture(scope="module")
def server():
    app = create_app(engines := OneEngine(), TOKEN, limits=Limits(upload_bytes=LIMIT))
    with in_background(app) as address:
        url = address.replace("ws", "http") + "/v1"
        with httpx.Client(base_url=url, headers=bearer(TOKEN), timeout=60, trust_env=False) as http:
            yield SimpleNamespace(engines=engines, http=http, sdk=sdk(url), services=app.state.services)


@pytest.fixture
def wav(server):
    script = server.engines.recogniser = Scripted("He paid rupees fifty thousand to her.", "She sat down.")
    return encoded(script.audio())


@pytest.fixture
def gated(server):
    recogniser = server.engines.recogniser = Gated()
    yield recogniser
    recogniser.leave.release(100)
    for job in server.http.get("/jobs").json()["data"]:
        server.http.delete(f"/jobs/{job['id']}")
    until(lambda: not open_uploads() and not server.services._tasks)


def bearer(token):
    return {"authorization": f"Bearer {token}"}


def sdk(url):
    return openai.OpenAI(base_url=url, api_key=TOKEN, max_retries=0)


def transcribe(server, data, **options):
    return server.sdk.audio.transcriptions.create(model="whisper-1", file=("a.wav", data), **options)


def until(condition):
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return value


def open_uploads():
    """Files that this process holds with no name, and that are large enough to be an upload."""
    found = []
    for number in range(psutil.Process().num_fds() + 50):
        try:
            status = os.fstat(number)
        except OSError:
            continue
        if not status.st_nlink and status.st_size > 2**20:
            found.append(status)
    return found


def test_the_five_forms(server, wav, home):
    assert transcribe(server, wav).text == TEXT
    assert transcribe(server, wav, response_format="text") == f"{TEXT}\n"
    srt, vtt = (transcribe(server, wav, response_format=form) for form in ("srt", "vtt"))
    assert srt.startswith("1\n00:00:00,")
    assert vtt.startswith("WEBVTT\n\n00:00:00.")
    assert "He paid Rs. 50,000/- to her." in srt
    assert "He paid Rs. 50,000/- to her." in vtt
    both = ["word", "segment"]
    verbose = transcribe(server, wav, response_format="verbose_json", timestamp_granularities=both)
    TranscriptionVerbose.model_validate(verbose.model_dump())
    assert (verbose.text, verbose.language) == (TEXT, "english")
    assert verbose.duration == pytest.approx(len(wav) / 32000, abs=0.01)
    assert [each.text for each in verbose.segments] == [" He paid Rs. 50,000/- to her.", " She sat down."]
    assert verbose.segments[0].avg_logprob == pytest.approx(np.log(0.9), abs=0.001)
    assert [word.word for word in verbose.words[3:7]] == ["50,000/-", "to", "her", "She"]
    assert verbose.words[6].start == verbose.segments[1].start > verbose.segments[0].end
    assert not list(home.rglob("*"))


def test_the_requests_of_spring_ai_and_buzz(server, wav):
    fields = {"model": "whisper-1", "response_format": "json", "temperature": "0.7"}
    assert server.http.post(ROUTE, files={"file": wav}, data=fields).json()["text"] == TEXT
    fields = {"model": "whisper-1", "response_format": "verbose_json", "timestamp_granularities[]": "word"}
    answer = server.http.post(ROUTE, files={"file": wav}, data=fields).json()
    assert "segments" not in answer
    assert answer["words"][0]["word"] == "He"


def test_the_real_model(server_url):
    data = encoded(recording()[: to_samples(4)], "mp3", "mp3")
    client = SimpleNamespace(sdk=sdk(server_url.replace("ws", "http") + "/v1"))
    assert "is a teacher" in transcribe(client, data).text


def test_options_that_are_honoured_or_harmless(server, wav):
    options = {"language": "en-IN", "prompt": "A court.", "temperature": 0, "chunking_strategy": "auto"}
    *deltas, done = transcribe(server, wav, stream=True, extra_body={"keywords": ["Rao"]}, **options)
    assert "".join(each.delta for each in deltas) == done.text == TEXT
    assert server.engines.recogniser.requests[-1].terms == ("A court", "Rao")
    assert server.engines.languages[-1] == "en"
    assert "rupees fifty thousand" in transcribe(server, wav, extra_body={"mode": "verbatim"}).text
    translated = server.http.post("/audio/translations", files={"file": wav}, data={"model": "../any/thing"})
    assert translated.json()["text"] == TEXT
    last = server.engines.recogniser.requests[-1]
    assert (last.translate, last.language) == (True, "")
    assert [model.id for model in server.sdk.models.list()] == ["whisper-1", "base"]


@pytest.mark.parametrize(
    "option",
    [
        {"response_format": "diarized_json"},
        {"include": ["logprobs"]},
        {"known_speaker_names": ["judge"]},
        {"chunking_strategy": {"type": "server_vad"}},
        {"timestamp_granularities": ["word"]},
        {"language": "klingon"},
        {"languages": ["hi", "en"]},
    ],
    ids=str,
)
def test_an_option_that_would_change_the_result_is_refused(server, option):
    with pytest.raises(openai.BadRequestError) as refused:
        transcribe(server, b"RIFF", extra_body=option)
    assert (refused.value.param, refused.value.type) == (next(iter(option)), "invalid_request_error")


def test_a_wrong_key_and_a_wrong_body(server):
    with pytest.raises(openai.AuthenticationError) as refused:
        server.sdk.with_options(api_key="wrong").models.list()
    assert refused.value.code == "invalid_api_key"
    broken = {"content": b"--x\r\nnonsense", "headers": {"content-type": "multipart/form-data; boundary=x"}}
    for body in ({"json": {}}, {"files": {"audio": b"1"}}, {"files": {"file": b""}}, broken):
        answer = server.http.post(ROUTE, **body)
        assert (answer.status_code, answer.json()["error"]["type"]) == (400, "invalid_request_error")


@pytest.mark.parametrize(("format", "codec"), [("ipod", "aac"), ("webm", "libopus"), ("asf", "wmav2")])
def test_common_containers(server, format, codec):
    server.engines.recogniser = StandIn()
    frame = av.AudioFrame.from_ndarray(recording()[None, : to_samples(2.7)], "flt", "mono")
    frame.sample_rate = 16000
    with av.open(file := io.BytesIO(), "w", format) as container:
        sound = container.add_stream(codec, 48000, layout="stereo", bit_rate=96000)
        if format == "ipod":
            picture = container.add_stream("mpeg4", 1, width=64, height=64)
            container.mux([*picture.encode(av.VideoFrame(64, 64, "yuv420p")), *picture.encode(None)])
        container.mux([*sound.encode(frame), *sound.encode(None)])
    assert transcribe(server, file.getvalue()).text == text_until(2.7)


def test_joined_and_cut_recordings_give_all_the_text_they_have(server):
    server.engines.recogniser = StandIn()
    halves = (recording()[:48000], 16000), (np.zeros(48000, np.float32), 48000)
    joined = transcribe(server, b"".join(encoded(audio, "adts", "aac", rate) for audio, rate in halves))
    assert (joined.usage.seconds, joined.text[:20]) == (7, text_until(3)[:20])
    flac = encoded(recording()[: to_samples(10)], "flac", "flac")
    answer = server.http.post(ROUTE, files={"file": flac[: len(flac) // 2]})
    assert answer.json()["text"].startswith(text_until(2.7))
    assert "cut short" in answer.json()["notices"][0] == answer.headers["x-scribe-notice"]


def test_a_recording_deletes_nothing_unless_commands_are_asked_for(server):
    for fields, is_kept in ({}, True), ({"commands": "true"}, False):
        script = server.engines.recogniser = Scripted("He took it from me.", "Scratch that. He left.")
        text = transcribe(server, encoded(script.audio()), extra_body=fields).text
        assert text == "He took it from me. Scratch that. " * is_kept + "He left."


def test_a_channel_is_chosen_or_each_is_labelled_in_the_order_of_time(server):
    script = server.engines.recogniser = Scripted("He did not pay.", "Thank you.")
    audio = script.audio(pause=2)
    later = np.where(
        np.arange(len(audio)) > np.flatnonzero(audio)[np.diff(np.flatnonzero(audio)).argmax()], audio, 0
    )
    with wave.open(file := io.BytesIO(), "wb") as writer:
        writer.setparams((3, 2, 16000, 0, "NONE", ""))
        writer.writeframes(to_pcm(np.stack([later, audio - later, 0 * audio], axis=1)))
    assert transcribe(server, file.getvalue(), extra_body={"channel": 2}).text == "He did not pay."
    each = transcribe(server, file.getvalue(), extra_body={"channel": "each"})
    assert each.text == "Channel 2: He did not pay.\n\nChannel 1: Thank you."
    assert each.notices == ["No speech was found on channel 3."]
    with pytest.raises(openai.BadRequestError, match="from 1 to 3"):
        transcribe(server, file.getvalue(), extra_body={"channel": 4})


def test_silence_is_empty_text(server):
    verbose = transcribe(server, encoded(np.zeros(16000, np.float32)), response_format="verbose_json")
    assert (verbose.text, verbose.segments, verbose.duration) == ("", [], 1)
    assert "No speech" in verbose.notices[0]


def test_a_list_of_other_files_opens_none_of_them(server, wav, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "private.wav").write_bytes(wav)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/private.wav"
        for target in ("private.wav", tmp_path / "private.wav", address):
            for name, text in {
                "a.ffconcat": f"ffconcat version 1.0\nfile '{target}'\n",
                "a.m3u8": f"#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\n{target}\n#EXT-X-ENDLIST\n",
            }.items():
                assert server.http.post(ROUTE, files={"file": (name, text.encode())}).status_code == 400
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert not server.engines.recogniser.requests


def test_endless_audio_is_refused_before_any_pass(server, wav, monkeypatch):
    slow = wav[:24] + (1).to_bytes(4, "little") + (2).to_bytes(4, "little") + wav[32:]
    for data, cause in (slow, "longer than 12 hours"), (slow[:20000], "1 Hz"):
        with pytest.raises(openai.BadRequestError, match=cause):
            transcribe(server, data)
    monkeypatch.setattr("server.openai.recording.MOST_HOURS", 0.001)
    flac = bytearray(encoded(recording()[: to_samples(6)], "flac", "flac"))
    flac[22:26] = (16000).to_bytes(4, "big")  # It claims one second.
    with pytest.raises(openai.BadRequestError, match="longer than"):
        transcribe(server, bytes(flac))
    assert not server.engines.recogniser.requests


def start_upload(server, headers):
    connection = socket.create_connection((server.http.base_url.host, server.http.base_url.port), 60)
    connection.sendall(
        f"POST /v1{ROUTE} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {TOKEN}\r\n"
        f"Content-Type: multipart/form-data; boundary=x\r\n{headers}\r\n\r\n".encode()
    )
    return closing(connection)


PART = b'--x\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n'


def test_a_body_that_is_too_large_or_stalls_is_refused_before_its_end(server, monkeypatch):
    with start_upload(server, f"Content-Length: {10**12}") as connection:
        assert b" 413 " in connection.recv(100)
    with start_upload(server, "Transfer-Encoding: chunked") as connection:
        connection.sendall(b"ffffffff\r\n" + PART + bytes(LIMIT + 2**17))
        assert b" 413 " in connection.recv(100)
    assert (
        server.http.post(ROUTE, files={"file": bytes(LIMIT + 1)}).json()["error"]["code"] == "file_too_large"
    )
    monkeypatch.setattr(upload, "STALL_SECONDS", 0.05)
    with start_upload(server, "Content-Length: 999") as connection:
        assert b" 408 " in connection.recv(100)
    assert not open_uploads()


def test_an_upload_leaves_room_on_the_disk(server, monkeypatch):
    monkeypatch.setattr(upload, "SPARE_DISK_BYTES", 2**62)
    monkeypatch.setattr(upload, "_DISK_STEP", 1000)
    assert server.http.post(ROUTE, files={"file": bytes(5000)}).status_code == 507


def test_a_client_that_leaves_stops_its_work_and_its_file_never_had_a_name(
    server, gated, tmp_path, monkeypatch
):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    body = PART + encoded(recording()) + b"\r\n--x--\r\n"
    with start_upload(server, f"Content-Length: {len(body)}") as connection:
        connection.sendall(body)
        until(lambda: gated.passes)
        assert [status.st_mode & 0o077 for status in open_uploads()] == [0]
        assert not [path for path in tmp_path.rglob("*") if path.is_file()]
    until(lambda: not server.services.metrics.registry.get_sample_value("scribe_live_clients"))
    gated.leave.release(100)
    until(lambda: not open_uploads())
    assert gated.passes == 1


def submit(server, data, token=TOKEN, **fields):
    return server.http.post("/jobs", files={"file": data}, data=fields, headers=bearer(token))


def ended(server, path):
    return until(lambda: (job := server.http.get(path).json())["expires_at"] and job)


def test_a_job_is_polled_fetched_and_deleted_by_its_owner_alone(server, gated):
    created = submit(server, encoded(recording()), response_format="text")
    path = f"/jobs/{created.json()['id']}"
    assert (created.status_code, created.headers["location"]) == (202, f"/v1{path}")
    gated.leave.release()
    job = until(lambda: (job := server.http.get(path).json())["progress"] and job)
    assert (job["status"], job["progress"] < 0.5, round(job["duration"])) == ("running", True, 33)
    assert server.http.get(f"{path}/result").status_code == 409
    gated.leave.release(100)
    job = ended(server, path)
    assert (job["status"], job["progress"]) == ("completed", 1)
    assert job["expires_at"] == pytest.approx(time.time() + 24 * 3600, abs=60)
    assert not open_uploads()

    other = bearer(tokens.issue("other"))
    for method, target in ("GET", path), ("GET", f"{path}/result"), ("DELETE", path):
        assert server.http.request(method, target, headers=other).status_code == 404
    assert server.http.get("/jobs", headers=other).json()["data"] == []

    assert server.http.get(f"{path}/result").text == text_until(34) + "\n"
    starts = {"json": '{"text"', "verbose_json": '{"task"', "srt": "1\n", "vtt": "WEBVTT"}
    for form, start in starts.items():
        assert server.http.get(f"{path}/result", params={"response_format": form}).text.startswith(start)
    assert server.http.delete(path).json()["deleted"]
    assert server.http.get(path).status_code == 404


def test_the_queue_is_bounded_and_deleting_stops_the_work(server, gated, monkeypatch):
    monkeypatch.setattr(work, "MOST_UPLOADS_EACH", 2)
    monkeypatch.setattr(work, "MOST_UPLOADS", 3)
    data, other = encoded(recording()), tokens.issue("other")
    answers = [submit(server, data, token) for token in (TOKEN, TOKEN, TOKEN, other, other)]
    assert [each.status_code for each in answers] == [202, 202, 429, 202, 503]
    until(lambda: gated.passes)
    assert [job["status"] for job in server.http.get("/jobs").json()["data"]] == ["queued", "running"]
    for index, token in (3, other), (1, TOKEN), (0, TOKEN):
        server.http.delete(f"/jobs/{answers[index].json()['id']}", headers=bearer(token))
    gated.leave.release(100)
    until(lambda: not server.services._tasks)
    assert gated.passes == 1


def test_a_job_fails_with_its_cause_and_expires(server, wav, monkeypatch):
    path = f"/jobs/{submit(server, wav[:24] + bytes([9, 0, 0, 0]) + wav[28:]).json()['id']}"
    assert "9 Hz" in ended(server, path)["error"]["message"]
    assert server.http.get(f"{path}/result").status_code == 400
    monkeypatch.setattr(jobs, "MOST_JOBS_EACH", 1)
    assert submit(server, wav).status_code == 429
    server.http.delete(path)
    monkeypatch.setattr(job_store, "KEPT_SECONDS", 0.01)
    path = f"/jobs/{submit(server, wav).json()['id']}"
    until(lambda: server.http.get(path).status_code == 404)


def test_a_job_and_then_its_result_survive_a_restart(home):
    engines = OneEngine(recogniser := StandIn())
    with engines.engine.scheduler.low_priority(1, threading.Event()):
        with in_background(create_app(engines, TOKEN)) as url:
            files, url = {"file": encoded(recording()[: to_samples(2.7)])}, url.replace("ws", "http")
            httpx.post(f"{url}/v1/jobs", files=files, headers=bearer(TOKEN), trust_env=False)
            until(lambda: engines.engine.scheduler.queued == 2)
        assert (engines.engine.scheduler.queued, recogniser.requests) == (1, [])
    for _ in range(2):
        with in_background(create_app(engines, TOKEN), resumes=True) as url:
            until(lambda: not list(home.glob("jobs/*/audio")))  # With no request to prompt it.
            base = url.replace("ws", "http") + "/v1"
            with httpx.Client(base_url=base, headers=bearer(TOKEN), trust_env=False) as http:
                (job,) = http.get("/jobs").json()["data"]
                assert http.get(f"/jobs/{job['id']}/result").json()["text"] == text_until(2.7)
    assert len(recogniser.requests) == 1
    assert not any(path.stat().st_mode & 0o077 for path in (home / "jobs").rglob("*"))


def test_a_gap_is_in_the_text_and_is_no_word(server, wav, monkeypatch):
    turn_into_gap(monkeypatch, "sat")
    answer = server.sdk.audio.transcriptions.create(
        model="whisper-1",
        file=("a.wav", wav),
        response_format="verbose_json",
        timestamp_granularities=["word"],
    )
    (gap,) = answer.gaps
    assert answer.text == TEXT.replace("sat", gap["note"])
    assert [word.word for word in answer.words[-2:]] == ["She", "down"]
