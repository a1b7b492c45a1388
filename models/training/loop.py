"""The steps of training, which can be killed at any moment and resumed."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby, islice, product
from pathlib import Path

import msgspec
import numpy as np
import torch
from accelerate import Accelerator

from models.training.data.batches import Windows, plain
from models.training.data.corpus import Clip, Material
from models.training.forward import Batch
from models.training.model import TrainableWhisper
from models.training.progress import History, Point, Progress
from models.training.recipe import Recipe, Stage, Step
from scribe_live import ScribeError
from scribe_live.files.atomic import remove_leftovers, replacing

_POINTS = 30  # On the curve. The state is saved at each.
_RECENT_STEPS = 200
_PRIMING_CLIPS = 400
_MOST_UNSAVED = 300  # Seconds.


class Loop:
    def __init__(
        self, accelerator: Accelerator, model: TrainableWhisper, recipe: Recipe, state: Path
    ) -> None:
        self._accelerator, self._model, self._recipe, self._state = accelerator, model, recipe, state
        model.network.to(accelerator.device)
        optimiser = torch.optim.AdamW(model.weight_groups(), betas=(0.9, 0.98), eps=1e-6, fused=True)
        self.history = History()
        if state.exists():
            saved = torch.load(state, map_location="cpu", weights_only=True)
            model.network.load_state_dict(saved["weights"], strict=False)
            optimiser.load_state_dict(saved["optimiser"])
            self.history = msgspec.json.decode(saved["history"], type=History)
        self._network, self._optimiser = accelerator.prepare(model.network, optimiser)

    def run(
        self,
        steps: Sequence[Step],
        material: Material,
        held_out: Sequence[Clip],
        report: Callable[[Progress], None],
    ) -> History:
        history = self.history
        clock, cpu_clock = time.monotonic() - history.seconds, time.process_time() - history.cpu_seconds
        saved, recent = time.monotonic(), deque[float](maxlen=_RECENT_STEPS)
        if self._recipe.ctc and not history.step:
            random = np.random.default_rng(self._recipe.seed)
            chosen = random.permutation(len(material.clips))[:_PRIMING_CLIPS]
            self._model.prime_ctc_head([plain(material.clips[at]) for at in chosen], random)
        started = time.monotonic()
        for step, batches in self._batches(steps, material):
            history.losses.append(self._learn(step, batches))
            recent.append(time.monotonic() - started)
            history.seconds, history.cpu_seconds = time.monotonic() - clock, time.process_time() - cpu_clock
            if plotted := history.step * _POINTS % len(steps) < _POINTS:
                since = history.losses[history.curve[-1].step if history.curve else 0 :]
                point = Point(history.step, step.stage.name, float(np.mean(since)), self._loss_on(held_out))
                history.curve.append(point)
            if self._accelerator.is_main_process:
                if plotted or time.monotonic() - saved > _MOST_UNSAVED:
                    self._save()
                    saved = time.monotonic()
                report(Progress(history, len(steps), step.stage.name, sum(recent) / len(recent)))
            started = time.monotonic()
        return history

    def _batches(self, steps: Sequence[Step], material: Material) -> Iterator[tuple[Step, list[Batch]]]:
        """The steps left. Their batches depend on their numbers alone, which makes resuming exact."""
        recipe, history = self._recipe, self.history
        for stage, group in groupby(range(history.step, len(steps)), lambda number: steps[number].stage):
            numbers = list(group)
            if stage.splice and steps[numbers[0]].opens_stage:
                history.cuts = [self._model.cuts(plain(clip)) for clip in material.clips]
            batch_of = partial(self._batch, Windows(material, recipe, stage, history.cuts), stage)
            batches = self._model.loaded(list(product(numbers, range(recipe.accumulate))), batch_of)
            for number in numbers:
                yield steps[number], list(islice(batches, recipe.accumulate))

    def _batch(self, windows: Windows, stage: Stage, key: tuple[int, int]) -> Batch:
        random = np.random.default_rng([self._recipe.seed, *key, self._accelerator.process_index])
        return self._model.batch(windows.batch(random), (stage, random))

    def _learn(self, step: Step, batches: list[Batch]) -> float:
        accelerator = self._accelerator
        for group in self._optimiser.param_groups:
            group["lr"] = step.learning_rate * group["rate"]
        mean = 0.0
        for batch in batches:
            loss, text_loss = self._network(batch)
            accelerator.backward(loss / len(batches))
            mean += text_loss.item() / len(batches)
        if not np.isfinite(mean):
            raise ScribeError("Training has diverged. Lower the recipe's learning_rate, and use a new --out.")
        accelerator.clip_grad_norm_(self._model.weights().values(), 1.0)
        self._optimiser.step()
        self._optimiser.zero_grad()
        return mean

    def _loss_on(self, clips: Sequence[Clip]) -> float | None:
        if not clips or not self._accelerator.is_main_process:
            return None
        with torch.no_grad():
            losses = [
                self._model.network(self._model.batch([plain(clip)]).to(self._model.device))[1].item()
                for clip in clips
            ]
        return float(np.mean(losses))

    def _save(self) -> None:
        state = {
            "weights": {name: each.detach() for name, each in self._model.weights().items()},
            "optimiser": self._optimiser.state_dict(),
            "history": msgspec.json.encode(self.history).decode(),
        }
        remove_leftovers(self._state)
        with replacing(self._state) as file:
            torch.save(state, file)
