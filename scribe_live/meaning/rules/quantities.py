"""What became of each number, date, amount and reference that a difference touches."""

from collections.abc import Sequence

import msgspec
import regex

from scribe_live.language.normalise import word_key
from scribe_live.meaning.reasons import change
from scribe_live.meaning.rules.lattice import Alignment, Side, Stretch
from scribe_live.meaning.rules.values import Value
from scribe_live.meaning.rules.word_lists import listed

_NUMBER = regex.compile(r"(?:^-)?\d+(?:\.\d+)?")
# Without one of these a value is less exact; with another, it is another value.
_MARKS = (regex.compile(r"[₹$£€%]"), regex.compile(r"\b[ap]m\b"))
_STYLE = regex.compile(r":00|:|(?<=\d)th\b|[₹$£€%]|\b[ap]m\b|(?![\x00-\x7f])[\p{L}\p{M}]")
_LONGEST_SEARCH = 50


class Quantities(msgspec.Struct):
    """`kept` has the reference's values that are not plainly kept. `changes` describes what is certain."""

    kept: dict[Value, bool | None] = {}
    changes: list[str] = []


def is_unsure(side: Side, value: Value) -> bool:
    """Whether it may be no number at all: "one of them", दे दो."""
    return value.end - value.start == 1 and side.words[value.start].key in listed("unsure_numbers")


def _touched(alignment: Alignment, changed: Sequence[Stretch]) -> tuple[dict[Value, bool], dict[Value, bool]]:
    """On each side, the values that a difference reaches, and whether other words stand in their place."""
    said, heard = alignment.said, alignment.heard
    left: dict[Value, bool] = {}
    right: dict[Value, bool] = {}
    for each in changed:
        spans = range(each.start, each.end), range(each.heard_start, each.heard_end)
        for found, side, span, other in ((left, said, *spans), (right, heard, *spans[::-1])):
            places = span or [span.start] * side.is_inside_value(span.start)
            found |= {side.value_at[at]: bool(other) for at in places if at in side.value_at}
    # "five hundred" is whole in "five hundred thousand", and is changed all the same.
    for each in (stretch for stretch in alignment.stretches if stretch.reason):
        mine, theirs = said.value_at.get(each.start), heard.value_at.get(each.heard_start)
        if mine and theirs and (mine in left or theirs in right):
            left.setdefault(mine, True)
            right.setdefault(theirs, True)
    return left, right


def _agree(mine: str, theirs: str) -> bool:
    for marks in _MARKS:
        if (left := marks.findall(mine)) and (right := marks.findall(theirs)) and left != right:
            return False
    return _STYLE.sub(" ", mine).split() == _STYLE.sub(" ", theirs).split()


def _may_be_same(mine: Value, theirs: Value) -> bool:
    same_unit = mine.unit == theirs.unit or not (mine.unit and theirs.unit)
    return same_unit and any(_agree(left, right) for left in mine.keys for right in theirs.keys)


def _numbers(values: Sequence[Value]) -> list[str]:
    return [number for value in values for number in _NUMBER.findall(value.keys[0])]


def follow_quantities(alignment: Alignment, changed: Sequence[Stretch]) -> Quantities:
    said, heard = alignment.said, alignment.heard
    left, right = _touched(alignment, changed)
    found = Quantities(dict.fromkeys(left))
    lost: list[Value] = []
    added = sorted(right, key=lambda value: value.start)
    for value in sorted(left, key=lambda value: value.start):
        if twin := next((each for each in added[:_LONGEST_SEARCH] if _may_be_same(value, each)), None):
            added.remove(twin)
        else:
            lost.append(value)
    regrouped = len(lost) != len(added) and _numbers(lost) == _numbers(added)
    words = (word_key(word) for each in changed for quote in alignment.quotes(each) for word in quote.split())
    if regrouped or not listed("unread_numbers").isdisjoint(words):
        return found
    if not (lost and added):
        # Outside English, the words in a number's place may be that number in a spelling that is not listed.
        readable = all(side.text.language == "en" for side in (said, heard))
        lost = [value for value in lost if not is_unsure(said, value) and (readable or not left[value])]
        added = [value for value in added if not is_unsure(heard, value) and (readable or not right[value])]
    if lost or added:
        found.kept |= dict.fromkeys(lost, False)
        quotes = (
            ", ".join(side.text.quote(value.start, value.end) for value in values)
            for side, values in ((said, lost), (heard, added))
        )
        found.changes.append(f"a number changed: {change(*quotes)}")
    return found
