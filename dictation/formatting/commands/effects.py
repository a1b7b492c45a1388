"""What each kind of command does to the end of the output."""

from dataclasses import dataclass, replace
from itertools import islice, takewhile
from typing import Literal

from dictation.formatting.output import Fragment, Next, Output, text_of
from dictation.formatting.tokens import GUESSED_MARKS, STOPS, fold

Action = Literal["mark", "open", "close", "join", "line", "paragraph", "scratch", "undo"]

LONGEST_SCRATCH = 60
LONGEST_UNDO = 40
"""In words and marks."""

_COMMA = frozenset(",")
_QUOTES = frozenset('"“”')
_CLOSERS = frozenset('"”)')


@dataclass(frozen=True, slots=True)
class Effect:
    text: str
    replaces: int = 0
    """How many fragments before the phrase go with it."""
    swallows: frozenset[str] = GUESSED_MARKS
    """The guessed marks after the phrase that go with it."""
    next_letter: Next = "unchanged"
    closes_gap: bool = False


@dataclass(frozen=True, slots=True)
class Abbreviations:
    """The words that are written with a dot."""

    titles: frozenset[str]
    abbreviations: frozenset[str]
    before_numbers: frozenset[str]


def _guessed(output: Output, marks: frozenset[str] = GUESSED_MARKS, *, skip: int = 0) -> int:
    """How many of the last fragments are marks that the recogniser guessed."""
    run = takewhile(
        lambda fragment: fragment.kind == "raw" and fragment.text.strip() in marks,
        islice(output.backwards(), skip, None),
    )
    return len(list(islice(run, 3)))


def _letter_after(text: str) -> Next:
    return "capital" if text[-1:] in STOPS else "small"


def _ends_abbreviation(output: Output, marks: int, dotted: frozenset[str]) -> bool:
    """Whether the first of the last `marks` fragments is the dot of "Ltd." or "M.B.B.S."."""
    texts = (fragment.text for fragment in islice(output.backwards(), marks - 1, marks + 2))
    dot, word, before = [*texts, "", ""][:3]
    is_spelt = len(word) == 1 and word.isalpha() and before == "."
    return dot == "." and (is_spelt or fold(word.strip()) in dotted)


def _mark(output: Output, mark: str, dotted: frozenset[str]) -> Effect:
    guessed = _guessed(output)
    if guessed and _ends_abbreviation(output, guessed, dotted):
        guessed -= 1
    if (
        output.last.kind == "command"
        and output.last.text in _CLOSERS
        and (inside := _guessed(output, skip=1))
    ):
        return Effect(output.last.text + mark, inside + 1, next_letter=_letter_after(mark))
    is_there = output.ending(without=guessed).endswith(mark)
    return Effect("" if is_there else mark, guessed, next_letter=_letter_after(mark))


def _open(output: Output, mark: str) -> Effect:
    guessed = _guessed(output, _COMMA)
    if not guessed and output.last.text.startswith(" "):
        guessed = _guessed(output, _like(mark))
    is_apart = output.ending(1, without=guessed).strip() and not output.last.closes_gap
    swallows = GUESSED_MARKS | _like(mark)
    return Effect(" " * bool(is_apart) + mark, guessed, swallows, output.last.next_letter, closes_gap=True)


def _close(output: Output, mark: str) -> Effect:
    guessed = _guessed(output, _COMMA | _like(mark))
    if output.ending(1, without=guessed) in STOPS:
        return Effect(mark, guessed, GUESSED_MARKS | _like(mark), output.last.next_letter)
    return Effect(mark, guessed, _COMMA | _like(mark))


def _like(mark: str) -> frozenset[str]:
    """Whisper may write the quote or bracket as well as the words that ask for it."""
    return _QUOTES if mark in _QUOTES else frozenset({mark})


def _join(output: Output, mark: str) -> Effect:
    return Effect(mark, _guessed(output), closes_gap=True)


def _line(output: Output, label: str, newlines: int) -> Effect:
    ending = output.ending(2)
    present = len(ending) - len(ending.rstrip("\n")) if newlines > 1 else 0
    text = "\n" * (newlines - present if ending else 0) + label
    is_open_sentence = label[-1:].isalnum()
    return Effect(text, next_letter="small" if is_open_sentence else "capital", closes_gap=not label)


def _scratch(output: Output, dotted: Abbreviations) -> Effect:
    """Back to the start of the sentence. In text with no marks, back to the last pause."""
    recent = list(
        islice(takewhile(lambda fragment: fragment.kind != "sealed", output.backwards()), LONGEST_SCRATCH)
    )
    words = [count for count, fragment in enumerate(recent, 1) if any(map(str.isalnum, fragment.text))]
    count = len(recent) if words else 0
    if count == LONGEST_SCRATCH:
        count = next((count for count in words if recent[count - 1].after_pause), count)
    if words and recent[words[0] - 1].kind == "command":
        count = words[0]  # A stock paragraph goes whole, and alone.
    elif words:
        count = next((at for at in range(words[0], len(recent)) if _ends_sentence(recent, at, dotted)), count)
    return Effect("", count, next_letter="capital", closes_gap=not output.ending(1, without=count).strip())


def _ends_sentence(backwards: list[Fragment], index: int, dotted: Abbreviations) -> bool:
    """Whether a sentence ends with this fragment. In doubt it does, so that a scratch takes less."""
    fragment, following, titles = backwards[index], backwards[index - 1].text.strip(), dotted.titles
    before = [fragment.text.strip() for fragment in backwards[index + 1 : index + 4]] + ["", "", ""]
    if fragment.text in _CLOSERS:
        return before[0] in STOPS
    if fragment.kind == "command":
        return fragment.next_letter == "capital" or "\n" in fragment.text
    if fragment.kind == "form":
        return fragment.text.endswith(".") and following[:1].isupper() and fragment.text != " v."
    if fragment.text != ".":
        return fragment.text.strip() in STOPS
    is_initial = (
        len(before[0]) == 1 and before[1] == "." and (len(before[2]) == 1 or fold(before[2]) in titles)
    )
    is_inside = backwards[index - 1].text[:1].isalnum()
    is_label = following[:1].isdigit() and before[0] != "no" and fold(before[0]) in dotted.before_numbers
    return not (is_initial or is_inside or is_label or fold(before[0]) in (*titles, "v"))


def _undo(output: Output) -> Effect | None:
    recent = list(islice(output.backwards(), LONGEST_UNDO))
    for count, fragment in enumerate(recent, 1):
        if fragment.undone is not None:
            since = recent[: count - 1][::-1]
            if since and fragment.closes_gap and since[0].text[:1].isalnum():
                since[0] = replace(since[0], text=" " + since[0].text)
            return Effect(fragment.undone + text_of(since), count)
    return None


def effect_of(action: Action, output: Output, writes: str, dotted: Abbreviations) -> Effect | None:
    """None if there is nothing to act on, so that the words stay."""
    match action:
        case "scratch":
            return _scratch(output, dotted)
        case "mark":
            return _mark(output, writes, dotted.titles | dotted.abbreviations)
        case "undo":
            return _undo(output)
        case "line" | "paragraph":
            return _line(output, writes, 1 if action == "line" else 2)
        case _:
            return {"open": _open, "close": _close, "join": _join}[action](output, writes)
