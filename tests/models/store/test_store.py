"""Every layout that publishers use is made by saving whisper-tiny again, and must hear the same words."""

import json
import os
import shutil
import socket
import subprocess
import sys

import ml_dtypes
import pytest
from huggingface_hub import snapshot_download
from safetensors.numpy import load_file, save_file

from models.audio import read_audio
from models.hardware import Share
from models.recogniser import Request, text_of, to_samples
from models.store import cache as store
from models.store import convert
from models.store.tokenizer import read_tokenizer
from models.whisper.recogniser import Whisper
from scribe_live import ScribeError
from tests.support import RECORDING, failure, run


@pytest.fixture(scope="module")
def original():
    return snapshot_download(
        "openai/whisper-tiny", allow_patterns=["*.json", "merges.txt", "model.safetensors"]
    )


@pytest.fixture(scope="module")
def converted():
    return store.prepare("tiny").folder


@pytest.fixture
def checkpoint(original, converted, tmp_path, monkeypatch):
    monkeypatch.setattr(store, "cache_folder", lambda: tmp_path / "cache")
    return shutil.copytree(original, tmp_path / "checkpoint")


def remove(folder, *names):
    for name in names:
        (folder / name).unlink()


def take_weights(folder):
    weights = load_file(folder / "model.safetensors")
    remove(folder, "model.safetensors")
    return weights


def sharded(folder, _):
    weights = list(take_weights(folder).items())
    for shard in range(3):
        save_file(dict(weights[shard::3]), folder / f"model-0000{shard + 1}-of-00003.safetensors")


def bfloat16(folder, _):
    weights = {name: tensor.astype(ml_dtypes.bfloat16) for name, tensor in take_weights(folder).items()}
    save_file(weights, folder / "model.safetensors")


def pytorch(folder, _):
    torch = pytest.importorskip("torch", reason="the training extra is not installed")
    weights = {name: torch.tensor(tensor) for name, tensor in take_weights(folder).items()}
    torch.save(weights, folder / "pytorch_model.bin")


def no_tokenizer_json(folder, _):
    remove(folder, "tokenizer.json")


def no_tokenizer_at_all(folder, _):
    remove(folder, "tokenizer.json", "vocab.json", "added_tokens.json", "merges.txt")


def no_alignment_heads(folder, _):
    remove(folder, "generation_config.json")


def already_converted(folder, converted):
    shutil.rmtree(folder)
    shutil.copytree(converted, folder, ignore=shutil.ignore_patterns("tokenizer.json", "name.txt"))


def converted_with_no_alignment_heads(folder, converted):
    already_converted(folder, converted)
    (folder / "config.json").write_text(json.dumps({"alignment_heads": None}))


LAYOUTS = [
    sharded,
    bfloat16,
    pytorch,
    no_tokenizer_json,
    no_tokenizer_at_all,
    no_alignment_heads,
    already_converted,
    converted_with_no_alignment_heads,
]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_hears_timed_words(layout, checkpoint, converted):
    layout(checkpoint, converted)
    request = Request(audio=read_audio(RECORDING)[to_samples(5.2) : to_samples(8.8)], language="en")
    words = Whisper(store.prepare(str(checkpoint)), Share()).transcribe(request)
    assert "many years" in text_of(words)
    assert [word.end for word in words] == sorted(word.end for word in words)
    assert words[-1].end > to_samples(2)


def test_a_rebuilt_tokenizer_spells_as_the_original_does(checkpoint):
    text = " PW1's neighbour paid Rs. 1,50,000/- u/s 13(1)(d). मैं अभियुक्त को जानता हूँ। എനിക്ക് അറിയാം ನನಗೆ ಗೊತ್ತು"
    expected = read_tokenizer(checkpoint).encode(text, add_special_tokens=False).ids
    remove(checkpoint, "tokenizer.json", "merges.txt")
    assert read_tokenizer(checkpoint).encode(text).ids == expected


def test_a_pytorch_file_asks_for_the_training_extra(checkpoint, monkeypatch):
    (checkpoint / "model.safetensors").rename(checkpoint / "pytorch_model.bin")
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(ScribeError, match="training extra"):
        store.prepare(str(checkpoint))


def test_an_interrupted_conversion_leaves_nothing_and_the_next_one_works(checkpoint, monkeypatch):
    def interrupted(source, target, adapter):
        (target / "model.bin").write_bytes(b"half")
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(convert, "convert", interrupted)
        store.prepare(str(checkpoint))
    assert store.find(str(checkpoint)) is None
    assert store.prepare(str(checkpoint)).megabytes > 30


def test_a_cut_off_checkpoint_is_refused(checkpoint):
    os.truncate(checkpoint / "model.safetensors", 1_000_000)
    with pytest.raises(ScribeError, match="could not be converted"):
        store.prepare(str(checkpoint))
    assert store.prepared_models() == []


def test_a_folder_that_has_changed_is_converted_again(checkpoint):
    store.prepare(str(checkpoint))
    os.utime(checkpoint / "model.safetensors")
    assert store.find(str(checkpoint)) is None


@pytest.fixture
def no_network():
    """The hub's address is a port of our own on which nothing listens."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        yield os.environ | {"HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}"}


def test_a_prepared_model_starts_with_no_network(converted, no_network):
    assert "village" in run("transcribe", RECORDING, "--model", "tiny", env=no_network).stdout.lower()


def test_first_use_with_no_network_names_the_remedy(no_network, tmp_path):
    empty = no_network | {"XDG_CACHE_HOME": str(tmp_path), "HF_HOME": str(tmp_path)}
    assert "Connect to the internet once" in failure(run("transcribe", RECORDING, env=empty))
    message = failure(run("transcribe", RECORDING, "--language", "Malayalam", env=empty))
    assert "No model that can write Malayalam" in message
    assert "adalat-ai/whisper-small-ml-rmft" in message


@pytest.mark.parametrize("name", ["enormous", "./no/such/folder"])
def test_an_unknown_model_lists_the_choices(name):
    assert "base, small" in failure(run("models", name))


def test_converting_and_decoding_need_no_pytorch(checkpoint, tmp_path):
    program = "import sys; sys.modules['torch'] = None; from tui.cli import main; main()"
    command = [sys.executable, "-c", program, "transcribe", RECORDING, "--model", checkpoint]
    own_cache = os.environ | {"XDG_CACHE_HOME": str(tmp_path)}
    assert "village" in subprocess.check_output(command, env=own_cache, text=True).lower()
