"""Each check by itself."""

import shutil
import subprocess
import threading
import time
from types import SimpleNamespace

import numpy as np
import pytest

from benchmarks.conditions import saved
from dictation.formatting import write
from dictation.formatting.conventions import conventions_for
from models.store.cache import Prepared
from scribe_live import CostModel, read_script, score
from server.libreoffice.fonts import installed_fonts
from tests.dictation.speaking import between, demo_audio, silence
from tui.doctor import computer, findings, sound
from tui.doctor.findings import Finding, side_by_side
from tui.doctor.model import Models
from tui.doctor.reading import Script, check_accuracy, check_lag, passage_for

SPEECH = between(demo_audio(), 0, 7)
NOISE = np.random.default_rng(0).standard_normal(len(SPEECH), np.float32) * SPEECH.std()
SOUNDS = {
    "clear": (SPEECH + NOISE / 100, "ok", None),
    "clear, with an offset": (SPEECH * 0.8 + 0.2, "ok", None),
    "a quiet room": (NOISE / 100, "ok", None),
    "muted": (silence(2), "failed", "dead"),
    "muted, with an offset": (silence(2) + 0.1, "failed", "dead"),
    "faint": (SPEECH / 60, "warning", "faint"),
    "clipped": ((SPEECH * 10).clip(-1, 1), "warning", "clipping"),
    "speech in noise": (SPEECH + NOISE / 2, "warning", "noisy"),
    "a noisy room": (NOISE / 2, "warning", "noisy"),
}


@pytest.mark.parametrize("name", SOUNDS)
def test_a_level_is_judged(name):
    audio, status, fault = SOUNDS[name]
    level = sound.check_level(audio, 16_000, "The microphone")
    assert (level.status, level.values["fault"], bool(level.remedy)) == (status, fault, bool(fault))


@pytest.mark.parametrize("name", ["faint", "clipped"])
def test_a_level_is_judged_through_the_sound_server(room, tmp_path, name):
    audio, _, fault = SOUNDS[name]
    path = saved(tmp_path / "sound.wav", [np.tile(between(audio, 1, 3), 60)])
    with subprocess.Popen(["paplay", "--device=room", path]) as player:
        try:
            while not subprocess.check_output(["pactl", "list", "short", "sink-inputs"]):
                time.sleep(0.05)
            microphone, level = sound.check_microphone("pulse")
        finally:
            player.kill()
    assert (microphone.status, microphone.values["device"], level.values["fault"]) == ("ok", "pulse", fault)


def test_a_wrong_device_lists_the_others_and_a_lost_one_is_told(room):
    (wrong,) = sound.check_microphone("lapel")
    assert wrong.status == "failed" and "'lapel'" in wrong.message and "is 'pulse'" in wrong.remedy
    room.unplug()
    (lost,) = sound.check_microphone("pulse")
    assert lost.status == "failed" and "Plug it in" in lost.remedy


def test_a_check_that_breaks_or_hangs_does_not_stop_the_others(monkeypatch):
    monkeypatch.setattr(findings, "_MOST_SECONDS", 1)
    end = threading.Event()
    found = side_by_side({"a": lambda: 1 / 0, "b": end.wait, "c": lambda: [Finding("c", "ok", "Fine.")]})
    end.set()
    assert [(each.name, each.status) for each in found] == [("a", "failed"), ("b", "failed"), ("c", "ok")]
    assert "ZeroDivisionError" in found[0].message and "no answer" in found[1].message


@pytest.mark.parametrize(("free", "status"), [(1e7, "failed"), (3e8, "warning"), (3e10, "ok")])
def test_the_disk_is_measured_in_hours(monkeypatch, free, status):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=free))
    disk = computer.check_disk()
    assert (disk.status, disk.values["hours"]) == (status, round(free / 30e6, 1))


