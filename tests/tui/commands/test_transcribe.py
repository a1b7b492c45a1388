import json
import signal
import subprocess
from functools import partial

import av
import numpy as np
import pytest

from benchmarks.conditions import saved
from models.audio import read_audio
from tests.dictation.speaking import between, demo_audio
from tests.support import COMMAND, RECORDING, SCRIPT, failure, run


def test_live_events_add_up_to_the_document(tmp_path):
    """With default settings, from a folder whose files share names with our packages."""
    (tmp_path / "models").mkdir()
    (tmp_path / "server.py").write_text("raise SystemExit('the wrong server')")
    audio = saved(tmp_path / "take:1.wav", [between(demo_audio(), 0, 9)])
    result = run("transcribe", audio.name, "--realtime", "--json", "--script", SCRIPT, cwd=tmp_path)
    events = [json.loads(line) for line in result.stdout.splitlines()]
    assert (events[0]["type"], events[0]["model"]) == ("ready", "court")
    assert {"partial", "final", "score"} <= {event["type"] for event in events}
    document = ""
    for event in events:
        if event["type"] == "final":
            document += event["text"]
        elif event["type"] == "edit":
            document = document[: event["start"]] + event["text"] + document[event["end"] :]
    assert events[-1] == {"type": "done", "text": document}
    assert document.endswith("many years.")
    last_score = next(event for event in reversed(events) if event["type"] == "score")
    assert last_score["unread"] > 40


def test_ctrl_c_ends_it_with_no_traceback():
    command = [COMMAND, "transcribe", RECORDING, "--realtime", "--json", "--model", "base"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    # A shell makes its background jobs ignore Ctrl-C, and the command would inherit that.
    with subprocess.Popen(
        command, **pipes, preexec_fn=partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    ) as process:
        next(line for line in process.stdout if '"final"' in line)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=30)[1]
    assert process.returncode == 130


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "cannot be read"), (b"", "empty, damaged"), (b"RIFF not really" * 99, "empty, damaged")],
)
def test_a_bad_file_is_refused(content, cause, tmp_path):
    path = tmp_path / "hearing.wav"
    if content is not None:
        path.write_bytes(content)
    assert cause in failure(run("transcribe", path))


def test_a_file_that_is_cut_short_gives_its_words_and_then_the_fault(tmp_path):
    path = saved(tmp_path / "cut.flac", [between(demo_audio(), 0, 20)], "flac")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    result = run("transcribe", path, "--model", "base")
    assert "cut short" in failure(result)
    assert "many years" in result.stdout


def test_the_sound_of_a_video_is_read_and_a_silent_film_is_refused(tmp_path):
    def film(path, sound):
        with av.open(str(path), "w") as container:
            picture = container.add_stream("mpeg4", rate=1, width=64, height=64)
            if sound is not None:
                track = container.add_stream("aac", rate=16_000, layout="mono")
                frame = av.AudioFrame.from_ndarray(sound[None], format="fltp", layout="mono")
                frame.sample_rate, frame.pts = 16_000, 0
                container.mux([*track.encode(frame), *track.encode(None)])
            container.mux([*picture.encode(av.VideoFrame(64, 64, "yuv420p")), *picture.encode(None)])
        return path

    sound = between(demo_audio(), 0, 5)
    assert np.linalg.norm(read_audio(film(tmp_path / "a.mp4", sound))) == pytest.approx(
        np.linalg.norm(sound), 0.1
    )
    assert "no sound track" in failure(run("transcribe", film(tmp_path / "b.mp4", None)))
