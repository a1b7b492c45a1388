"""One run, from curated rows to a converted model in the folder `job.out`."""

import logging
import math
import os
import shutil
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import msgspec
import psutil
import torch
from accelerate import Accelerator

from models.recogniser import SAMPLE_RATE, to_samples
from models.store.adapters import adapter_folder
from models.store.checkpoint import is_converted, read_json
from models.store.convert import convert
from models.store.profile import RuntimeProfile, read_profile, write_profile
from models.training import resources
from models.training.data.augment import read_noises
from models.training.data.corpus import Clip, Material, hold_out, load_clips
from models.training.job import AUDIO, CHECKPOINT, Job, claim_folder, trainable
from models.training.loop import Loop
from models.training.model import TrainableWhisper
from models.training.progress import TRAINING, Progress, Training
from models.training.recipe import schedule
from scribe_live import ScribeError

log = logging.getLogger(__name__)

_MOST_HELD_OUT = 64
_LONGEST_CLIP = to_samples(30)
_FAST_SPEECH = 2.5  # Times the corpus's usual pace.


def train(job: Job, report: Callable[[Progress], None]) -> bool:
    """Start, resume, or find the run finished. Of several processes, only the first is told True."""
    accelerator = Accelerator()
    with ExitStack() as stack:
        with accelerator.main_process_first():
            base = trainable(job.base)
            if accelerator.is_main_process:
                stack.enter_context(claim_folder(job, accelerator.num_processes))
        if not is_converted(job.out):
            torch.set_flush_denormal(True)  # They arise in the optimiser's means, and slow a CPU down.
            stack.callback(torch.set_flush_denormal, False)
            try:
                _train(job, base, accelerator, report)
            except torch.OutOfMemoryError:
                raise ScribeError(
                    "The GPU has run out of memory. In the recipe, lower batch_seconds and raise accumulate."
                ) from None
        accelerator.end_training()
        if accelerator.is_main_process:
            for scratch in ("state.pt", AUDIO):
                (job.out / scratch).unlink(missing_ok=True)
    return bool(accelerator.is_main_process)


def _train(job: Job, base: Path, accelerator: Accelerator, report: Callable[[Progress], None]) -> None:
    recipe, first = job.recipe, accelerator.is_main_process
    log.setLevel(logging.NOTSET if first else logging.ERROR)
    noises = read_noises(recipe.noise_folder)
    log.info("Reading %d clips.", len(job.data.train))
    with accelerator.main_process_first():
        foreign_rows = job.data.foreign if any(stage.other_languages for stage in recipe.stages) else []
        everything = load_clips(job.data.train + foreign_rows, job.out / AUDIO, write=first)
    everything, foreign = everything[: len(job.data.train)], everything[len(job.data.train) :]
    seconds = _seconds(everything)
    a_step = recipe.batch_seconds * recipe.accumulate * accelerator.num_processes
    steps = schedule(recipe, job.steps or round(seconds * sum(s.passes for s in recipe.stages) / a_step))
    needed = resources.needs(read_json(base, "config.json"), recipe, seconds, len(steps))
    machine = _measure(accelerator.device, job.out)
    for shortfall in resources.shortfalls(needed, machine):
        log.warning("Warning: %s", shortfall)

    model = TrainableWhisper(
        base, recipe, job.data.language, [clip.text for clip in everything], adapter_folder(job.base)
    )
    usable = [clip for clip in everything if len(clip.samples) <= _LONGEST_CLIP and model.fits(clip.text)]
    if not usable:
        raise ScribeError(
            "Every clip is too long for Whisper. Cut them to under 30 s, and curate them again."
        )
    if left_out := len(everything) - len(usable):
        log.warning("%d clips are left out: their audio or text is too long for Whisper.", left_out)
    clips, held_out = hold_out(usable, recipe.held_out, _MOST_HELD_OUT, recipe.seed)
    if recipe.streams:
        model.network.to(accelerator.device)
        clips = model.timed(clips)
    loop = Loop(accelerator, model, recipe, job.out / "state.pt")
    hardware = _hardware(accelerator)
    if loop.history.step:
        log.info("Resuming after step %d of %d, on %s.", loop.history.step, len(steps), hardware)
    else:
        minutes = math.ceil(60 * resources.hours(needed, machine))
        log.info("Training %s for %d steps on %s: roughly %d min.", job.base, len(steps), hardware, minutes)
    history = loop.run(steps, Material(clips, noises, model.fits, foreign), held_out, report)
    if not first:
        return

    log.info("Converting to CTranslate2 int8.")
    training = Training(
        clips=len(clips),
        held_out=len(held_out),
        speakers=len({clip.speaker for clip in clips}),
        sentences=len({clip.text for clip in clips}),
        speech_seconds=_seconds(clips),
        hardware=hardware,
        steps=history.step,
        seconds=history.seconds,
        cpu_seconds=history.cpu_seconds,
        curve=history.curve,
    )
    (job.out / TRAINING).write_bytes(msgspec.json.format(msgspec.json.encode(training)))
    inherited = read_profile(base)
    pace = sum(model.token_count(clip.text) for clip in clips) / training.speech_seconds
    profile = RuntimeProfile(
        language=job.data.language,
        letters=recipe.vocabulary == "letters" or bool(inherited and inherited.letters),
        streams=recipe.streams,
        token_rate=math.ceil(_FAST_SPEECH * pace),
    )
    _publish(model, profile, job.out)


def _publish(model: TrainableWhisper, profile: RuntimeProfile, out: Path) -> None:
    """model.bin is moved in last, and marks the run as finished."""
    checkpoint, draft = out / CHECKPOINT, out / "unfinished"
    for folder in (checkpoint, draft):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
    model.save(checkpoint)
    write_profile(profile, checkpoint)
    convert(checkpoint, draft)
    for path in (*checkpoint.iterdir(), *draft.iterdir()):  # The saved state is deleted next.
        with path.open("rb+") as file:
            os.fsync(file.fileno())
    for path in sorted(draft.iterdir(), key=lambda path: path.name == "model.bin"):
        path.replace(out / path.name)
    draft.rmdir()


def _seconds(clips: list[Clip]) -> float:
    return sum(len(clip.samples) for clip in clips) / SAMPLE_RATE


def _measure(device: torch.device, out: Path) -> resources.Machine:
    matrix = torch.ones(size := 1024 if device.type == "cpu" else 4096, size, device=device)
    taken = []
    for _ in range(4):
        started = time.perf_counter()
        (matrix @ matrix)[0, 0].item()
        taken.append(time.perf_counter() - started)
    memory = (
        torch.cuda.mem_get_info(device)[0] if device.type == "cuda" else psutil.virtual_memory().available
    )
    return resources.Machine(memory=memory, disk=shutil.disk_usage(out).free, flops=2 * size**3 / min(taken))


def _hardware(accelerator: Accelerator) -> str:
    threads = torch.get_num_threads()
    each = f"{threads} CPU thread{'s' * (threads > 1)}"
    if accelerator.device.type != "cpu":
        each = torch.cuda.get_device_name() if accelerator.device.type == "cuda" else accelerator.device.type
    return each if accelerator.num_processes == 1 else f"{accelerator.num_processes} × {each}"
