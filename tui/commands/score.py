"""`scribe-live score`: two texts to a score."""

from pathlib import Path
from typing import Annotated

import msgspec
import typer

from scribe_live import advise, compare, read_script
from tui.options import scoring as options
from tui.output.console import print_json, stdout_console


def score(
    reference: Annotated[Path, typer.Argument(help="The correct text: .txt, .docx or .odt.")],
    hypothesis: Annotated[Path, typer.Argument(help="What the recogniser wrote.")],
    language: options.Language = None,
    domain: options.Domains = None,
    paper: options.Paper = False,
    typing_speed: options.TypingSpeed = None,
    costs: options.Costs = None,
    as_json: options.AsJson = False,
) -> None:
    """Compare a transcript with the correct text."""
    comparison = compare(
        read_script(reference),
        read_script(hypothesis, allow_empty=True),
        language,
        domain or "legal",
        paper=paper,
        costs=options.cost_model(costs, typing_speed),
    )
    advice = advise([comparison])
    if as_json:
        print_json(msgspec.structs.asdict(comparison.score) | {"advice": advice})
        return

    from scribe_live.report.aligned import columns
    from tui.output.alignment import aligned, key_to_marks
    from tui.output.score import score_report

    console = stdout_console()
    text = comparison.reference.text
    critical = (("line " + str(text.count("\n", 0, error.start) + 1), error) for error in comparison.critical)
    for line in aligned(columns(comparison), console.width):
        console.print(line, soft_wrap=True)
    if comparison.edits:
        console.print(key_to_marks(), end="\n\n")
    console.print(score_report(comparison.score, critical, advice))
