"""Whisper's forward pass on a window of any length, and the losses.

Transformers' own pass insists on 30 s, so this one walks its layers.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from models.training.ctc import letter_times
from models.training.recipe import Recipe

IGNORED = -100
AS_TAUGHT = -1  # A label that only the teacher knows.
_ENCODING_WEIGHT, _TIMING_WEIGHT = 2.0, 0.1
_DYNAMIC_RANGE = 2.0  # Whisper's features for silence lie this far under the loudest.
_MOST_FRAMES = 3000
_SLACK = 2  # Positions by which attention may miss a letter.


class Batch(NamedTuple):
    features: Tensor
    inputs: Tensor
    labels: Tensor
    letters: list[list[int]]
    spans: list[list[tuple[int, int]]]
    """For each token of the text, which letters it spells."""
    starts: list[int]
    """How many labels come before each text's."""
    clean: Tensor
    """The features that the teacher hears."""
    sounds: Tensor
    """Whether each of the encoder's positions holds sound, and not padding."""

    def to(self, device: torch.device) -> "Batch":
        return Batch._make(each.to(device) if isinstance(each, Tensor) else each for each in self)


class Output(NamedTuple):
    encoded: Tensor
    decoded: Tensor
    attention: Tensor
    """Of the heads that time the words: by row, head, token and position."""


class Network(nn.Module):  # type: ignore[misc]
    def __init__(
        self, whisper: Any, recipe: Recipe, letters: int, heads: list[tuple[int, int]], teacher: Any = None
    ) -> None:
        super().__init__()
        self.whisper, self.teacher, self._recipe, self._heads = whisper, teacher, recipe, heads
        self.ctc_head = nn.Linear(whisper.config.d_model, letters + 1) if recipe.ctc else None
        self.teacher_frames = 0
        """The window that the base model needs, if it needs padding."""

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """The loss to descend, and the decoder's part of it: nats for each token."""
        taught = self.run_base(batch) if self.teacher is not None and torch.is_grad_enabled() else None
        own = run(self.whisper, batch.features, batch.inputs, self._heads)
        wanted = batch.labels != IGNORED
        labels, scores = batch.labels[wanted], self.whisper.proj_out(own.decoded[wanted]).float()
        text = functional.cross_entropy(scores, labels, ignore_index=AS_TAUGHT, reduction="sum")
        loss = text = text / (labels != AS_TAUGHT).sum().clamp(min=1)
        if taught is not None:
            loss = self._distilled(scores, labels, self.teacher.proj_out(taught.decoded[wanted]))
            loss = loss + _drift(own, taught, batch.sounds, wanted)
        if self.ctc_head is not None:
            scores = self.spell(own.encoded)
            ctc = ctc_loss(scores, batch.letters)
            loss = loss + self._recipe.ctc * ctc.sum() / wanted.sum()
            if self._recipe.guide:
                # The letters' times are only as good as the spelling.
                trust = torch.exp(-ctc.detach() / ctc.new_tensor([max(len(row), 1) for row in batch.letters]))
                loss = (
                    loss + self._recipe.guide * _straying(own.attention, scores, batch, trust) / wanted.sum()
                )
        return loss, text.detach()

    def run_base(self, batch: Batch) -> Output:
        """The model that training started from, on the clean audio and the window that it needs."""
        spare = max(self.teacher_frames - batch.clean.shape[-1], 0)
        with torch.no_grad():
            padding = batch.clean.amax((1, 2), keepdim=True) - _DYNAMIC_RANGE
            features = torch.cat([batch.clean, padding.expand(*batch.clean.shape[:2], spare)], -1)
            base = self.whisper if self.teacher is None else self.teacher
            return run(base, features[..., :_MOST_FRAMES], batch.inputs, self._heads)

    def spell(self, encoded: Tensor) -> Tensor:
        assert self.ctc_head is not None
        return self.ctc_head(encoded).float().log_softmax(-1)

    def _distilled(self, scores: Tensor, labels: Tensor, taught: Tensor) -> Tensor:
        """Where the teacher is right, its doubts are learnt too. They keep words that the corpus lacks."""
        targets = taught.float().softmax(-1)
        share = torch.where(labels == AS_TAUGHT, 1, self._recipe.distil * (targets.argmax(-1) == labels))
        targets = (targets * share[:, None]).scatter_add(1, labels.clamp(min=0)[:, None], 1 - share[:, None])
        return functional.cross_entropy(scores, targets)


