"""A court's house style. The defaults are in style.toml."""

from string import Formatter
from typing import Literal

import msgspec

from scribe_live.scripts import check_loanwords

# For each template: what it may show, and groups of which it must show one, so that no value is lost.
_FIELDS: dict[str, tuple[str, ...]] = {
    "date": ("d dd", "m mm month", "yyyy"),
    "time": ("h hh", "mm"),
    "money": ("amount",),
    "own_money": ("amount",),
    "section": ("number",),
    "sections": ("number",),
    "under_section": ("number",),
    "lettered": ("number", "letter"),
    "witness": ("letters dotted", "number"),
    "exhibit": ("letters", "number"),
    "exhibits": ("letters", "number"),
    "witness_exhibit": ("witness", "mark"),
    "object": ("number",),
    "case": ("number", "year"),
    "citation": ("year", "court", "number"),
}
_OPTIONAL = {"own_money": "word"}


class Style(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    date: str
    time: str
    am: str
    pm: str
    money: str
    own_money: str
    grouping: Literal["indian", "international", "none"]
    section: str
    sections: str
    under_section: str
    read_with: str
    lettered: str
    witness: str
    exhibit: str
    exhibits: str
    witness_exhibit: str
    object: str
    case: str
    case_types: dict[str, str]
    citation: str
    guessed_punctuation: bool
    numbered_paragraphs: bool
    loanwords: dict[str, str]

    def __post_init__(self) -> None:
        for name, groups in _FIELDS.items():
            _check_template(name, getattr(self, name), groups)
        check_loanwords(self.loanwords)

    def grouped(self, whole: int) -> str:
        if self.grouping == "none":
            return str(whole)
        if self.grouping == "international" or whole < 100_000:
            return f"{whole:,}"
        upper = str(whole // 1000)
        pairs = [upper[max(0, end - 2) : end] for end in range(len(upper), 0, -2)]
        return ",".join([*reversed(pairs), f"{whole % 1000:03}"])


def _check_template(name: str, template: str, groups: tuple[str, ...]) -> None:
    if name == "under_section" and not template:
        return
    allowed = " ".join([*groups, _OPTIONAL.get(name, "")]).split()
    try:
        parts = [part[1:] for part in Formatter().parse(template) if part[1] is not None]
    except ValueError:
        raise ValueError(f"`{name}` has a brace without its pair") from None
    for field, spec, conversion in parts:
        if field not in allowed or spec or conversion:
            raise ValueError(f"`{name}` cannot show {{{field}}} that way; it takes {_listed(allowed)}")
    shown = {field for field, _, _ in parts}
    for group in map(str.split, groups):
        if shown.isdisjoint(group):
            raise ValueError(f"`{name}` must show {_listed(group)}")


def _listed(fields: list[str]) -> str:
    return " or ".join(f"{{{field}}}" for field in fields)
