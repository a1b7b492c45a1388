"""Find this computer's cores, instruction set and GPU, and set up CTranslate2 to use them."""

import logging
import os
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np
import psutil
from threadpoolctl import threadpool_limits

log = logging.getLogger(__name__)

T = TypeVar("T")


class Share(msgspec.Struct, frozen=True):
    """A model's part of the processor: how many passes may run at once, and the threads of each."""

    workers: int = 1
    threads: int = 1


def usable_cores() -> int:
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(allowed or 1, psutil.cpu_count(logical=False) or 1)


def seconds_for(job: Callable[[], T], threads: int) -> tuple[T, float]:
    """The job's result and its time. Other programs lengthen only the wall time, so the lesser counts."""
    wall, processor = time.perf_counter(), time.process_time()
    result = job()
    return result, min(time.perf_counter() - wall, (time.process_time() - processor) / threads)


def has_avx512() -> bool:
    features = np._core._multiarray_umath.__cpu_features__  # type: ignore[attr-defined]
    return bool(features.get("AVX512_SKX"))


@cache
def runtime() -> Any:
    """The ctranslate2 module. It reads its instruction set once, and aborts on one that the CPU lacks."""
    if has_avx512():
        os.environ.setdefault("CT2_FORCE_CPU_ISA", "AVX512")
    import ctranslate2

    # NumPy's idle BLAS threads spin, and would take a core from the models.
    threadpool_limits(1, user_api="blas")
    return ctranslate2


def load_whisper(folder: Path, share: Share) -> Any:
    """The model on the GPU where a trial pass works there, else on the CPU."""
    whisper = runtime().models.Whisper
    if runtime().get_cuda_device_count():
        try:
            model = whisper(str(folder), "cuda", compute_type="auto", inter_threads=share.workers)
            # Missing cuBLAS or cuDNN libraries show only once something runs.
            model.encode(runtime().StorageView.from_array(np.zeros((1, model.n_mels, 200), np.float32)))
        except (RuntimeError, ValueError) as error:
            log.warning("The GPU cannot be used (%s). Running on the CPU.", error)
        else:
            return model
    return whisper(str(folder), compute_type="int8", inter_threads=share.workers, intra_threads=share.threads)
