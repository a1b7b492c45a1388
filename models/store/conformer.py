"""A Conformer-TDT in ONNX files, as NeMo exports it and onnx-asr reads it. Koyal is one."""

import shutil
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from threadpoolctl import threadpool_limits

from models.hardware import Share
from models.recogniser import SAMPLE_RATE
from scribe_live.errors import ScribeError

VOCABULARY = "vocab.txt"
_CONFIG = "config.json"  # It has the length of a frame, without which the words' times would be wrong.
_TYPE = "nemo-conformer-tdt"
_PARTS = ("encoder", "decoder_joint")
_INT8, _FLOAT = ".int8.onnx", ".onnx"


def conformer_files(names: Iterable[str]) -> list[str]:
    """Of these files, the two graphs and any weights that lie beside them. The int8 ones are preferred."""
    names = set(names)
    for ending in (_INT8, _FLOAT):
        graphs = [f"{part}-model{ending}" for part in _PARTS]
        if names.issuperset(graphs):
            return graphs + sorted(names & {graph + data for graph in graphs for data in (".data", "_data")})
    return []


def is_conformer(folder: Path) -> bool:
    """Whole or not."""
    return any(any(folder.glob(f"{part}-model*.onnx")) for part in _PARTS)


def _files_in(folder: Path) -> list[str]:
    return conformer_files(path.name for path in folder.iterdir())


def read_pieces(folder: Path) -> list[str]:
    """The vocabulary, without control tokens such as <blk>."""
    pieces = (line.rpartition(" ")[0] for line in (folder / VOCABULARY).read_text("utf-8").split("\n"))
    return [piece for piece in pieces if piece and not (piece.startswith("<") and piece.endswith(">"))]


def require_extra() -> None:
    if not find_spec("onnx_asr"):
        raise ScribeError(
            "Koyal and other Conformer models need the library onnx-asr. "
            "In the program's folder, run: pip install -e '.[koyal]'"
        )


def copy_conformer(source: Path, target: Path) -> None:
    """Fill the empty folder `target`. It needs no converting."""
    names = [_CONFIG, VOCABULARY, *(_files_in(source) or (f"{part}-model{_INT8}" for part in _PARTS))]
    if missing := [name for name in names if not (source / name).exists()]:
        raise ScribeError(f"{source} lacks {' and '.join(missing)}. Copy the model's whole folder.")
    if (kind := msgspec.json.decode((source / _CONFIG).read_bytes()).get("model_type", _TYPE)) != _TYPE:
        raise ScribeError(f"{source} holds a {kind} model. Of ONNX models, only {_TYPE} can be used.")
    for name in names:
        shutil.copyfile(source / name, target / name)
    # A cut-off copy fails here, and is never cached.
    load_conformer(target, Share()).recognize(np.zeros(SAMPLE_RATE, np.float32))


def load_conformer(folder: Path, share: Share) -> Any:
    """The model on the CPU, giving each token's time. Given a folder, onnx-asr downloads nothing."""
    require_extra()
    import onnx_asr

    threadpool_limits(1, user_api="blas")  # NumPy computes the features, and its idle threads spin.
    return onnx_asr.load_model(
        _TYPE,
        folder,
        quantization="int8" if _files_in(folder)[0].endswith(_INT8) else None,
        providers=["CPUExecutionProvider"],
        # Each pass works on the thread that calls it, and all share one pool for the rest.
        sess_options=_session_options(1 + share.workers * (share.threads - 1)),
        # Our audio needs no resampling, and each of seven resamplers would start a pool of its own.
        resampler_config={"sess_options": _session_options(1), "providers": ["CPUExecutionProvider"]},
    ).with_timestamps()


def _session_options(threads: int) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.inter_op_num_threads = threads, 1
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.log_severity_level = 4  # Faults are raised, and a log line would be drawn over the screen.
    return options
