import os

import pytest

from scribe_live.files.atomic import replacing, write_whole
from scribe_live.files.cache import Cache


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    write_whole(path := tmp_path / "record", b"old")
    with pytest.raises(OSError, match="full"), replacing(path) as file:
        file.write(b"half")
        raise OSError("full")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]


def test_the_content_is_synced_before_the_rename_and_the_folder_after(tmp_path, monkeypatch):
    path, synced = tmp_path / "record", []
    monkeypatch.setattr(os, "fsync", lambda file: synced.append((os.fstat(file).st_ino, path.exists())))
    write_whole(path, b"new")
    assert synced == [(path.stat().st_ino, False), (tmp_path.stat().st_ino, True)]


def test_the_cache_tells_an_empty_text_from_none_and_drops_old_entries(tmp_path):
    cache = Cache(folder := tmp_path / "home" / "cache")
    cache.put("silent", "")
    cache.put("old", "text")
    os.utime(folder / "old", (0, 0))
    cache = Cache(folder, keep_days=30)
    assert (cache.get("silent"), cache.get("old")) == ("", None)
    assert not folder.parent.stat().st_mode & 0o077
    cache.discard()
    assert not list(folder.iterdir())
