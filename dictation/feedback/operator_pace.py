"""How long this operator takes over corrections, against what the cost model predicts."""

import logging
from pathlib import Path
from typing import Literal

import msgspec
from filelock import FileLock

from scribe_live import CostModel
from scribe_live.files.atomic import write_whole

log = logging.getLogger(__name__)

_WEIGHTS = [name for name in CostModel.__struct_fields__ if not name.endswith(("speed", "spread"))]
_PRIOR_SECONDS = 30  # The model's own figures count for about five corrections.
_MEMORY = 0.99  # An operator gets quicker, so the last hundred corrections matter most.
_MOST_RATIO = 10  # Past this, the operator was called away.


class OperatorPace(msgspec.Struct, frozen=True):
    version: Literal[1] = 1
    corrections: int = 0
    measured: float = 0
    predicted: float = 0

    def after(self, measured: float, predicted: float) -> "OperatorPace":
        if not 0 < measured <= predicted * _MOST_RATIO:
            return self
        sums = self.measured * _MEMORY + measured, self.predicted * _MEMORY + predicted
        return OperatorPace(1, self.corrections + 1, *sums)

    def pace(self, costs: CostModel) -> float:
        """What to multiply the model's times by. Weights that the user has set are left as they are."""
        if any(getattr(costs, name) != getattr(CostModel(), name) for name in _WEIGHTS):
            return 1.0
        return (max(self.measured, 0) + _PRIOR_SECONDS) / (max(self.predicted, 0) + _PRIOR_SECONDS)

    def applied_to(self, costs: CostModel) -> CostModel:
        pace = self.pace(costs)
        return msgspec.structs.replace(costs, **{name: getattr(costs, name) * pace for name in _WEIGHTS})

    def save_since(self, earlier: "OperatorPace", path: Path) -> None:
        """Add the corrections made since `earlier` to the file, which other dictations add to as well."""
        count = self.corrections - earlier.corrections
        kept = _MEMORY**count
        with FileLock(path.with_suffix(".lock"), mode=0o600):
            stored = self.load(path)
            merged = OperatorPace(
                corrections=stored.corrections + count,
                measured=self.measured + (stored.measured - earlier.measured) * kept,
                predicted=self.predicted + (stored.predicted - earlier.predicted) * kept,
            )
            write_whole(path, msgspec.json.encode(merged))

    @classmethod
    def load(cls, path: Path) -> "OperatorPace":
        try:
            return msgspec.json.decode(path.read_bytes(), type=cls)
        except FileNotFoundError:
            return cls()
        except (OSError, msgspec.DecodeError) as error:
            log.warning("%s cannot be used (%s). The calibration starts afresh.", path, error)
            return cls()
