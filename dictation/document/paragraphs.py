"""The document's paragraphs, each with its kind and the number or label that is printed before it.

The screen, the page and every paper take them from here, so they cannot disagree.
"""

import tomllib
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from pathlib import Path
from string import ascii_lowercase
from typing import Any, NamedTuple

import regex

from dictation.formatting.kinds import Kind

_QUESTIONS = ("question", "court_question")
_WHOLE_LINE = ("title", "appendix", "heading", "signature")
_OPENING = 160  # No pattern looks further into a line.
_NUMBER = regex.compile(r"(\d{1,3})[.)](?=\s|$)")
_LETTER = regex.compile(r"\((?:[a-z]|[ivx]{2,4}|\d{1,2})\)(?=\s|$)|[a-z]\)(?=\s)")
_ANY_LABEL = regex.compile(r"(?:\S+ )??\S+:(?=\s)")


class Paragraph(NamedTuple):
    line: int
    """The line of the document on which it starts, from 0."""
    start: int
    """The offset of that line."""
    kind: Kind
    label: str
    """What is printed before it: `3.`, `(b)` or `Q.`."""
    typed: bool
    """The label is in the document's own text."""
    text: str
    """Without the label. It is empty where a kind is set and no word has come yet."""
    role: str = ""
    """What its words show it to be, such as `title` or `oath`: see languages/en.toml."""


def paragraphs_in(text: str, kinds: Mapping[int, Kind], language: str, numbered: bool) -> list[Paragraph]:
    """`kinds` are those that were set by voice or by key, by offset. They overrule the words."""
    labels = _languages().get(language, _languages()["en"])["labels"]
    paragraphs, number, letter = [], 0, 0
    for each in _unnumbered(text, kinds):
        label, counts = each.label, bool(each.text or each.label)
        if each.kind == "narrative" and (label or (numbered and each.role != "oath")):
            label = label or f"{number + 1}."
            number = int(label[:-1]) if counts else number  # A typed number starts the count afresh.
        elif each.kind == "sub_item":
            label = label or f"({ascii_lowercase[letter % 26] * (letter // 26 + 1)})"
            letter = (ascii_lowercase.find(label.strip("()")) + 1 or letter + 1) if counts else letter
        if each.kind != "sub_item" and counts:
            letter = 0
        paragraphs.append(each._replace(label=label or labels.get(each.kind, "")))
    return paragraphs


def _unnumbered(text: str, kinds: Mapping[int, Kind]) -> Iterator[Paragraph]:
    """An empty line ends a paragraph. So does a single line break, before a label or beside a heading."""
    first: Paragraph | None = None
    lines: list[str] = []
    start, is_open = 0, False
    for number, line in enumerate(text.split("\n")):
        words, chosen = line.strip(), kinds.get(start)
        if words or chosen:
            asked = first is not None and (first.kind in _QUESTIONS or lines[-1].endswith("?"))
            kind, label, role = _read(words[:_OPENING], chosen, asked)
            if not is_open or chosen or label or kind != "narrative":
                if first:
                    yield first._replace(text="\n".join(lines).strip())
                first, lines = Paragraph(number, start, kind, label, bool(label), "", role), []
            lines.append(words[len(label) :].lstrip())
        is_open = bool(words and first and first.kind != "heading")
        start += len(line) + 1
    if first:
        yield first._replace(text="\n".join(lines).strip())


@lru_cache(maxsize=8192)
def _read(line: str, chosen: Kind | None, asked: bool) -> tuple[Kind, str, str]:
    """The kind, typed label and role of a paragraph that starts so. `asked`: a question comes before it."""
    kind, label, role = "narrative", "", ""
    if found := _pattern().match(line):
        role = found.lastgroup or ""
    if found and role in (*_QUESTIONS, "answer"):
        kind, label = role, found[0]
    elif found and role == "answer_or_initial" and (asked or chosen == "answer"):
        kind, label = "answer", found[0]
    elif role in ("title", "appendix", "heading"):
        kind = "heading"
    elif role in ("certificate", "signature"):
        kind = "certificate"
    elif found := _LETTER.match(line):
        kind, label = "sub_item", found[0]
    elif found := _NUMBER.match(line):
        label = found[0]
    if chosen and chosen != kind:  # A voice command may have written its label in other letters.
        own = _ANY_LABEL.match(line) if chosen in (*_QUESTIONS, "answer") else None
        return chosen, own[0] if own else "", role if chosen == "heading" else ""
    return kind, label, role  # type: ignore[return-value]


@cache
def _languages() -> dict[str, dict[str, Any]]:
    files = sorted((Path(__file__).parent / "languages").glob("*.toml"))
    return {file.stem: tomllib.loads(file.read_text("utf-8")) for file in files}


@cache
def _pattern() -> regex.Pattern[str]:
    """One named group for each role."""
    roles: dict[str, list[str]] = {"court_question": []}  # First, since one of its labels starts with "Q.".
    for language in _languages().values():
        for role, patterns in language["patterns"].items():
            roles.setdefault(role, []).extend(patterns)
    ending = dict.fromkeys(_WHOLE_LINE, r"[\s.:।-]*$")
    groups = (f"(?P<{role}>(?:{'|'.join(each)}){ending.get(role, '')})" for role, each in roles.items())
    return regex.compile("|".join(groups), regex.IGNORECASE)
