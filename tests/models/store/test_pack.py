import json
import zipfile

import pytest

from models.store import cache
from models.store.pack import install_pack, write_pack
from scribe_live import ScribeError

NAMES = ["tiny", "owner/whisper-x.1"]


@pytest.fixture
def pack(tmp_path, monkeypatch):
    """Made on one machine. The test then runs on another, whose cache is empty."""
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path / "connected")
    for name in NAMES:
        (folder := cache._folder_for(name)).mkdir(parents=True)
        for file, content in {
            "model.bin": f"weights of {name}",
            "name.txt": name,
            "revision.txt": "0a",
        }.items():
            (folder / file).write_text(content)
    write_pack(cache.prepared_models(), path := tmp_path / "models.zip")
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path / "court")
    return path


def test_installed_models_are_found_by_name_with_their_revision(pack):
    for _ in range(2):
        install_pack(pack)
    for name in NAMES:
        assert (cache.find(name).folder / "model.bin").read_text() == f"weights of {name}"
        assert cache.find(name).revision == "0a"


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-99], lambda data: data.replace(b"weights of tiny", b"weights of tinY")]
)
def test_a_damaged_model_is_not_installed(pack, damage):
    pack.write_bytes(damage(pack.read_bytes()))
    with pytest.raises(ScribeError, match="Copy it again"):
        install_pack(pack)
    assert cache.find("tiny") is None


@pytest.mark.parametrize(
    "change", [{"folder": "../outside"}, {"files": ["../outside"]}, {"folder": "old.model"}]
)
def test_a_pack_writes_only_its_models_own_folder(pack, tmp_path, change):
    model = {"name": "tiny", "folder": cache._folder_for("tiny").name, "files": ["model.bin"]} | change
    with zipfile.ZipFile(pack, "w") as archive:
        archive.writestr("pack.json", json.dumps({"models": [model]}))
        archive.writestr(f"{model['folder']}/{model['files'][0]}", "x")
    with pytest.raises(ScribeError, match="this release"):
        install_pack(pack)
    assert not list(tmp_path.glob("court/*/*")) + list(tmp_path.rglob("outside"))
