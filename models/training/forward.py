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
_SLACK = 2  # Positions by which attention may miss a letter.


class Batch(NamedTuple):
    features: Tensor
    inputs: Tensor
    labels: Tensor
    letters: list[list[int]]
    spans: list[list[tuple[int, int]]]
    """For each token of the text, which letters it spells."""
    prompt: int
    """How many labels come before the text's."""


class Network(nn.Module):  # type: ignore[misc]
    def __init__(self, whisper: Any, recipe: Recipe, letters: int, heads: list[tuple[int, int]]) -> None:
        super().__init__()
        self.whisper, self._recipe, self._heads = whisper, recipe, heads
        self.speller = nn.Linear(whisper.config.d_model, letters + 1) if recipe.ctc else None

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """The loss to descend, and the decoder's part of it: nats for each token."""
        heard = self.encode(batch.features)
        hidden, attention = self._decode(batch.inputs, heard)
        wanted = batch.labels != IGNORED
        text = functional.cross_entropy(self.whisper.proj_out(hidden[wanted]).float(), batch.labels[wanted])
        if self.speller is None:
            return text, text.detach()
        scores = self.spell(heard)
        misspelt = misspelling(scores, batch.letters)
        loss = text + self._recipe.ctc * misspelt.sum() / wanted.sum()
        if attention:
            # The letters' times are only as good as the spelling.
            lengths = misspelt.new_tensor([max(len(row), 1) for row in batch.letters])
            trust = torch.exp(-misspelt.detach() / lengths)
            loss = loss + self._recipe.guide * _straying(attention, scores, batch, trust) / wanted.sum()
        return loss, text.detach()

    def encode(self, features: Tensor) -> Tensor:
        encoder = self.whisper.model.encoder
        hidden = functional.gelu(encoder.conv2(functional.gelu(encoder.conv1(features)))).transpose(1, 2)
        hidden = hidden.contiguous() + encoder.embed_positions.weight[: hidden.shape[1]]
        for layer in encoder.layers:
            normed = layer.self_attn_layer_norm(hidden)
            hidden = _feed(layer, hidden + _attend(layer.self_attn, normed, normed)[0])
        return encoder.layer_norm(hidden)

    def spell(self, heard: Tensor) -> Tensor:
        assert self.speller is not None
        return self.speller(heard).float().log_softmax(-1)

    def _decode(self, inputs: Tensor, heard: Tensor) -> tuple[Tensor, list[Tensor]]:
        decoder = self.whisper.model.decoder
        hidden = decoder.embed_tokens(inputs) + decoder.embed_positions.weight[: inputs.shape[1]]
        attention = []
        for number, layer in enumerate(decoder.layers):
            normed = layer.self_attn_layer_norm(hidden)
            hidden = hidden + _attend(layer.self_attn, normed, normed, causal=True)[0]
            mixed, queries, keys = _attend(layer.encoder_attn, layer.encoder_attn_layer_norm(hidden), heard)
            hidden = _feed(layer, hidden + mixed)
            if self._recipe.guide and (heads := [head for at, head in self._heads if at == number]):
                likeness = queries[:, heads] @ keys[:, heads].transpose(2, 3)
                attention.append((likeness.float() * keys.shape[-1] ** -0.5).softmax(-1))
        return decoder.layer_norm(hidden), attention


def misspelling(scores: Tensor, letters: list[list[int]]) -> Tensor:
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


def _straying(attention: list[Tensor], scores: Tensor, batch: Batch, trust: Tensor) -> Tensor:
    """How far the heads that time the words look from where each token is said."""
    weights = torch.cat(attention, dim=1)
    rows, _, tokens, positions = weights.shape
    near = np.zeros((rows, 1, tokens, positions), np.float32)
    for row, spelt in enumerate(scores.detach().cpu().numpy()):
        times = letter_times(spelt, np.array(batch.letters[row], np.int64))
        for at, (start, stop) in enumerate(batch.spans[row], start=batch.prompt):
            # The first space comes before any sound: look for the first word.
            first, last = (times[min(max(letter, 1), len(times) - 1)] for letter in (start, stop - 1))
            near[row, 0, at, max(first - _SLACK, 0) : last + _SLACK + 1] = 1
        if len(times):
            near[row, 0, batch.prompt + len(batch.spans[row]), times[-1] :] = 1
    wanted = torch.from_numpy(near).to(weights.device)
    missed = -torch.log((weights * wanted).sum(-1) + 1e-4) * wanted.amax(-1)
    return (missed.mean(1).sum(1) * trust).sum()
