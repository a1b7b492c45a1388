"""How far a run has come."""

import msgspec

TRAINING = "training.json"


class Point(msgspec.Struct, frozen=True):
    """The decoder's loss, in nats a token: on the steps since the last point, and on held-out sentences."""

    step: int
    stage: str
    loss: float
    held_out_loss: float | None


class History(msgspec.Struct):
    """All that a resumed run needs, bar the weights and the optimiser."""

    losses: list[float] = []
    curve: list[Point] = []
    cuts: list[list[tuple[int, int]]] = []
    seconds: float = 0.0
    cpu_seconds: float = 0.0

    @property
    def step(self) -> int:
        return len(self.losses)


class Training(msgspec.Struct, frozen=True, kw_only=True):
    """What a finished run was. The times leave out work that was lost to a kill."""

    version: int = 1
    clips: int
    held_out: int
    speakers: int
    sentences: int
    speech_seconds: float
    hardware: str
    steps: int
    seconds: float
    cpu_seconds: float
    curve: list[Point]


class Progress(msgspec.Struct, frozen=True):
    history: History
    steps: int
    stage: str
    pace: float
    """The seconds that a step has taken of late."""

    @property
    def seconds_left(self) -> float:
        return self.pace * (self.steps - self.history.step)
