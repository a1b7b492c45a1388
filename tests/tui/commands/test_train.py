"""The whole chain on a few clips and steps. They are the bundled recording's, whose voice is synthetic."""

import json
import subprocess
import sys

import numpy as np
import pytest
from faster_whisper.feature_extractor import FeatureExtractor
from typer.testing import CliRunner

from dictation.settings import load_settings
from models.hardware import Share, runtime
from models.recogniser import Request
from models.store import cache as store
from models.store.profile import read_profile
from models.training.data.corpus import audio_of, read_manifest
from models.training.job import usual_recipe
from models.training.recipe import recipe_text
from models.whisper.recogniser import Whisper
from scribe_live import ScribeError
from tests.models.training.material import (
    demo_corpus,
    malayalam_data,
    needs_the_extra,
    toy_whisper,
)
from tests.support import COMMAND
from tui.cli import app


def scribe_live(*arguments):
    result = CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def small_recipe(path, name, batch):
    text = recipe_text(name).replace(f"batch_seconds = {batch}", "batch_seconds = 4")
    path.write_text(text.replace("held_out = ", "held_out = 0.2 #").replace("join = ", "join = 0.1 #"))
    return path


@pytest.fixture(scope="module")
def chain(tmp_path_factory):
    """Curate, then train whisper-tiny by the default recipe. Gives the folder and the command."""
    needs_the_extra()
    folder = tmp_path_factory.mktemp("chain")
    recipe = small_recipe(folder / "recipe.toml", "default", 120)
    command = ["train", folder / "data", "--out", folder / "new", "--model", "tiny", "--recipe", recipe]
    command += ["--steps", 12]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SCRIBE_LIVE_HOME", str(folder / "home"))
        scribe_live("curate", demo_corpus(folder), "--out", folder / "data", "--test-rows", 1)
        scribe_live(*command)
        assert load_settings().models == {}
    return folder, command


def test_the_loss_falls_and_the_card_says_so(chain):
    folder, _ = chain
    report = json.loads((folder / "new" / "scores.json").read_bytes())
    curve = report["training"]["curve"]
    losses = [point["loss"] for point in curve]
    assert np.mean(losses[-4:]) < 0.8 * np.mean(losses[:4])
    assert curve[-1]["held_out_loss"] < curve[0]["held_out_loss"]
    new = report["trials"][0]["results"]["new"]["score"]
    card = (folder / "new" / "README.md").read_text("utf-8")
    for fact in (f"{new['cer']:.1%}", f"{losses[-1]:.2f}", "batch_seconds = 4", "| Clips trained on | 5 |"):
        assert fact in card
    assert not (folder / "new" / "state.pt").exists()


def test_our_converter_decodes_like_ctranslate2_s_own(chain):
    folder, _ = chain
    converter = runtime().converters.TransformersConverter(str(folder / "new" / "checkpoint"))
    converter.convert(str(folder / "theirs"), quantization="int8")
    ours, theirs = (
        runtime().models.Whisper(str(folder / name), intra_threads=1) for name in ("new", "theirs")
    )
    prompt = [["<|startoftranscript|>", "<|en|>", "<|transcribe|>", "<|notimestamps|>"]]
    for audio in audio_of(read_manifest(folder / "data" / "train.jsonl")[-2:]):
        features = runtime().StorageView.from_array(np.ascontiguousarray(FeatureExtractor()(audio)[None]))
        one, other = (
            model.generate(features, prompt, beam_size=1, max_length=40, return_scores=True)[0]
            for model in (ours, theirs)
        )
        assert len(one.sequences[0]) > 5
        assert one.sequences == other.sequences
        assert one.scores == pytest.approx(other.scores, abs=1e-4)


def test_the_new_model_is_used_at_once(chain, tmp_path, monkeypatch):
    folder, _ = chain
    monkeypatch.setattr(store, "cache_folder", lambda: tmp_path)
    text = scribe_live("transcribe", folder / "1.wav", "--model", folder / "new")
    assert "the accused" in text
    assert (store.find(str(folder / "new")).folder / "habits_config.json").exists()


