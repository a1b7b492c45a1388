"""The installed commands, with no terminal and in a real one."""

import json

import numpy as np
import pytest
import regex

from dictation.audio import speaker
from scribe_live import ScribeError
from server.app import create_app
from server.runner import in_background
from tests.support import RECORDING, SPEECH, TOKEN, failure, needs_recordings, run


def test_the_demo_prints_the_text_and_the_score_with_no_terminal_and_no_portaudio(no_portaudio):
    result = run("demo")
    assert result.returncode == 0, result.stderr
    for expected in ("synthetic", "Rs. 1,25,000/-", "did not honour it", "lexical", "Correcting takes"):
        assert expected in result.stdout


def test_dictating_without_portaudio_gives_the_remedy(no_portaudio):
    assert "apt install libportaudio2" in failure(run("dictate"))


async def test_playing_without_portaudio_gives_the_remedy(no_portaudio):
    with pytest.raises(ScribeError, match="apt install libportaudio2"):
        await speaker.play(np.zeros(160_000, np.float32), 16_000)


def test_ctrl_c_ends_it_cleanly_and_keeps_the_typing_once(terminal):
    terminal.start("dictate", "--input", RECORDING, "--model", "base")
    terminal.sees("RECORDING")
    terminal.tmux("send-keys", "Xyz", "C-c")
    screen = terminal.sees("Exit")
    assert "Exit 130" in screen and "Traceback" not in screen
    assert terminal.kept_text().count("Xyz") == 1


def test_a_lost_server_is_told_and_the_text_is_kept(terminal, quick_engines):
    with in_background(create_app(quick_engines, TOKEN)) as url:
        terminal.start("dictate", "--input", RECORDING, "--paused", "--server", url)
        terminal.sees("PAUSED")
        terminal.tmux("send-keys", "Kept.")
        terminal.sees("Kept.")
    assert "kept here until it is back" in terminal.sees("NO SERVER")
    terminal.tmux("send-keys", "C-q")
    screen = terminal.sees("Exit")
    assert "Exit 1" in screen and "--resume" in screen and "Traceback" not in screen
    assert terminal.kept_text() == "Kept.\n"


@needs_recordings
def test_indic_text_stays_in_its_pane_and_under_the_cursor(terminal, server_url):
    terminal.start("dictate", "--input", RECORDING, "--paused", "--server", server_url)
    terminal.sees("PAUSED")
    texts = [
        json.loads(row)["text"]
        for folder in ("ml-read", "hi-commonvoice", "kn-read")
        for row in (SPEECH / folder / "manifest.jsonl").read_text("utf-8").splitlines()[:2]
    ]
    terminal.tmux("set-buffer", " ".join(texts) + " END")
    terminal.tmux("paste-buffer", "-p")
    rows = terminal.sees("END").splitlines()
    assert len(rows) == 24
    assert all(row.rstrip().endswith("│") and row.count("│") == 4 for row in rows[2:21])
    # tmux counts the cells by itself: what lies left of its cursor must be what was typed last.
    column = terminal.tmux("display", "-p", "#{cursor_x}").strip()
    terminal.tmux("copy-mode", ";", "send", "-X", "copy-end-of-line")
    assert int(column) > 3 and regex.match(r" +││", terminal.tmux("show-buffer"))
    terminal.tmux("send", "-X", "cancel")
    terminal.tmux("copy-mode", ";", "send", "-X", "cursor-left", ";", "send", "-X", "copy-end-of-line")
    assert terminal.tmux("show-buffer").startswith("D ")
