"""What importing and scoring load, each in a fresh process."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import scribe_live


def run(code, folder, **environment):
    inherited = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    command = [sys.executable, "-c", code]
    return subprocess.check_output(command, cwd=folder, env=inherited | environment, text=True)


def test_nothing_heavy_is_loaded_until_it_is_needed(tmp_path):
    code = "import sys, scribe_live; scribe_live.score('a b', 'a b'); print(*sys.modules)"
    heavy = {"numba", "numpy", "av", "ctranslate2", "faster_whisper", "sounddevice", "models", "dictation"}
    assert not heavy & set(run(code, tmp_path).split())


def test_the_kernel_is_cached_where_the_package_folder_cannot_be_written(tmp_path):
    package = tmp_path / "scribe_live"
    shutil.copytree(Path(scribe_live.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    # A file in the place of the folder stops root too, which permissions would not.
    (package / "__pycache__").touch()
    cache = {"XDG_CACHE_HOME": str(tmp_path / "cache"), "HOME": str(tmp_path), "NUMBA_DEBUG_CACHE": "1"}
    first, second = (run("import scribe_live; scribe_live.warm_up()", tmp_path, **cache) for _ in range(2))
    assert f"data saved to '{tmp_path}" in first
    assert "data loaded" in second
    assert "data saved" not in second
