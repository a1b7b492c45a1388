"""The steps of training, which can be killed at any moment and resumed."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec
import numpy as np
import torch
from accelerate import Accelerator

from models.training.batches import Material, Windows, plain
from models.training.corpus import Clip
from models.training.model import TrainableWhisper
from models.training.progress import History, Point, Progress
from models.training.recipe import Recipe, Step
from scribe_live import ScribeError
from scribe_live.files.atomic import remove_leftovers, replacing

_POINTS = 30  # On the curve. The state is saved at each.
_RECENT_STEPS = 200
_PRIMING_CLIPS = 400
_MOST_UNSAVED = 300  # Seconds.


class Loop:
    def __init__(
        self, accelerator: Accelerator, student: TrainableWhisper, recipe: Recipe, state: Path
    ) -> None:
        self._accelerator, self._student, self._recipe, self._state = accelerator, student, recipe, state
        student.network.to(accelerator.device)
        optimiser = torch.optim.AdamW(student.weight_groups(), betas=(0.9, 0.98), eps=1e-6, fused=True)
        self.history = History()
        if state.exists():
            saved = torch.load(state, map_location="cpu", weights_only=True)
            student.network.load_state_dict(saved["weights"], strict=False)
            optimiser.load_state_dict(saved["optimiser"])
            self.history = msgspec.json.decode(saved["history"], type=History)
        self._network, self._optimiser = accelerator.prepare(student.network, optimiser)

    def run(
        self,
        steps: Sequence[Step],
        material: Material,
        held_out: Sequence[Clip],
        report: Callable[[Progress], None],
    ) -> History:
        history, windows = self.history, None
        clock, cpu_clock = time.monotonic() - history.seconds, time.process_time() - history.cpu_seconds
        saved, recent = time.monotonic(), deque[float](maxlen=_RECENT_STEPS)
        if self._recipe.ctc and not history.step:
            random = np.random.default_rng(self._recipe.seed)
            chosen = random.permutation(len(material.clips))[:_PRIMING_CLIPS]
            self._student.prime_speller([plain(material.clips[at]) for at in chosen], random)
        for step in steps[history.step :]:
            if step.opens_stage and step.stage.splice:
                history.cuts = [self._student.cuts(plain(clip)) for clip in material.clips]
            if step.opens_stage or windows is None:
                windows = Windows(material, self._recipe, step.stage, history.cuts)
            started = time.monotonic()
            history.losses.append(self._learn(step, windows))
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
        return history

    def _learn(self, step: Step, windows: Windows) -> float:
        accelerator, recipe = self._accelerator, self._recipe
        random = np.random.default_rng([recipe.seed, self.history.step, accelerator.process_index])
        for group in self._optimiser.param_groups:
            group["lr"] = step.learning_rate * group["haste"]
        mean = 0.0
        for _ in range(recipe.accumulate):
            loss, text_loss = self._network(self._student.batch(windows.batch(random), (step.stage, random)))
            accelerator.backward(loss / recipe.accumulate)
            mean += text_loss.item() / recipe.accumulate
        if not np.isfinite(mean):
            raise ScribeError("Training has diverged. Lower the recipe's learning_rate, and use a new --out.")
        accelerator.clip_grad_norm_(self._student.weights().values(), 1.0)
        self._optimiser.step()
        self._optimiser.zero_grad()
        return mean

    def _loss_on(self, clips: Sequence[Clip]) -> float | None:
        if not clips or not self._accelerator.is_main_process:
            return None
        with torch.no_grad():
            losses = [self._student.network(self._student.batch([plain(clip)]))[1].item() for clip in clips]
        return float(np.mean(losses))

    def _save(self) -> None:
        state = {
            "weights": {name: each.detach() for name, each in self._student.weights().items()},
            "optimiser": self._optimiser.state_dict(),
            "history": msgspec.json.encode(self.history).decode(),
        }
        remove_leftovers(self._state)
        with replacing(self._state) as file:
            torch.save(state, file)
