import logging

import pytest

from models import hardware
from models import lineup as selection
from models.audio import read_audio
from models.recogniser import to_samples
from models.store import cache as store
from models.store.hub import UnavailableError
from tests.support import RECORDING


def test_hindi_falls_back_to_turbo_and_says_so(monkeypatch, caplog):
    def prepare(name):
        if name.startswith("adalat-ai/"):
            raise UnavailableError("refused")
        return store.Prepared(name, None)

    monkeypatch.setattr(selection, "prepare", prepare)
    monkeypatch.setattr(selection, "find", lambda name: None)
    assert selection.choose_model("hi").name == "large-v3-turbo"
    assert "scribe-live models adalat-ai/whisper-small-hi-high-lr" in caplog.text


@pytest.mark.parametrize(("patience", "draft"), [(60, "base"), (0, "tiny")])
def test_a_slow_machine_weakens_the_drafts_and_never_the_final_model(patience, draft, monkeypatch, caplog):
    caplog.set_level(logging.INFO)
    monkeypatch.setattr(selection, "_SLOWEST_DRAFT", patience)
    sample = read_audio(RECORDING)[: to_samples(2)]
    lineup = selection.for_dictation(selection.choose_model("en", "small"), "en", sample)
    assert (lineup.final.name, lineup.draft.name) == ("small", draft)
    assert f"Final text: small. Drafts: {draft}." in caplog.text


def test_a_gpu_that_does_not_work_means_the_cpu_and_a_notice(monkeypatch, caplog):
    if hardware.runtime().get_cuda_device_count():
        pytest.skip("this machine has a GPU")
    monkeypatch.setattr(hardware.runtime(), "get_cuda_device_count", lambda: 1)
    assert hardware.load_whisper(store.prepare("tiny").folder, hardware.Share()).device == "cpu"
    assert "The GPU cannot be used" in caplog.text
