"""The model in training: load it, feed it, and write it out as a checkpoint."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from faster_whisper.feature_extractor import FeatureExtractor
from numpy.random import Generator
from safetensors.torch import save_file
from threadpoolctl import ThreadpoolController

from models.store.checkpoint import read_json
from models.store.convert import later_heads
from models.store.tokenizer import read_tokenizer
from models.training import augment
from models.training.batches import Window
from models.training.ctc import Cuts, find_cuts, letter_times
from models.training.forward import IGNORED, Batch, Network, misspelling
from models.training.letter_vocabulary import letter_vocabulary
from models.training.recipe import Recipe, Stage
from scribe_live import ScribeError

_FRAME = 160
_ENGLISH_ONLY_SIZE = 51864  # Such a model takes no language or task.
_LORA_LAYERS = ["q_proj", "k_proj", "v_proj", "out_proj", "fc1", "fc2"]
_PRIMING_STEPS = 500
_BLANK_ODDS = 4.5  # As a logarithm. Most positions start no letter.
_NEW_LAYER_HASTE = 5.0  # Layers that start from nothing learn this much faster.


def _load(base: Path) -> Any:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        return transformers.WhisperForConditionalGeneration.from_pretrained(base, dtype=torch.float32)
    except Exception as error:  # Each reader has its own errors for a damaged file.
        raise ScribeError(
            f"{base} cannot be loaded ({error}). Check that the checkpoint is whole."
        ) from error


class TrainableWhisper:
    def __init__(self, base: Path, recipe: Recipe, language: str, texts: Sequence[str]) -> None:
        torch.manual_seed(recipe.seed)
        whisper = _load(base)
        config = whisper.config
        if config.vocab_size == _ENGLISH_ONLY_SIZE and language != "en":
            raise ScribeError(f"{base} knows only English. Start from a multilingual --model, such as small.")
        self._recipe = recipe
        self._letters = {letter: at for at, letter in enumerate(sorted(set("".join(texts))), start=1)}
        self._tokenizer = read_tokenizer(base)
        self._generation = read_json(base, "generation_config.json")
        heads = self._generation.get("alignment_heads")
        heads = heads or later_heads(config.decoder_layers, config.decoder_attention_heads)
        if recipe.vocabulary == "letters":
            self._use_letters(whisper)
            self._generation = {"alignment_heads": heads}
        self._tokenizer.encode_special_tokens = True
        self._features = FeatureExtractor(feature_size=config.num_mel_bins)
        self._threads = ThreadpoolController()
        ids = self._tokenizer.get_vocab()
        task = [language, "transcribe"] if config.vocab_size != _ENGLISH_ONLY_SIZE else []
        self._prompt = [ids[f"<|{name}|>"] for name in ("startoftranscript", *task, "notimestamps")]
        self._end, self._no_speech = ids["<|endoftext|>"], ids.get("<|nospeech|>") or ids["<|nocaptions|>"]
        self._lora = self._choose_weights(whisper)
        self.network = Network(whisper, recipe, len(self._letters), heads)

    def _use_letters(self, whisper: Any) -> None:
        config = whisper.config
        self._tokenizer, sources = letter_vocabulary(self._tokenizer, config.vocab_size, self._letters)
        old = whisper.get_input_embeddings().weight.detach().clone()
        whisper.resize_token_embeddings(len(sources))
        with torch.no_grad():
            whisper.get_input_embeddings().weight.copy_(torch.stack([old[ids].mean(0) for ids in sources]))
        whisper.proj_out.weight = whisper.get_input_embeddings().weight
        end = self._tokenizer.get_vocab()["<|endoftext|>"]
        config.bos_token_id = config.eos_token_id = config.pad_token_id = end
        config.decoder_start_token_id = end + 1
        config.suppress_tokens = config.begin_suppress_tokens = config.forced_decoder_ids = None

    def _choose_weights(self, whisper: Any) -> Any:
        lora = None
        if self._recipe.method == "lora":
            import peft

            rank = self._recipe.lora_rank
            wanted = peft.LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=_LORA_LAYERS)
            lora = peft.get_peft_model(whisper, wanted)
            whisper.get_input_embeddings().requires_grad_(self._recipe.vocabulary == "letters")
        encoder = whisper.model.encoder
        for fixed in (encoder.conv1, encoder.conv2, encoder.embed_positions):
            fixed.requires_grad_(False)
        return lora

    def weights(self) -> dict[str, Any]:
        """Those that training changes."""
        return {name: each for name, each in self.network.named_parameters() if each.requires_grad}

    def weight_groups(self) -> list[dict[str, Any]]:
        """For the optimiser. `haste` multiplies the learning rate."""
        hastes = {"speller": _NEW_LAYER_HASTE, ".encoder.": self._recipe.encoder_rate}
        if self._recipe.vocabulary == "letters":
            hastes["embed_tokens"] = _NEW_LAYER_HASTE
        groups: dict[float, list[Any]] = {}
        for name, each in self.weights().items():
            groups.setdefault(next((hastes[part] for part in hastes if part in name), 1), []).append(each)
        return [{"params": weights, "haste": haste} for haste, weights in groups.items()]

    def prime_speller(self, windows: Sequence[Window], random: Generator) -> None:
        """Fit the CTC head alone. Left random, its gradients wipe out what the encoder knows."""
        speller = self.network.speller
        assert speller is not None
        with torch.no_grad():
            batches = (self.batch([window]) for window in windows)
            examples = [(self.network.encode(batch.features), batch.letters) for batch in batches]
            speller.weight.zero_()
            speller.bias.zero_()
            speller.bias[0] = _BLANK_ODDS
        optimiser = torch.optim.Adam(speller.parameters(), 3e-3)
        for _ in range(min(2 * len(examples), _PRIMING_STEPS)):
            for at in random.integers(len(examples), size=6):
                heard, letters = examples[at]
                misspelling(self.network.spell(heard), letters).sum().backward()
            optimiser.step()
            optimiser.zero_grad()

    def fits(self, text: str) -> bool:
        room: int = self.network.whisper.config.max_target_positions - len(self._prompt)
        return self.token_count(text) <= room

    def token_count(self, text: str) -> int:
        return len(self._tokenizer.encode(text, add_special_tokens=False))

    def batch(self, windows: Sequence[Window], harder: tuple[Stage, Generator] | None = None) -> Batch:
        # NumPy's threads would spin against PyTorch's, and their number changes the last bits.
        with self._threads.limit(limits=1, user_api="blas"):
            features = [self._features(each.audio)[:, : len(each.audio) // _FRAME] for each in windows]
        texts = [self._tokenizer.encode(each.text, add_special_tokens=False) for each in windows]
        start = len(self._prompt)
        inputs = np.full((len(texts), start + max(map(len, texts))), self._end)
        labels = np.full_like(inputs, IGNORED)
        for row, text in enumerate(texts):
            inputs[row, : start + len(text)] = self._prompt + text.ids
            labels[row, 0] = self._prompt[1] if text.ids else self._no_speech
            labels[row, start - 1 : start + len(text)] = [*text.ids, self._end]
        if harder:
            stage, random = harder
            features = [augment.mask(f, random) if random.random() < stage.masks else f for f in features]
            written = inputs < self._end
            typos = written & (random.random(inputs.shape) < stage.typos)
            inputs[typos] = random.choice(inputs[written], typos.sum())
        device = self.network.whisper.device
        return Batch(
            torch.from_numpy(np.stack(features)).to(device),
            torch.from_numpy(inputs).to(device),
            torch.from_numpy(labels).to(device),
            [[self._letters[letter] for letter in each.text] for each in windows],
            [text.offsets for text in texts],
            start - 1,
        )

    def cuts(self, window: Window) -> Cuts:
        batch = self.batch([window])
        with torch.no_grad():
            scores = self.network.spell(self.network.encode(batch.features))[0].cpu().numpy()
        return find_cuts(window.text, letter_times(scores, np.array(batch.letters[0])), len(window.audio))

    def save(self, folder: Path) -> None:
        """As Transformers lays a checkpoint out. LoRA's changes are merged in, so this comes last."""
        whisper = self._lora.merge_and_unload() if self._lora else self.network.whisper
        tensors = {name: each.detach().cpu().contiguous() for name, each in whisper.named_parameters()}
        save_file(tensors, folder / "model.safetensors", metadata={"format": "pt"})
        (folder / "config.json").write_text(whisper.config.to_json_string())
        (folder / "generation_config.json").write_text(json.dumps(self._generation))
        self._tokenizer.save(str(folder / "tokenizer.json"))
