"""Files, folders and settings that a user can get wrong."""

import errno
import re
import sys

import av
import pytest

from dictation.settings import load_settings
from models.audio import stream_audio
from scribe_live import ScribeError
from scribe_live.paths import home_folder
from tests.support import RECORDING
from tui import cli
from tui.commands.dictate import dictate
from tui.options import dictation as options


def test_a_refusal_of_the_system_is_one_message(monkeypatch, capsys):
    (home_folder() / "screens").touch()
    monkeypatch.setattr(sys, "argv", ["scribe-live", "toggle"])
    with pytest.raises(SystemExit, match=r"^1$"):
        cli.main()
    assert re.fullmatch(r"scribe-live: .*screens: File exists\. .*try again\.\n", capsys.readouterr().err)
    assert "may read and write" in cli.explain(OSError(errno.EROFS, "Read-only file system", "/media/stick"))


def test_a_home_that_cannot_be_made_names_the_variable(home):
    home.touch()
    with pytest.raises(ScribeError, match="Set SCRIBE_LIVE_HOME"):
        home_folder()


def test_the_settings_take_a_device_by_its_bare_number():
    (home_folder() / "settings.toml").write_text("device = 0")
    assert load_settings().device == 0


def test_a_mistyped_id_is_refused_before_the_models_load(monkeypatch):
    monkeypatch.setattr(options, "load_engines", lambda *_: pytest.fail("The models were loaded"))
    with pytest.raises(ScribeError, match="no dictation 'zzz'"):
        dictate(recording=RECORDING, resume="zzz")


def test_a_recording_that_is_cut_short_gives_its_start_and_says_where(tmp_path):
    path = tmp_path / "cut.flac"
    with av.open(str(RECORDING)) as whole, av.open(str(path), "w") as copy:
        track = copy.add_stream("flac", rate=16_000, layout="mono")
        for frame in [*whole.decode(audio=0), None]:
            copy.mux(track.encode(frame))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    heard = []
    with pytest.raises(ScribeError, match=r"cut short or damaged at 0:1\d"):
        heard.extend(map(len, stream_audio(path)))
    assert sum(heard) > 160_000
