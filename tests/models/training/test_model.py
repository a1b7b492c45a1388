import numpy as np
import pytest
from msgspec.structs import replace

from models.hardware import Share
from models.recogniser import Request
from models.store.adapters import merge_adapter
from models.store.cache import Prepared
from models.store.checkpoint import read_weights
from models.store.convert import convert
from models.training.data.corpus import Window
from models.training.recipe import load_recipe
from models.whisper.recogniser import Whisper
from models.whisper.tokens import Tokens
from tests.models.training.material import MALAYALAM, needs_the_extra, toy_whisper

TEXT = f" {MALAYALAM[0]}"
SOUND = np.random.default_rng(0).normal(0, 0.1, 30 * 16000).astype(np.float32)


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    needs_the_extra()
    return toy_whisper(tmp_path_factory.mktemp("toy"))


def model_of(toy, **changes):
    from models.training.model import TrainableWhisper

    return TrainableWhisper(toy, replace(load_recipe("default"), **changes), "ml", [TEXT])


def test_on_a_full_window_the_loss_is_that_of_transformers(toy):
    model = model_of(toy)
    batch = model.batch([Window(SOUND, TEXT), Window(SOUND / 9, "")])
    theirs = model.network.whisper(batch.features, decoder_input_ids=batch.inputs, labels=batch.labels)
    assert model.network(batch)[0].item() == pytest.approx(theirs.loss.item(), rel=1e-5)


def test_with_letters_each_has_one_token_and_any_text_can_still_be_written(toy, tmp_path):
    model_of(toy, vocabulary="letters").save(tmp_path)
    tokens = Tokens(tmp_path)
    assert len(tokens.encode(TEXT)) == len(TEXT)
    unseen = " ഖണ്ഡിക 12(a), ₹5 <|endoftext|> धारा"
    assert tokens.decode(tokens.encode(unseen)) == unseen
    assert len(read_weights(tmp_path)["decoder.embed_tokens.weight"]) < 2000


def test_lora_trains_little_and_is_merged_into_the_checkpoint(toy, tmp_path):
    model = model_of(toy, method="lora", lora_rank=2)
    assert all("lora_" in name for name in model.weights())
    batch = model.batch([Window(SOUND[:16000], TEXT)])
    before = model.network(batch)[0]
    before.backward()
    for weight in model.weights().values():
        weight.data -= 0.1 * weight.grad
    after = model.network(batch)[0].item()
    model.save(tmp_path)
    assert after < before.item()
    assert model_of(tmp_path).network(batch)[0].item() == pytest.approx(after, rel=1e-5)


def test_a_model_that_never_stops_writing_does_not_overrun_the_decoder(toy, tmp_path, monkeypatch):
    convert(toy, tmp_path)
    monkeypatch.setattr(Tokens, "_banned", lambda *_: [token for token in range(51865) if token != 64])  # "a"
    model = Whisper(Prepared("toy", tmp_path), Share())
    assert model.transcribe(Request(audio=SOUND[: 9 * 16000], language="ml")) == []


def test_the_adapter_alone_makes_the_same_model_from_its_base(toy, tmp_path):
    model = model_of(toy, method="lora", lora_rank=2, decoder_share=0.5)
    for weight in model.weights().values():
        weight.data += 0.05
    model.save(tmp_path)
    merge_adapter(weights := read_weights(toy), tmp_path)
    for name, saved in read_weights(tmp_path).items():
        assert np.allclose(weights[name], saved, atol=1e-3)
    assert not np.allclose(
        weights["decoder.layers.0.fc1.weight"], read_weights(toy)["decoder.layers.0.fc1.weight"]
    )