@pytest.mark.parametrize("objection", [None, "it is worse"])
def test_it_becomes_the_default_only_if_it_is_better(chain, home, monkeypatch, objection):
    folder, command = chain
    home.mkdir()
    (home / "settings.toml").write_text('[models]\nen = "tiny"')
    monkeypatch.setattr("models.training.model_card.objection", lambda trial: objection)
    trained = (folder / "new" / "model.bin").stat().st_mtime_ns
    report = json.loads(scribe_live(*command, "--make-default", "--json"))
    assert report["made_default"] == (not objection)
    assert load_settings().models == {"en": "tiny" if objection else str(folder / "new")}
    assert (folder / "new" / "model.bin").stat().st_mtime_ns == trained


def test_a_court_goes_on_from_a_bundled_model(chain, tmp_path):
    folder, _ = chain
    recipe = small_recipe(tmp_path / "recipe.toml", "further", 24)
    assert usual_recipe("court-draft") == "further"
    command = [
        "train",
        folder / "data",
        "--out",
        tmp_path / "new",
        "--model",
        "court-draft",
        "--recipe",
        recipe,
    ]
    results = json.loads(scribe_live(*command, "--steps", 2, "--json"))["trials"][0]["results"]
    assert results["new"]["score"]["wer_s"] <= results["old"]["score"]["wer_s"] + 0.1 < 0.4
    assert read_profile(tmp_path / "new").streams


def test_another_run_or_other_files_are_never_written_over(chain):
    folder, command = chain
    with pytest.raises(ScribeError, match="another number of steps"):
        scribe_live(*command[:-1], 13)
    with pytest.raises(ScribeError, match="already holds other files"):
        scribe_live("train", folder / "data", "--out", folder / "data", "--model", "tiny")
    assert not (folder / "data" / "run.lock").exists()


def test_a_killed_run_resumes_to_the_same_weights(tmp_path, monkeypatch, caplog):
    needs_the_extra()
    monkeypatch.setattr(store, "cache_folder", lambda: tmp_path / "cache")
    recipe = small_recipe(tmp_path / "recipe.toml", "new-script", 16)
    command = ["train", malayalam_data(tmp_path / "data"), "--model", toy_whisper(tmp_path / "toy")]
    command += ["--recipe", recipe, "--steps", 24, "--out"]
    with subprocess.Popen(
        [COMMAND, *map(str, command), tmp_path / "killed"], stderr=subprocess.PIPE
    ) as first:
        line = next(line for line in first.stderr if b"pace and style" in line)
        first.kill()
    assert b"left" in line
    caplog.set_level("INFO", "models")
    for name in ("killed", "unbroken"):
        scribe_live(*command, tmp_path / name)
    assert caplog.text.count("Resuming after step") == 1
    killed, unbroken = (tmp_path / name / "checkpoint/model.safetensors" for name in ("killed", "unbroken"))
    assert killed.read_bytes() == unbroken.read_bytes()

    with pytest.raises(ScribeError, match="knows only the language ml"):
        model = Whisper(store.prepare(str(tmp_path / "killed")), Share())
        model.transcribe(Request(audio=np.zeros(24_000, np.float32), language="en"))


def test_without_the_extra_there_is_one_clear_message(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "accelerate", None)
    code, _, notices = command("train data --out new")
    assert (code, notices.count("\n")) == (1, 1)
    assert "pip install -e '.[train]'" in notices
    assert command("train --show-recipe")[1] == recipe_text("default")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("not json", "train.jsonl, line 7"),
        ('{"audio_filepath": "gone.wav", "text": "x"}', "there is no"),
        ('{"audio_filepath": "test.jsonl", "text": "x", "language": "hi"}', "hi, ml. Choose with --language"),
    ],
)
def test_faulty_data_is_refused_before_anything_is_made(tmp_path, line, cause):
    needs_the_extra()
    with (malayalam_data(tmp_path) / "train.jsonl").open("a") as file:
        file.write(line)
    with pytest.raises(ScribeError, match=cause):
        scribe_live("train", tmp_path, "--out", tmp_path / "new")
    assert not (tmp_path / "new").exists()
