"""The value of each field that a template may name. docs/guides/papers.md lists them."""

from collections.abc import Iterator
from datetime import date, datetime

import regex

from dictation.document.paragraphs import Paragraph
from dictation.export.papers.appendix import draft_appendix
from dictation.export.papers.blocks import Block, Table, Text
from dictation.export.papers.dates import next_date_in, read_date
from dictation.export.papers.wording import wording
from dictation.export.transcript import Transcript, printable
from dictation.formatting import Style
from dictation.journal.store import local_time

Value = str | list[Block]

_LABELLED = regex.compile(r"([^:]{1,40}?) ?(?:(?<!\d):|:(?!\d))\s*(.*)")
_GUESSED_STOP = regex.compile(r"(?<=[\p{L}\p{M}]{4}|\d)[.।]$")
_BLANK, _LINE = "…" * 20, "_" * 24


class Content:
    def __init__(self, transcript: Transcript, style: Style) -> None:
        self.transcript = transcript
        self._fields = fields = transcript.details.fields
        self._wording = wording(transcript.language)
        self._words = self._wording.words
        self._date_style = style.date
        self._paragraphs = [each for each in transcript.outline if each.text or each.typed]
        self._roles = {each.role for each in self._paragraphs}
        began = local_time(transcript.details.created).date()
        self._day = read_date(fields.date) if fields.date.strip() else began
        """None for a date that is not understood. It is printed as it was typed."""

    def values(self) -> dict[str, Value]:
        fields, day, words = self._fields, self._day, self._words
        judge_name, designation = _name_and_rest(fields.judge)
        titles = [each for each in self._paragraphs if each.role == "title"]
        has_title = any(  # A judgment may end with an ORDER, which is not its title.
            each is self._paragraphs[0] or each.text.upper().rstrip(".:") == words.get(fields.paper)
            for each in titles
        )
        values: dict[str, Value] = {
            "court": fields.court,
            "judge": ", ".join(_lines(fields.judge)),
            "judge_name": judge_name,
            "designation": designation,
            "case": fields.case,
            "parties": fields.parties,
            "parties_block": _two_columns(_lines(fields.parties)),
            "witness": _name_and_rest(fields.witness)[0],
            "witness_block": self._witness_block(),
            "date": self._written(day) if day else fields.date,
            "date_in_words": self._wording.date_in_words(day) if day else fields.date,
            "next_date": self._next_date(),
            "heading": "\n".join(self._heading()),
            "title": "" if has_title else words.get(fields.paper, ""),
            "oath": "" if "oath" in self._roles else words["oath"],
            "body": self._body(),
            "corrections": self._corrections(),
            "certificate": self._certificate(),
            "signature": self._signature(judge_name, designation),
            "appendix": self._appendix(),
        }
        return {name: printable(v).strip() if isinstance(v, str) else v for name, v in values.items()}

    def _written(self, day: date) -> str:
        parts = {"d": day.day, "dd": f"{day:%d}", "m": day.month, "mm": f"{day:%m}", "yyyy": day.year}
        return self._date_style.format(**parts, month=self._wording.month(day))

    def _moment(self, time: datetime) -> str:
        return f"{self._written(time.date())} {time:%H:%M}"

    def _heading(self) -> list[str]:
        """A paper has only those lines of the heading that its fields do not repeat."""
        fields = self._fields
        if not fields.paper:
            return self.transcript.heading
        known = " ".join([fields.court, fields.case, fields.parties, fields.date, fields.witness]).split()
        lines = _lines(self.transcript.details.heading)
        return [line for line in lines if " ".join(line.split()) not in " ".join(known)]

    def _next_date(self) -> str:
        if typed := self._fields.next_date:
            return self._written(day) if (day := read_date(typed)) else typed
        day = self._day and next_date_in(self.transcript.text, self._day)
        return self._written(day) if day else ""

    def _witness_block(self) -> list[Block]:
        """With the name alone, the usual details are left to be written in by hand."""
        first, *details = _lines(self._fields.witness) or [""]
        number, name = _name_and_rest(first)
        name_label, *labels = self._wording.witness_details
        if not any(map(str.isdigit, number)):
            name = first
        if not details and "," not in name:
            details = [f"{label}:" for label in labels]
        is_named = any(line.lower().startswith(f"{name_label}:".lower()) for line in details)
        return _two_columns(details if is_named and not name else [f"{name_label}: {name}", *details])

    def _body(self) -> list[Block]:
        texts = [text for each in self._paragraphs for text in _printed(each)]
        if texts and self._fields.paper:  # So that a signature is never alone on its page.
            texts[-1] = texts[-1]._replace(keep_with_next=True)
        return list(texts)

    def _certificate(self) -> str:
        if any(each.kind == "certificate" for each in self._paragraphs):
            return ""
        day = self._wording.day_in_words(self._day) if self._day else self._fields.date
        return self._words.get(f"{self._fields.paper}_certificate", "").format(day=day)

    def _signature(self, name: str, designation: str) -> list[Block]:
        lines = [*filter(None, [name]), designation or self._words["judge"]]
        if self._fields.paper == "deposition":
            signatories = f"{self._words['witness']}\t{lines.pop(0)}"
            texts = [Text("Paper Signature", f"{_LINE}\t{_LINE}"), Text("Paper Signatory", signatories)]
        elif "signature" in self._roles:
            return []
        else:
            texts = [Text("Paper Signature", f"\t{_LINE}")]
        texts += [Text("Paper Judge", line) for line in lines]
        return [*(text._replace(keep_with_next=True) for text in texts[:-1]), texts[-1]]

    def _corrections(self) -> list[Block]:
        lock, corrections = self.transcript.details.locked, self.transcript.corrections
        if not (lock and corrections):
            return []
        rows = [(self._moment(c.time), c.paragraph, printable(c.was), printable(c.text)) for c in corrections]
        title = self._words["corrections"].format(time=self._moment(local_time(lock.time)))
        table = Table([self._wording.correction_columns, *rows], (24, 12, 32, 32), ruled=True)
        return [Text("Paper Heading", title), table]

    def _appendix(self) -> list[Block]:
        if "appendix" in self._roles:
            return []
        text, words = printable(self.transcript.text), self._wording
        lists = draft_appendix(text, self.transcript.language.partition("-")[0])
        blocks: list[Block] = [Text("Paper Title", self._words["appendix"])]
        for group, columns, shares in (
            ("witnesses", words.witness_columns, (18, 82)),
            ("exhibits", words.exhibit_columns, (18, 58, 24)),
            ("objects", words.object_columns, (18, 82)),
        ):
            items = lists[group]  # type: ignore[index]
            rows = [
                (item.label, item.description, ", ".join(item.proved_by))[: len(shares)] for item in items
            ]
            blocks.append(Text("Paper Heading", self._words[group]))
            blocks.append(
                Table([columns, *rows], shares, True) if rows else Text("Paper Text", self._words["nil"])
            )
        return blocks