def test_folders_that_cannot_be_written_in_are_named(monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("SCRIBE_LIVE_HOME", str(tmp_path / "file" / "home"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    disk, cache = computer.check_disk(), computer.check_cache()
    assert disk.status == "failed" and "SCRIBE_LIVE_HOME" in disk.remedy
    assert cache.status == "warning" and str(tmp_path / "file") in cache.message


@pytest.mark.skipif(not shutil.which("fc-list"), reason="fontconfig is not installed")
def test_a_font_is_looked_for_by_language(monkeypatch, tmp_path, request):
    if not (
        found := subprocess.check_output(["fc-list", "-f", "%{file}\n", "Noto Serif Kannada"], text=True)
    ):
        pytest.skip("the Noto fonts are not installed")
    shutil.copy(found.splitlines()[0], tmp_path)
    (config := tmp_path / "fonts.conf").write_text(
        f"<fontconfig><dir>{tmp_path}</dir><cachedir>{tmp_path}/cache</cachedir></fontconfig>"
    )
    monkeypatch.setenv("FONTCONFIG_FILE", str(config))
    installed_fonts.cache_clear()
    request.addfinalizer(installed_fonts.cache_clear)
    assert computer.check_fonts("kn").status == "ok"
    missing = computer.check_fonts("ml")
    assert (
        missing.status == "failed" and "Malayalam" in missing.message and "fonts-noto-core" in missing.remedy
    )


def test_what_is_lost_without_libreoffice_is_told(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    office = computer.check_libreoffice()
    assert office.status == "warning" and "PDF" in office.message and "apt install" in office.remedy


@pytest.mark.parametrize(
    ("language", "model", "factor", "on_trial", "status", "remedy"),
    [
        ("en", "court", 0.5, False, "ok", ""),
        ("en", "court", 1.2, False, "failed", "--model base"),
        ("en", "base", 1.2, False, "failed", "--model tiny"),
        ("en", "tiny", 1.2, False, "failed", "faster computer"),
        ("hi", "large-v3-turbo", 1.2, False, "failed", "--model adalat-ai/whisper-small-hi-high-lr"),
        ("ml", "adalat-ai/whisper-small-ml-rmft", 1.2, False, "failed", "--model koyal"),
        ("kn", "ARTPARK-IISc/whisper-small-vaani-kannada", 2, True, "warning", "--model koyal"),
        ("kn", "adalat-ai/koyal-kn-120m-1.0-onnx", 2, False, "failed", "faster computer"),
    ],
)
def test_a_slow_model_names_a_quicker_one(
    monkeypatch, tmp_path, language, model, factor, on_trial, status, remedy
):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    models = Models(language, model)
    models.found = [Prepared(model, tmp_path)]
    speed = models.check_speed(
        SimpleNamespace(real_time_factor=factor, decodes_once=True, is_on_trial=on_trial)
    )
    assert speed.status == status and remedy in (speed.remedy or "")


@pytest.mark.parametrize(
    ("lags", "behind", "status"), [([1, 9, 2], 0, "ok"), ([1, 6], 0, "warning"), ([2], 1, "warning")]
)
def test_the_lag_is_judged_by_the_last_word_and_by_falling_behind(lags, behind, status):
    lag = check_lag(SimpleNamespace(lags=lags, fell_behind=behind), "Try base.", is_on_trial=False)
    assert lag.status == status


def passage(language):
    return Script(path := passage_for(language), read_script(path), "legal", CostModel())


@pytest.mark.parametrize(
    ("language", "sum_", "section", "negation"),
    [
        ("en", ("Rs. 15,000/-", "fifteen thousand rupees"), "four twenty", ("did not", "did")),
        ("hi", ("15,000", "पंद्रह हजार"), "चार सौ बीस", ("नहीं ", "")),
        ("ml", ("15,000", "പതിനയ്യായിരം"), "നാനൂറ്റി ഇരുപത്", ("നൽകിയില്ല", "നൽകി")),
        ("kn", ("15,000", "ಹದಿನೈದು ಸಾವಿರ"), "ನಾನೂರ ಇಪ್ಪತ್ತು", ("ಕೊಡಲಿಲ್ಲ", "ಕೊಟ್ಟನು")),
    ],
)
def test_a_passage_can_be_spoken_perfectly_and_shows_each_critical_error(language, sum_, section, negation):
    text = passage(language).text
    spoken = " ".join(text.replace(*sum_).replace("420", section).split())
    assert score(text, write(spoken, conventions_for(language, "")), language).wer_s == 0
    wrong = text.replace("15,", "50,").replace("420", "421").replace(*negation)
    accuracy, _ = check_accuracy(wrong, passage(language), language)
    assert {each.kind for each in accuracy.values["score"].critical} == {"number", "negation", "reference"}


@pytest.mark.parametrize(
    "heard",
    [
        "The teacher at the village school has known them for many years, and gave a gold chain to her son.",
        "Good morning.",
        "The witness was",
    ],
)
def test_other_words_or_a_fragment_get_no_score(heard):
    accuracy, _ = check_accuracy(heard, passage("en"), "en")
    assert accuracy.status == "warning" and "score" not in accuracy.values and "--script" in accuracy.remedy


@pytest.mark.parametrize(
    ("lines", "ran_out_of_time", "status"),
    [
        ([0, 1, 2, 3], False, "ok"),
        ([0], False, "warning"),
        ([0, 1, 2], False, "warning"),
        ([0, 1, 3], False, "warning"),
        ([0, 1], True, "ok"),
        ([0, 3], True, "warning"),
    ],
)
def test_lines_that_were_not_heard_are_a_warning(lines, ran_out_of_time, status):
    heard = " ".join(passage("en").text.splitlines()[line] for line in lines)
    accuracy, _ = check_accuracy(heard, passage("en"), "en", ran_out_of_time=ran_out_of_time)
    assert accuracy.status == status


@pytest.mark.parametrize(
    ("language", "model", "status"),
    [
        ("hi", "tiny", "warning"),
        ("hi", "medium", "warning"),
        ("hi", "large-v3", "ok"),
        ("hi", "large-v3-turbo", "ok"),
        ("ml", "large-v3-turbo", "warning"),
        ("en", "tiny", "ok"),
    ],
)
def test_a_stock_model_that_cannot_write_the_language_is_a_warning(language, model, status):
    models = Models(language, model)
    models.found = [SimpleNamespace(name=model, megabytes=40, folder="")]
    assert models._check_choice(model).status == status


def test_a_reading_that_stops_early_says_so():
    accuracy, _ = check_accuracy(" ".join(passage("en").text.splitlines()[:2]), passage("en"), "en")
    assert accuracy.values["score"].wer_s == 0 and "were not heard" in accuracy.message
