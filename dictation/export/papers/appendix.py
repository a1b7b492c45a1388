"""Draft a judgment's lists of witnesses, exhibits and objects. What the text does not say is left blank."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Literal, NamedTuple

import regex

from dictation.export.papers.wording import cues, sentences_in
from scribe_live.numbers import is_negation

Group = Literal["witnesses", "exhibits", "objects"]

_LONGEST_RANGE = 300
_REACH = 200
_SERIES_ORDER = "PADBCX"  # The prosecution or plaintiff, the defence, and then the court.
_PLURAL = r"(?P<plural>s\.?)?"
_NUMBER = r"(?P<number>\d{1,3})(?P<part>\([a-z]\)|/[A-Z]\b|/\d{1,2}\b)?+(?!\d)"
_REFERENCES: dict[Group, regex.Pattern[str]] = {
    "exhibits": regex.compile(
        rf"\b(?P<name>Ex(?:hibit|[th])?){_PLURAL}(?P<joint>\.? ?(?P<series>[A-Z]W?)-?){_NUMBER}"
    ),
    "witnesses": regex.compile(
        rf"\b(?P<name>(?P<series>[PDCR])\.?W\.?){_PLURAL}(?P<joint>[ -]?){_NUMBER}(?<!/\w+)"
    ),
    "objects": regex.compile(rf"\b(?P<name>(?P<series>M)\.?O\.?){_PLURAL}(?P<joint>[ -]?){_NUMBER}"),
}
_JOINER = r"(?:,? (?:and|&|और|व|ಮತ್ತು)|,|(?P<range> (?:to|से|മുതൽ|ರಿಂದ))) "
_NAME = r"(?:(?:Dr|Mr|Mrs|Ms|Smt|Sri|Shri|\p{Lu})\. ?)*\p{Lu}\p{Ll}+(?: \p{Lu}\p{Ll}+| \p{Lu}\.){0,3}"
_IN_PHRASE = r"[^,;:.()]|\.(?=\S)|(?<=\b\p{L}{1,3})\."
_PHRASE = rf"(?:(?! (?:who|which|that|and|but|was|were|is|has|had)\b)(?:{_IN_PHRASE})){{3,60}}"
_PHRASE_END = r"(?=[,;:.]| (?:who|which|that|and|but)\b|$)"


@dataclass
class Item:
    label: str
    description: str = ""
    proved_by: list[str] = field(default_factory=list)


class _Mention(NamedTuple):
    """One reference, or a list or range of them."""

    group: Group
    start: int
    end: int
    items: list[Item]


def draft_appendix(text: str, language: str) -> dict[Group, list[Item]]:
    found: dict[Group, dict[tuple[int, str, int, str], Item]] = {
        "witnesses": {},
        "exhibits": {},
        "objects": {},
    }
    for sentence in sentences_in(text):
        mentions = list(_mentions(sentence, found))
        for mention in mentions:
            if len(mention.items) == 1:
                item = mention.items[0]
                item.description = item.description or _description(sentence, mention)
        if mentions and not any(is_negation(word.strip(".,;"), language) for word in sentence.split()):
            _note_proofs(sentence, mentions)
    return {group: [items[key] for key in sorted(items)] for group, items in found.items()}


def _mentions(sentence: str, found: dict[Group, dict[tuple[int, str, int, str], Item]]) -> Iterator[_Mention]:
    taken: set[int] = set()  # The PW1 of Ex.PW1/A is no mention of its own.
    for group, pattern in _REFERENCES.items():
        for first in pattern.finditer(sentence):
            if first.start() in taken:
                continue
            numbers, end = _listed(sentence, first)
            taken.update(range(first.start(), end))
            series = first["series"]
            joint = first["joint"] if group == "exhibits" or not first["plural"] else ""
            prefix = first["name"] + "." * (group == "exhibits" and first["plural"] == "s.") + joint
            items = [
                found[group].setdefault(
                    (_SERIES_ORDER.find(series[0]), series, number, part), Item(f"{prefix}{number}{part}")
                )
                for number, part in numbers
            ]
            yield _Mention(group, first.start(), end, items)


def _listed(sentence: str, first: regex.Match[str]) -> tuple[list[tuple[int, str]], int]:
    """A bare number goes on with a list only after a plural: "PW1, 45 years" is one witness."""
    name, series = regex.escape(first["name"]), first["series"]
    prefix = rf"(?:{name}(?:\.? ?{series})?[ -]?|{series}-?){'?' if first['plural'] else ''}"
    following = regex.compile(_JOINER + prefix + _NUMBER)
    numbers, end = [(int(first["number"]), first["part"] or "")], first.end()
    while more := following.match(sentence, end):
        last, number = numbers[-1][0], int(more["number"])
        if more["range"] and number - last <= _LONGEST_RANGE:
            numbers += [(between, "") for between in range(last + 1, number)]
        numbers.append((number, more["part"] or ""))
        end = more.end()
    return numbers, end


@cache
def _describers(group: Group) -> list[tuple[bool, regex.Pattern[str]]]:
    """Patterns for the words after a reference (True) or before it, the surest first."""
    things = [word for listed in cues("things") for word in listed.split()]
    thing = r"(?i:\L<things>(?: \L<things>)*)(?![\p{L}\p{M}])(?: dated \d[\d./-]*\d)?"
    own = _NAME if group == "witnesses" else thing
    # The comma of "According to PW1, Babu, the accused, ran" starts no description.
    comma = r"(?<!\b(?:to|by|per|of|from|with|for) \S+(?: \d+)?),"
    named = rf"(?: is| was)? (?P<it>{own})(?![\w'’])" if group == "witnesses" else rf" (?P<it>{own})"
    after = [
        r" \((?P<it>[^()]{3,100})\)",
        rf"{comma} (?P<it>{own}, the {_PHRASE}),",
        rf"{comma} (?P<it>{own})(?:,|\.$)",
        named,
        rf" (?:is|was) (?:the|an?) (?P<it>{_PHRASE}){_PHRASE_END}",
        rf"{comma} (?:the|an?) (?P<it>{_PHRASE})[,.]",
        r", (?P<it>[^\p{Latin}\d,.]{3,40}),",
    ]
    before = [rf"\b(?P<it>{own}),? (?:\(|(?:(?:was|is) )?(?:marked|examined) as )$", rf"\b(?P<it>{own})-$"]
    return [
        (pattern in after, regex.compile(pattern, things=things, ignore_unused=True))
        for pattern in after + before
    ]


def _description(sentence: str, mention: _Mention) -> str:
    for is_after, pattern in _describers(mention.group):
        if is_after:
            found = pattern.match(sentence, mention.end, mention.end + _REACH)
        else:
            found = pattern.search(sentence, max(0, mention.start - _REACH), mention.start)
        if found:
            words = found["it"].strip().removesuffix(".")
            return words[0].upper() + words[1:]
    return ""


def _note_proofs(sentence: str, mentions: list[_Mention]) -> None:
    """A witness is named where the sentence has no other, or says "through" or "proved by" that one."""
    in_order = sorted(mentions, key=lambda mention: mention.start)
    witnesses = [mention for mention in in_order if mention.group == "witnesses"]
    proves = regex.search("|".join(cues("proves")), sentence, regex.IGNORECASE)
    proved_by = regex.compile(rf"(?:{'|'.join(cues('proved_by'))}) $")
    for mention, following in zip(in_order, [*in_order[1:], None], strict=True):
        if (
            proves
            and following
            and following in witnesses
            and proved_by.search(sentence, mention.end, following.start)
        ):
            provers = following.items
        else:
            provers = witnesses[0].items if proves and len(witnesses) == 1 else []
        for item in mention.items if mention.group == "exhibits" else ():
            item.proved_by += [each.label for each in provers if each.label not in item.proved_by]
