"""`--model koyal` from the hub to each route. A mock of the hub on loopback serves the toy under its name."""

import hashlib
import json
import shutil
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import httpx
import pytest
from huggingface_hub import constants
from websockets.sync.client import connect

from benchmarks.conditions import saved
from dictation.settings import set_default_model
from models.audio import to_pcm
from models.hardware import Share
from models.lineup import choose_model, load_recogniser
from models.recogniser import Request, text_of, to_samples
from models.store import cache
from scribe_live import ScribeError
from server.app import create_app
from server.runner import in_background
from tests.models.conformer.clip import CLIP, SPOKEN, TEXT, TOY, clip, needs_extra
from tests.support import TOKEN
from tui.options.dictation import load_engines

pytestmark = needs_extra

KOYAL, COMMIT = "adalat-ai/koyal-ml-120m-1.0-onnx", "c0" * 20
INT8 = {path.name: path.read_bytes() for path in TOY.iterdir()}
# The same graphs under the names of the float ones, which would be too large to keep.
FLOAT = {name.replace(".int8", ""): data for name, data in INT8.items()} | {"encoder-model.onnx.data": b"0"}
WRITTEN = TEXT.replace("1987", "1,987")  # The formatter groups the digits of a sum.
UNWANTED = {"encoder-model.fp16.onnx": b"0", "decoder_joint-model.fp16.onnx": b"0", "export_onnx.py": b"0"}


@pytest.fixture(autouse=True)
def hub(monkeypatch, tmp_path):
    state = SimpleNamespace(files=INT8 | FLOAT | UNWANTED, fetched=set())

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            path = self.path.partition("?")[0]
            if "/resolve/" in path:
                state.fetched.add(name := path.rpartition("/")[2])
                body = state.files[name]
            elif "/tree/" in path:
                files = state.files.items()
                body = json.dumps([{"type": "file", "path": n, "size": len(d), "oid": "0"} for n, d in files])
            else:
                siblings = [{"rfilename": name} for name in state.files]
                body = json.dumps({"id": KOYAL, "sha": COMMIT, "siblings": siblings})
            body = body.encode() if isinstance(body, str) else body
            self.send_response(200)
            self.send_header("X-Repo-Commit", COMMIT)
            self.send_header("ETag", hashlib.sha256(body).hexdigest())
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body * (self.command == "GET"))

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr("huggingface_hub.hf_api.api.endpoint", url)
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", url + "/{repo_id}/resolve/{revision}/{filename}"
        )
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path / "models")
        yield state
        server.shutdown()


def heard_by(model):
    return text_of(load_recogniser(model, Share()).transcribe(Request(audio=clip(), language="ml"))).strip()


@pytest.mark.parametrize(
    ("offered", "wanted"), [(INT8, INT8), (FLOAT, FLOAT), (INT8 | FLOAT, INT8)], ids=["int8", "float", "both"]
)
def test_only_one_set_of_files_is_fetched(hub, offered, wanted):
    hub.files = offered | UNWANTED
    model = choose_model("ml", "Koyal")
    assert hub.fetched == set(wanted) <= {path.name for path in model.folder.iterdir()}
    assert (model.name, model.revision, heard_by(model)) == (KOYAL, COMMIT, TEXT)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("config.json", None, "lacks config.json"),
        ("vocab.txt", None, "lacks vocab.txt"),
        ("config.json", b'{"model_type": "nemo-conformer-rnnt"}', "only nemo-conformer-tdt"),
        ("encoder-model.int8.onnx", INT8["encoder-model.int8.onnx"][:9999], "checkpoint is whole"),
        ("decoder_joint-model.int8.onnx", None, "lacks decoder_joint-model"),
    ],
    ids=["no config", "no vocabulary", "another kind", "cut short", "no decoder"],
)
def test_a_faulty_folder_is_refused_and_not_cached(tmp_path, name, content, cause):
    folder = shutil.copytree(TOY, tmp_path / "copy")
    (folder / name).write_bytes(content) if content else (folder / name).unlink()
    with pytest.raises(ScribeError, match=cause):
        cache.prepare(str(folder))
    assert not cache.prepared_models()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--model koyal", "no model for English. Use --language ml or kn"),
        ("--model koyal --language hi", "no model for Hindi"),
        (f"--model {KOYAL} --language kn", "knows only Malayalam"),
        ("--model koyal --language ml --mode translate", "not trained to translate"),
        ("--model koyal --language ml --mode verbatim", "writes numbers in digits"),
        (f"--model {TOY} --language ml --mode translit", "writes numbers in digits"),
    ],
)
def test_what_it_cannot_do_is_refused_before_any_download(command, hub, options, message):
    code, _, notices = command(f"transcribe {CLIP} {options}")
    assert code and message in notices and not hub.fetched


@pytest.mark.parametrize("model", ["koyal", TOY], ids=["hub", "folder"])
def test_without_the_extra_the_message_says_how_to_install_it(command, hub, monkeypatch, model):
    monkeypatch.setitem(sys.modules, "onnx_asr", None)
    code, _, notices = command(f"transcribe {CLIP} --language ml --model {model}")
    assert code and notices.count("pip install -e '.[koyal]'") == 1 and not hub.fetched


def test_it_is_listed_packed_and_used_on_a_machine_with_no_internet(command, hub, monkeypatch, tmp_path):
    assert command("pack-models pack.zip --language ml --model koyal")[0] == 0
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path / "court")
    shutil.rmtree(tmp_path / "hub")
    hub.files = {}
    assert KOYAL in command("install-models pack.zip")[2]
    assert [each["name"] for each in json.loads(command("models koyal --language ml --json")[1])] == [KOYAL]
    assert "1 MB" in command("models")[1]
    assert command(f"transcribe {CLIP} --language ml --model koyal")[1].strip() == WRITTEN


def test_a_set_of_recordings_is_evaluated(command):
    row = json.dumps({"audio_filepath": str(CLIP), "text": WRITTEN, "language": "ml"})
    report = json.loads(command("evaluate set.jsonl --model koyal --json", set_jsonl=row)[1])
    assert (report["summary"]["wer_s"], report["summary"]["cer"]) == (0, 0)
    assert "onnx-asr" in report["system"]["transcription"]["versions"]


def test_it_dictates_live_through_a_socket(command, tmp_path):
    saved(tmp_path / "short.wav", [clip()[: SPOKEN[3].end + to_samples(0.3)]])
    output = command("transcribe short.wav --language ml --model koyal --realtime --json")[1]
    events = [json.loads(line) for line in output.splitlines()]
    assert (events[0]["model"], events[-1]["text"]) == (KOYAL, text_of(SPOKEN[:4]).strip())
    assert "gap" not in {event["type"] for event in events}


def test_a_server_takes_it_from_the_settings_for_uploads_and_streams():
    set_default_model("ml", "koyal")
    with in_background(create_app(load_engines("ml", None), TOKEN)) as url:
        route = f"{url.replace('ws', 'http')}/v1/audio/transcriptions?token={TOKEN}"
        answer = httpx.post(route, files={"file": CLIP.read_bytes()}, timeout=60, trust_env=False)
        assert answer.json()["text"] == WRITTEN
        route = f"{url}/v1/listen?encoding=linear16&sample_rate=16000&punctuate=true"
        with connect(route, subprotocols=["token", TOKEN], proxy=None) as socket:
            socket.send(to_pcm(clip()))
            socket.send('{"type": "CloseStream"}')
            results = [each["channel"] for each in map(json.loads, socket) if each.get("is_final")]
        assert " ".join(each["alternatives"][0]["transcript"] for each in results).split() == WRITTEN.split()
