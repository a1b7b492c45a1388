"""A score in the terminal: the vector, the critical errors, the cost, and what to do next."""

from collections.abc import Iterable, Iterator
from itertools import islice

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from scribe_live import CATEGORIES, Advice, CriticalError, Score
from tui.output.alignment import COLOURS
from tui.output.console import printable

_MOST_CRITICAL = 25


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.1f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def plain_table(*headings: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for at, heading in enumerate(headings):
        table.add_column(heading, justify="right" if at else "left", overflow="fold")
    return table


def _vector(score: Score) -> Iterator[RenderableType]:
    table = plain_table(f"{score.tokens:,} tokens", "errors", "rate")
    for category in CATEGORIES:
        table.add_row(
            Text(category, COLOURS[category]), f"{score.errors[category]:,}", f"{score.rates[category]:.1%}"
        )
    table.add_row("WER_S", f"{sum(score.errors.values()):,}", f"{score.wer_s:.1%}", style="bold")
    yield table
    joins = f" Joins forgiven (sandhi): {score.sandhi:,}." if score.sandhi else ""
    yield Text(f"Plain WER {score.wer:.1%}, CER {score.cer:.1%}. CER_SCRIBE {score.cer_scribe:.1%}.{joins}")
    yield from (Text(note, "yellow") for note in score.notes)


def _quoted(text: str) -> str:
    text = printable(text)
    return f"“{text if len(text) <= 60 else text[:59] + '…'}”" if text else "nothing"


def critical_lines(
    count: int, errors: Iterable[tuple[str, CriticalError]], most: int = _MOST_CRITICAL
) -> Iterator[RenderableType]:
    yield Text(
        f"\nCritical errors: {count:,}" if count else "\nNo critical errors.",
        "bold red" if count else "green",
    )
    for where, error in islice(errors, most):
        change = f"{_quoted(error.reference)} → {_quoted(error.heard)}"
        yield Text.assemble(
            f"  {where}, {error.kind}: ", (change, "bold"), (f" in {_quoted(error.context)}", "dim")
        )
    if count > most:
        yield Text(f"  and {count - most:,} more, which --json lists.")


def cost_lines(score: Score) -> Iterator[RenderableType]:
    quickest, slowest = map(duration, score.correction_range)
    spread = f" ({quickest} to {slowest})" if score.correction_seconds else ""
    yield Text(
        f"\nCorrecting {duration(score.correction_seconds)}{spread} and speaking "
        f"{duration(score.speaking_seconds)}, against typing {duration(score.typing_seconds)}."
    )
    saved, (least, most) = score.minutes_saved_per_1000_words, score.minutes_saved_range
    spread = f" ({least:+.0f} to {most:+.0f})" if score.correction_seconds else ""
    outcome = f"{abs(saved):.0f} min {'saved' if saved >= 0 else 'lost'} per 1,000 words{spread}."
    yield Text.assemble((score.verdict.capitalize(), "bold"), ": ", outcome)


def advice_lines(advice: Advice) -> Iterator[RenderableType]:
    repeated = [each for each in advice.confusions if each.count > 1]
    if repeated:
        yield Text("\nMost frequent confusions", "bold")
    for each in repeated:
        yield Text(f"{each.count:>5,} × {_quoted(each.reference)} → {_quoted(each.heard)}")
    yield Text()
    if advice.terms:
        yield Text(
            "Worth adding to the vocabulary: " + ", ".join(printable(each.term) for each in advice.terms)
        )
    marks = advice.punctuation
    yield Text(
        f"Punctuation is {marks.verdict}: {marks.produced:,} written, {marks.expected:,} in the reference."
    )


def score_report(
    score: Score, critical: Iterable[tuple[str, CriticalError]], advice: Advice
) -> RenderableType:
    """`critical` pairs each critical error with the name of its place."""
    return Group(
        *_vector(score),
        *critical_lines(len(score.critical), critical),
        *cost_lines(score),
        *advice_lines(advice),
    )
