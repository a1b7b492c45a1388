"""The options of the commands that score text."""

from pathlib import Path
from typing import Annotated

import msgspec
import typer

from scribe_live import CostModel

Language = Annotated[
    str | None, typer.Option("--language", help="en, hi, ml, kn, … By default, the text's script decides.")
]
Domains = Annotated[
    list[str] | None,
    typer.Option(
        "--domain",
        help="legal (the default), medical, technical, none, or a vocabulary file. May be repeated.",
    ),
]
Paper = Annotated[
    bool, typer.Option("--paper", help="Use scribe-eval's rules, to compare with published results.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON alone.")]
TypingSpeed = Annotated[float | None, typer.Option("--typing-speed", help="Your typing, in words a minute.")]
Costs = Annotated[
    Path | None, typer.Option("--costs", help="A TOML file of weights for the cost of correction.")
]


def cost_model(path: Path | None, typing_speed: float | None) -> CostModel:
    costs = CostModel.from_file(path) if path else CostModel()
    return (
        costs
        if typing_speed is None
        else CostModel(**msgspec.structs.asdict(costs) | {"typing_speed": typing_speed})
    )
