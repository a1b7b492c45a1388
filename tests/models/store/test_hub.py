"""The hub's real client, against a mock of the hub on loopback."""

import errno

import huggingface_hub
import pytest
from huggingface_hub import constants

from models.store.cache import canonical
from models.store.checkpoint import weight_files
from models.store.hub import REVISIONS, UnavailableError, fetch_checkpoint, revision_of
from scribe_live import ScribeError

BASE = "openai/whisper-base"


@pytest.mark.parametrize(
    ("status", "code", "remedy"),
    [
        (404, "RepoNotFound", "Check the name"),
        (403, "GatedRepo", "Accept its terms"),
        (403, "", "proxy"),
        (429, "", "too many requests"),
        (503, "", "has a fault"),
    ],
)
def test_each_refusal_of_the_pinned_revision_has_its_own_remedy(hub, status, code, remedy):
    hub.status, hub.code = status, code
    with pytest.raises(UnavailableError, match=remedy):
        fetch_checkpoint(BASE)
    assert REVISIONS[BASE] in hub.paths[0]


def test_a_full_disk_is_not_blamed_on_the_network(hub, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "full")

    monkeypatch.setattr(huggingface_hub, "model_info", full)
    with pytest.raises(ScribeError, match="disk is full") as raised:
        fetch_checkpoint(BASE)
    assert not isinstance(raised.value, UnavailableError)


def test_offline_mode_uses_a_cached_checkpoint_only_if_it_is_whole(hub, tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    (folder := tmp_path / "models--openai--whisper-base" / "snapshots" / REVISIONS[BASE]).mkdir(parents=True)
    for name in ("config.json", "model-00001-of-00002.safetensors"):
        (folder / name).touch()
    with pytest.raises(UnavailableError, match="HF_HUB_OFFLINE"):
        fetch_checkpoint(BASE)
    (folder / "model-00002-of-00002.safetensors").touch()
    assert revision_of(fetch_checkpoint(BASE)) == REVISIONS[BASE]
    assert not hub.paths


def test_only_one_set_of_weights_is_wanted():
    variants = ["model.fp32-00001-of-00001.safetensors", "pytorch_model.fp32.bin", "pytorch_model.bin"]
    assert weight_files([*variants, "model.safetensors"]) == ["model.safetensors"]
    assert weight_files(variants) == ["pytorch_model.bin"]


def test_an_english_only_size_is_a_model():
    assert canonical("Small.en") == canonical("openai/whisper-small.en") == "openai/whisper-small.en"