def _printed(paragraph: Paragraph) -> Iterator[Text]:
    """Each line is a paragraph of the file, since a justified line would be stretched before a line break."""
    first, *rest = printable(paragraph.text).split("\n")
    kind, label = paragraph.kind, paragraph.label
    style = f"Paper {kind.replace('_', ' ').title()}"
    if kind == "narrative":
        style = style if label else "Paper Oath" if paragraph.role == "oath" else "Paper Text"
        yield Text(style, first, int(label[:-1]) if label else None)
    elif kind == "heading":
        is_title = paragraph.role in ("title", "appendix")
        first = _GUESSED_STOP.sub("", first)
        yield Text("Paper Title", first.upper()) if is_title else Text(style, first)
    elif paragraph.role == "signature":
        yield Text("Paper Signature", f"\t{_LINE}")
        yield Text(style := "Paper Judge", first)
    else:
        yield Text(style, f"{label}\t{first}" if label else first)
    for line in rest:
        if kind == "narrative" and label:
            yield Text("Paper Continuation", line)
        else:
            yield Text(style, f"\t{line}" if label else line)


def _lines(text: str) -> list[str]:
    return [line.strip() for line in printable(text).splitlines() if line.strip()]


def _name_and_rest(text: str) -> tuple[str, str]:
    first, *rest = _lines(text) or [""]
    if rest and "," not in first:
        return first, ", ".join(rest)
    name, _, after = first.partition(",")
    return name.strip(), ", ".join([after.strip(), *rest]).strip(", ")


def _two_columns(lines: list[str]) -> list[Block]:
    """A line with no label belongs to the row above it. Those before the first label are centred."""
    blocks: list[Block] = []
    rows: list[tuple[str, ...]] = []
    for line in lines:
        if found := _LABELLED.fullmatch(line):
            rows.append((f"{found[1]}:", found[2]))
        elif rows:
            rows[-1] = (rows[-1][0], f"{rows[-1][1]}\n{line}".strip())
        else:
            blocks.append(Text("Paper Centred", line))
    rows = [(label, value or _BLANK) for label, value in rows]
    return [*blocks, Table(rows, (30, 70))] if rows else blocks