def encode(whisper: Any, features: Tensor) -> Tensor:
    encoder = whisper.model.encoder
    hidden = functional.gelu(encoder.conv2(functional.gelu(encoder.conv1(features)))).transpose(1, 2)
    hidden = hidden.contiguous() + encoder.embed_positions.weight[: hidden.shape[1]]
    for layer in encoder.layers:
        normed = layer.self_attn_layer_norm(hidden)
        hidden = _feed(layer, hidden + _attend(layer.self_attn, normed, normed)[0])
    return encoder.layer_norm(hidden)


def run(whisper: Any, features: Tensor, inputs: Tensor, heads: list[tuple[int, int]]) -> Output:
    encoded, decoder = encode(whisper, features), whisper.model.decoder
    hidden = decoder.embed_tokens(inputs) + decoder.embed_positions.weight[: inputs.shape[1]]
    attention = []
    for number, layer in enumerate(decoder.layers):
        normed = layer.self_attn_layer_norm(hidden)
        hidden = hidden + _attend(layer.self_attn, normed, normed, causal=True)[0]
        mixed, queries, keys = _attend(layer.encoder_attn, layer.encoder_attn_layer_norm(hidden), encoded)
        hidden = _feed(layer, hidden + mixed)
        for head in (head for at, head in heads if at == number):
            likeness = queries[:, head] @ keys[:, head].transpose(1, 2)
            attention.append((likeness.float() * keys.shape[-1] ** -0.5).softmax(-1))
    return Output(encoded, decoder.layer_norm(hidden), torch.stack(attention, 1))


def _drift(own: Output, taught: Output, sounds: Tensor, wanted: Tensor) -> Tensor:
    """How far the encoding, and the attention that times the words, are from the teacher's."""
    positions = own.encoded.shape[1]
    apart = functional.smooth_l1_loss(own.encoded, taught.encoded[:, :positions], reduction="none").mean(-1)
    # What the teacher looks at beyond the window is to be looked for at its end.
    looks = taught.attention[..., :positions].clone()
    looks[..., -1] += taught.attention[..., positions:].sum(-1)
    astray = -(looks * torch.log(own.attention + 1e-6)).sum(-1).mean(1)
    return _ENCODING_WEIGHT * (apart * sounds).sum() / sounds.sum() + _TIMING_WEIGHT * astray[wanted].mean()


def ctc_loss(scores: Tensor, letters: list[list[int]]) -> Tensor:
    """The CTC loss of each row."""
    targets = torch.tensor([letter for row in letters for letter in row], dtype=torch.long)
    positions, lengths = [scores.shape[1]] * len(letters), [len(row) for row in letters]
    return functional.ctc_loss(
        scores.transpose(0, 1), targets.to(scores.device), positions, lengths, 0, "none", zero_infinity=True
    )


def _attend(
    block: Any, asking: Tensor, source: Tensor, causal: bool = False
) -> tuple[Tensor, Tensor, Tensor]:
    queries, keys, values = (
        each.unflatten(2, (block.num_heads, -1)).transpose(1, 2)
        for each in (block.q_proj(asking), block.k_proj(source), block.v_proj(source))
    )
    mixed = functional.scaled_dot_product_attention(queries, keys, values, is_causal=causal)
    return block.out_proj(mixed.transpose(1, 2).flatten(2)), queries, keys


def _feed(layer: Any, hidden: Tensor) -> Tensor:
    return hidden + layer.fc2(functional.gelu(layer.fc1(layer.final_layer_norm(hidden))))


def _straying(weights: Tensor, scores: Tensor, batch: Batch, trust: Tensor) -> Tensor:
    """How far the heads that time the words look from where each token is said."""
    rows, _, tokens, positions = weights.shape
    near = np.zeros((rows, 1, tokens, positions), np.float32)
    for row, spelt in enumerate(scores.detach().cpu().numpy()):
        times = letter_times(spelt, np.array(batch.letters[row], np.int64))
        for at, (start, stop) in enumerate(batch.spans[row], start=batch.starts[row]):
            # The first space comes before any sound: look for the first word.
            first, last = (times[min(max(letter, 1), len(times) - 1)] for letter in (start, stop - 1))
            near[row, 0, at, max(first - _SLACK, 0) : last + _SLACK + 1] = 1
        if len(times):
            near[row, 0, batch.starts[row] + len(batch.spans[row]), times[-1] :] = 1
    wanted = torch.from_numpy(near).to(weights.device)
    missed = -torch.log((weights * wanted).sum(-1) + 1e-4) * wanted.amax(-1)
    return (missed.mean(1).sum(1) * trust).sum()
