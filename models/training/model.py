"""The model in training: load it, feed it, and write it out as a checkpoint."""

import copy
import json
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np
import regex
import torch
import transformers
from faster_whisper.feature_extractor import FeatureExtractor
from numpy.random import Generator
from safetensors.torch import save_file
from threadpoolctl import ThreadpoolController
from torch.utils.data import DataLoader

from models.hardware import usable_cores
from models.recogniser import Audio, to_samples
from models.store.adapters import FILE as ADAPTER_FILE
from models.store.adapters import merge_adapter
from models.store.checkpoint import read_json
from models.store.convert import later_heads
from models.store.profile import read_profile
from models.store.tokenizer import read_tokenizer
from models.training.ctc import POSITION, Cuts, find_cuts, letter_times
from models.training.data import augment
from models.training.data.corpus import Clip, Window
from models.training.forward import AS_TAUGHT, IGNORED, Batch, Network, ctc_loss, encode
from models.training.letter_vocabulary import letter_vocabulary
from models.training.recipe import Recipe, Stage
from models.training.word_times import token_starts
from scribe_live import ScribeError

T = TypeVar("T")

_FRAME = 160
_PADDED_FRAMES = 2000  # Stock Whisper needs padding. These 20 s cost two thirds of its usual 30.
_TRAILING_SILENCE = to_samples(0.1)
_WORD = regex.compile(r"(\S+?)\p{P}*(?= |$)")
_MOST_PROMPT_TOKENS = 64
_MOST_LOADERS = 12
_ENGLISH_ONLY_SIZE = 51864  # Such a model takes no language or task.
_LORA_LAYERS = ["q_proj", "k_proj", "v_proj", "out_proj", "fc1", "fc2"]
_PRIMING_STEPS = 500
_BLANK_ODDS = 4.5  # As a logarithm. Most positions start no letter.
_NEW_LAYER_RATE = 5.0  # Layers that start from nothing learn this much faster.


def _load(base: Path, adapter: Path | None) -> Any:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        whisper = transformers.WhisperForConditionalGeneration.from_pretrained(base, dtype=torch.float32)
    except Exception as error:  # Each reader has its own errors for a damaged file.
        raise ScribeError(
            f"{base} cannot be loaded ({error}). Check that the checkpoint is whole."
        ) from error
    if adapter:
        weights = {name: each.numpy() for name, each in whisper.model.state_dict().items()}
        merge_adapter(weights, adapter)
        whisper.model.load_state_dict({name: torch.from_numpy(each) for name, each in weights.items()})
    return whisper


