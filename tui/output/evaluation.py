"""The report of an evaluation, in the terminal."""

from collections.abc import Iterator, Sequence

from rich.console import JustifyMethod, RenderableType
from rich.table import Table
from rich.text import Text

from scribe_live import Row
from scribe_live.report import charts, tables
from scribe_live.report.build import Report
from tui.output.alignment import COLOURS, aligned, key_to_marks
from tui.output.console import printable
from tui.output.score import advice_lines, cost_lines, critical_lines, plain_table

_MOST_CRITICAL = 10
_OUTCOMES = {"better": "bold green", "worse": "bold red"}
# So that a table of every category fits 80 columns.
_SHORT = {
    "language": "lang.",
    "source_dataset": "source",
    "Lexical": "Lex.",
    "Punctuation": "Punct.",
    "Numeral": "Num.",
    "Entity": "Ent.",
    "Critical errors": "Crit.",
}


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def _heading(text: str) -> Iterator[Text]:
    yield Text()
    yield _text(text, "bold")


def _sheet(sheet: tables.Sheet | None) -> Iterator[RenderableType]:
    if not sheet:
        return
    table = plain_table()
    for at, heading in enumerate(sheet.headings):
        side: JustifyMethod = "left" if at < sheet.labels else "right"
        table.add_column(_text(_SHORT.get(heading, heading)), justify=side, overflow="fold")
    for row in sheet.rows:
        table.add_row(*(_text(cell, _OUTCOMES.get(cell, "")) for cell in row), style="" if row[0] else "dim")
    yield from _heading(sheet.title)
    yield table
    if sheet.note:
        yield Text(sheet.note, "dim")


def _headlines(report: Report) -> Iterator[Text]:
    yield _text(tables.title(report), "bold")
    yield _text(tables.subtitle(report), "dim")
    yield Text()
    for at, each in enumerate(tables.headlines(report)):
        caveat = f" ({each.caveat})" * bool(each.caveat)
        yield Text.assemble((f"{each.label} {each.figure}", "" if at else "bold reverse"), (caveat, "yellow"))
    yield from (_text(note, "yellow") for note in report.notes)
    if judge := report.run.judge:
        yield Text()
        yield _text(f"Meaning was judged by {tables.judge_name(report)}. What the judge cannot see:", "dim")
        yield from (_text(f"- {limit}", "dim") for limit in judge["cannot_see"])


def _vector(report: Report, width: int) -> Iterator[RenderableType]:
    chart = Table.grid(padding=(0, 1))
    for bar in charts.vector_bars(report):
        lengths = {name: round(share * width / 2) for name, share in bar.widths.items()}
        parts = [(name[0].upper() * size, f"reverse {COLOURS[name]}") for name, size in lengths.items()]
        chart.add_row(_text(bar.label), f"{bar.wer_s:6.1%}", Text.assemble(*parts))
    yield from _heading("The error vector (L lexical, P punctuation, N numeral, E entity)")
    yield chart


def _review(report: Report, width: int, most: int) -> Iterator[Text]:
    yield from _heading("Rows to review")
    yield Text(tables.review_summary(report))
    shown = [row for row in report.review[:most] if row.aligned or not report.text]
    for row in shown:
        yield Text.assemble("\n" * report.text, (row.place, "bold"), f": {', '.join(row.flags)}")
        yield from (_text(reason, "dim") for reason in row.reasons)
        if row.aligned:
            yield from filter(None, aligned(row.aligned, width))
    if shown and report.text:
        yield Text()
        yield key_to_marks()
    if rest := len(report.review) - len(shown):
        yield Text(f"{rest:,} more are in --html, --csv and --json.")


def _facts(report: Report) -> Iterator[RenderableType]:
    table = Table.grid(padding=(0, 1))
    table.add_column(overflow="fold")
    table.add_column(overflow="fold")
    for name, value in tables.facts(report):
        is_hash = len(value) == 64 and value.isalnum()
        table.add_row(_text(name, "dim"), _text(f"{value[:16]}…" if is_hash else value))
    yield from _heading("To repeat this run")
    yield table


def report_parts(
    report: Report, rows: Sequence[Row], width: int, most_reviewed: int
) -> Iterator[RenderableType]:
    summary = report.summary
    yield from _headlines(report)
    yield from _vector(report, width)
    sheets = tables.comparison(report), tables.totals(report), *tables.group_sheets(report)
    for sheet in (*sheets, tables.ratings(report)):
        yield from _sheet(sheet)
    if report.text:
        critical = (
            (row.place, error)
            for row, score in zip(rows, report.rows, strict=True)
            for error in score.critical
        )
        yield from critical_lines(len(summary.critical), critical, _MOST_CRITICAL)
    yield from _review(report, width, most_reviewed)
    yield from cost_lines(summary)
    yield from advice_lines(summary.advice)
    yield from _facts(report)