class TrainableWhisper:
    def __init__(
        self, base: Path, recipe: Recipe, language: str, texts: Sequence[str], adapter: Path | None = None
    ) -> None:
        torch.manual_seed(recipe.seed)
        whisper = _load(base, adapter)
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
        self._start_of_prompt = ids["<|startofprev|>"]
        self._task = [ids[f"<|{name}|>"] for name in ("startoftranscript", *task, "notimestamps")]
        self._end, self._no_speech = ids["<|endoftext|>"], ids.get("<|nospeech|>") or ids["<|nocaptions|>"]
        teacher = copy.deepcopy(whisper).requires_grad_(False) if recipe.distil else None
        self._lora = self._choose_weights(whisper)
        self.network = Network(whisper, recipe, len(self._letters), heads, teacher)
        self.network.teacher_frames = 0 if read_profile(adapter or base) else _PADDED_FRAMES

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
        """For the optimiser. `rate` multiplies the learning rate."""
        rates = {"ctc_head": _NEW_LAYER_RATE, ".encoder.": self._recipe.encoder_rate}
        if self._recipe.vocabulary == "letters":
            rates["embed_tokens"] = _NEW_LAYER_RATE
        groups: dict[float, list[Any]] = {}
        for name, each in self.weights().items():
            groups.setdefault(next((rates[part] for part in rates if part in name), 1), []).append(each)
        return [{"params": weights, "rate": rate} for rate, weights in groups.items()]

    def prime_ctc_head(self, windows: Sequence[Window], random: Generator) -> None:
        """Fit the CTC head alone. Left random, its gradients wipe out what the encoder knows."""
        ctc_head = self.network.ctc_head
        assert ctc_head is not None
        with torch.no_grad():
            batches = (self.batch([window]).to(self.device) for window in windows)
            examples = [(encode(self.network.whisper, batch.features), batch.letters) for batch in batches]
            ctc_head.weight.zero_()
            ctc_head.bias.zero_()
            ctc_head.bias[0] = _BLANK_ODDS
        optimiser = torch.optim.Adam(ctc_head.parameters(), 3e-3)
        for _ in range(min(2 * len(examples), _PRIMING_STEPS)):
            for at in random.integers(len(examples), size=6):
                heard, letters = examples[at]
                ctc_loss(self.network.spell(heard), letters).sum().backward()
            optimiser.step()
            optimiser.zero_grad()

    def fits(self, text: str) -> bool:
        room: int = self.network.whisper.config.max_target_positions - len(self._task)
        return self.token_count(text) <= room

    def token_count(self, text: str) -> int:
        return len(self._tokenizer.encode(text, add_special_tokens=False))

    def batch(self, windows: Sequence[Window], harder: tuple[Stage, Generator] | None = None) -> Batch:
        """It stays on the CPU, so that other processes can make batches while this one trains."""
        features = clean = self._features_of(each.audio for each in windows)
        if self._recipe.distil:
            clean = self._features_of(each.audio if each.clean is None else each.clean for each in windows)
        texts = [self._tokenizer.encode(each.text, add_special_tokens=False) for each in windows]
        prompts = [self._prompt(each.prompt) for each in windows]
        longest = max(len(prompt) + len(text) for prompt, text in zip(prompts, texts, strict=True))
        inputs = np.full((len(texts), longest), self._end)
        labels = np.full_like(inputs, IGNORED)
        for row, (window, prompt, text) in enumerate(zip(windows, prompts, texts, strict=True)):
            start = len(prompt)
            inputs[row, : start + len(text)] = prompt + text.ids
            language = AS_TAUGHT if window.is_foreign else self._task[1] if text.ids else self._no_speech
            labels[row, start - len(self._task)] = language
            if not window.is_foreign:
                labels[row, start - 1 : start + len(text)] = [*text.ids, self._end]
        if harder:
            stage, random = harder
            features = [augment.mask(f, random) if random.random() < stage.masks else f for f in features]
            written = inputs < self._end
            typos = written & (random.random(inputs.shape) < stage.typos)
            inputs[typos] = random.choice(inputs[written], typos.sum())
        sounds = np.array([each.sound or len(each.audio) for each in windows])[:, None] // POSITION
        return Batch(
            torch.from_numpy(np.stack(features)),
            torch.from_numpy(inputs),
            torch.from_numpy(labels),
            [[self._letters[letter] for letter in each.text] for each in windows] if self._recipe.ctc else [],
            [text.offsets for text in texts],
            [len(prompt) - 1 for prompt in prompts],
            torch.from_numpy(np.stack(clean)),
            torch.from_numpy(np.arange(len(windows[0].audio) // POSITION) < sounds),
        )

    def _prompt(self, text: str) -> list[int]:
        ids = self._tokenizer.encode(text, add_special_tokens=False).ids[-_MOST_PROMPT_TOKENS:]
        return [self._start_of_prompt, *ids, *self._task] if ids else self._task

    def _features_of(self, windows: Iterable[Audio]) -> list[augment.Features]:
        # NumPy's threads would spin against PyTorch's, and their number changes the last bits.
        with self._threads.limit(limits=1, user_api="blas"):
            return [self._features(audio)[:, : len(audio) // _FRAME] for audio in windows]

    @property
    def device(self) -> torch.device:
        return self.network.whisper.device

    def timed(self, clips: Sequence[Clip]) -> list[Clip]:
        """The clips with the ends of their words, as the base model times those that have none."""
        timed = list(clips)
        untimed = sorted((len(clip.samples), at) for at, clip in enumerate(clips) if not clip.word_ends)
        size = max(round(self._recipe.batch_seconds / 8), 1)
        groups = [[at for _, at in untimed[start : start + size]] for start in range(0, len(untimed), size)]

        def batch_of(group: list[int]) -> Batch:
            length = -(-len(clips[group[-1]].samples) // POSITION) * POSITION
            padded = (
                np.pad(clips[at].audio / np.float32(2), (0, length - len(clips[at].samples))) for at in group
            )
            return self.batch(
                [Window(audio, clips[at].text) for audio, at in zip(padded, group, strict=True)]
            )

        for group, batch in zip(groups, self.loaded(groups, batch_of), strict=True):
            with torch.autocast(self.device.type, torch.bfloat16, enabled=self.device.type == "cuda"):
                attention = self.network.run_base(batch).attention
            for row, at in enumerate(group):
                clip, first, spans = clips[at], batch.starts[row], batch.spans[row]
                looked = attention[row, :, first : first + len(spans) + 1, : len(clip.samples) // POSITION]
                starts, token_ends = token_starts(looked) * POSITION, [stop for _, stop in spans]
                # A word ends where the token after its last letter starts.
                after = [bisect_left(token_ends, word.end(1)) + 1 for word in _WORD.finditer(clip.text)]
                ends = np.minimum(
                    starts[np.minimum(after, len(spans))], len(clip.samples) - _TRAILING_SILENCE
                )
                timed[at] = msgspec.structs.replace(clip, word_ends=tuple(np.maximum(ends, 0).tolist()))
        return timed

    def loaded(self, keys: Sequence[T], batch_of: Callable[[T], Batch]) -> Iterator[Batch]:
        """A batch for each key, on the device. Beside a GPU, spare cores make them ahead."""
        workers = 0 if self.device.type == "cpu" else min(max(usable_cores() - 2, 0), _MOST_LOADERS)
        loader = DataLoader(keys, batch_size=None, collate_fn=batch_of, num_workers=workers)
        return (batch.to(self.device) for batch in loader)

    def cuts(self, window: Window) -> Cuts:
        batch = self.batch([window]).to(self.device)
        with torch.no_grad():
            scores = self.network.spell(encode(self.network.whisper, batch.features))[0].cpu().numpy()
        return find_cuts(window.text, letter_times(scores, np.array(batch.letters[0])), len(window.audio))

    def adapter(self) -> dict[str, Any]:
        """LoRA's two matrices for each layer, in half floats. The layer's change is `up` times `down`."""
        matrices = {}
        for name, layer in self.network.whisper.model.named_modules():
            if hasattr(layer, "lora_A"):
                matrices[f"{name}.down"] = layer.lora_A.default.weight
                matrices[f"{name}.up"] = layer.lora_B.default.weight * layer.scaling["default"]
        return {name: each.detach().cpu().half() for name, each in matrices.items()}

    def save(self, folder: Path) -> None:
        """As Transformers lays a checkpoint out. LoRA's changes are merged in, so this comes last."""
        for name, weight in self.weights().items():
            if ".decoder." in name and ".lora_B." in name:
                weight.data *= self._recipe.decoder_share
        if self._lora and self._recipe.vocabulary == "keep":
            save_file(self.adapter(), folder / ADAPTER_FILE)
        whisper = self._lora.merge_and_unload() if self._lora else self.network.whisper
        tensors = {name: each.detach().cpu().contiguous() for name, each in whisper.named_parameters()}
        save_file(tensors, folder / "model.safetensors", metadata={"format": "pt"})
        (folder / "config.json").write_text(whisper.config.to_json_string())
        (folder / "generation_config.json").write_text(json.dumps(self._generation))
        self._tokenizer.save(str(folder / "tokenizer.json"))
