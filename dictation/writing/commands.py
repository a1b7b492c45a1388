"""Voice commands: which phrases are commands here, and what each does to the page."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import islice, takewhile
from typing import Literal

import msgspec

from dictation.writing.heard import GUESSED_MARKS, STOPS, Heard, Phrases
from dictation.writing.page import Next, Page, Piece, Step, text_of
from dictation.writing.patterns import Pattern, any_fits

Action = Literal["mark", "open", "close", "join", "line", "paragraph", "scratch", "undo"]

LONGEST_SCRATCH = 60
LONGEST_UNDO = 40
"""In words and marks."""


class Command(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    say: tuple[str, ...]
    does: Action = "mark"
    writes: str = ""
    only: tuple[str, ...] = ()
    """If there are any, one of these patterns must fit."""
    never: tuple[str, ...] = ()
    """Where one of these patterns fits, the phrase is testimony."""

    def __post_init__(self) -> None:
        for pattern in self.only + self.never:
            Pattern(pattern)
        if not self.writes and self.does in ("mark", "open", "close", "join"):
            raise ValueError("`writes` must give the mark to write")


class CommandFile(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    never: tuple[str, ...] = ()
    """Patterns that hold for every command."""
    commands: dict[str, Command] = {}
    stock: dict[str, str] = {}
    """Stock paragraphs, by their phrase."""

    def __post_init__(self) -> None:
        for pattern in self.never:
            Pattern(pattern)


@dataclass(frozen=True, slots=True)
class _Effect:
    text: str
    replaces: int = 0
    """How many pieces before the phrase go with it."""
    swallows: frozenset[str] = GUESSED_MARKS
    """The guessed marks after the phrase that go with it."""
    next_letter: Next = "as heard"
    closes_gap: bool = False


class Commands:
    def __init__(self, file: CommandFile) -> None:
        stock = {
            f"stock {phrase}": Command(say=(phrase,), does="paragraph", writes=text.strip())
            for phrase, text in file.stock.items()
            if text.strip()
        }
        self._commands = file.commands | stock
        self._phrases = Phrases({say: name for name, entry in self._commands.items() for say in entry.say})
        self._only = {name: [*map(Pattern, entry.only)] for name, entry in self._commands.items()}
        self._never = {name: [*map(Pattern, file.never + e.never)] for name, e in self._commands.items()}

    def starts_at(self, heard: Heard, index: int) -> bool:
        return self._phrases.find(heard, index) is not None

    def obey(self, heard: Heard, page: Page, start: int) -> Step | None:
        """What the command that starts here does, if one does."""
        found = self._phrases.find(heard, start)
        if not found:
            return None
        name, end = found
        if self._is_testimony(name, heard, page, start, end):
            return None
        command = self._commands[name]
        effect = _EFFECTS[command.does](page, command.writes)
        if effect is None:
            return None
        words = heard[start].gap + heard.text(start, end)
        for _ in range(3):
            end = heard.skip(end, *effect.swallows)
        taken = page.latest(effect.replaces)
        undone = text_of(taken) + ("" if command.does == "scratch" else words)
        piece = Piece(
            start=taken[0].start if taken else heard[start].start,
            end=heard[end - 1].end,
            text=effect.text,
            kind="command",
            said=(heard[start].start, name),
            undone=None if command.does == "undo" else undone,
            next_letter=effect.next_letter,
            closes_gap=effect.closes_gap,
        )
        return Step([piece], end, effect.replaces)

    def _is_testimony(self, name: str, heard: Heard, page: Page, start: int, end: int) -> bool:
        if heard.is_hyphen(end) or heard.is_hyphen(start - 1):
            return True
        if any_fits(self._never[name], heard, page, start, end):
            return True
        return bool(self._only[name]) and not any_fits(self._only[name], heard, page, start, end)


def _guessed(page: Page, marks: frozenset[str] = GUESSED_MARKS) -> int:
    """How many of the last pieces are marks that the recogniser guessed."""
    run = takewhile(lambda piece: piece.kind == "heard" and piece.text.strip() in marks, page.backwards())
    return len(list(islice(run, 3)))


def _letter_after(text: str) -> Next:
    return "capital" if text[-1:] in STOPS else "small"


def _mark(page: Page, mark: str) -> _Effect:
    guessed = _guessed(page)
    is_there = page.ending(without=guessed).endswith(mark)
    return _Effect("" if is_there else mark, guessed, next_letter=_letter_after(mark))


def _open(page: Page, mark: str) -> _Effect:
    guessed = _guessed(page, frozenset(","))
    gap = " " if page.ending(1, without=guessed).strip() and not page.last.closes_gap else ""
    return _Effect(gap + mark, guessed, next_letter=page.last.next_letter, closes_gap=True)


def _close(page: Page, mark: str) -> _Effect:
    guessed = _guessed(page, frozenset(","))
    if page.ending(1, without=guessed) in STOPS:
        return _Effect(mark, guessed, next_letter=page.last.next_letter)
    return _Effect(mark, guessed, swallows=frozenset(","))


def _join(page: Page, mark: str) -> _Effect:
    return _Effect(mark, _guessed(page), closes_gap=True)


def _line(page: Page, label: str, newlines: int = 1) -> _Effect:
    ending = page.ending(2)
    present = len(ending) - len(ending.rstrip("\n")) if newlines > 1 else 0
    text = "\n" * (newlines - present if ending else 0) + label
    is_open_sentence = label[-1:].isalnum()
    return _Effect(text, next_letter="small" if is_open_sentence else "capital", closes_gap=not label)


def _scratch(page: Page, _: str) -> _Effect:
    """Back to the start of the sentence. In text with no marks, back to the last pause."""
    recent = list(islice(takewhile(lambda piece: piece.kind != "sealed", page.backwards()), LONGEST_SCRATCH))
    words = [count for count, piece in enumerate(recent, 1) if any(map(str.isalnum, piece.text))]
    count = len(recent) if words else 0
    if count == LONGEST_SCRATCH:
        count = next((count for count in words if recent[count - 1].after_pause), count)
    if words and recent[words[0] - 1].kind == "command" and recent[words[0] - 1].undone:
        count = words[0]  # A stock paragraph goes whole, and alone.
    elif words:
        count = next((at for at in range(words[0], len(recent)) if _ends_sentence(recent, at)), count)
    return _Effect("", count, next_letter="capital", closes_gap=not page.ending(1, without=count).strip())


def _ends_sentence(backwards: list[Piece], index: int) -> bool:
    """Whether a sentence ends with this piece. The dots of "Dr. K. Rao" end none."""
    piece = backwards[index]
    before = backwards[index + 1].text.strip() if index + 1 < len(backwards) else ""
    if piece.text in ('"', "”", ")"):
        return before in STOPS
    if piece.kind == "command":
        return piece.next_letter == "capital"
    if piece.kind == "form":
        following = backwards[index - 1]
        return piece.text.endswith("m.") and following.text.strip()[:1].isupper()
    is_abbreviation = piece.text == "." and len(before) <= 3 and before[:1].isupper() and before[1:].islower()
    is_initial = piece.text == "." and len(before) == 1 and before.isupper()
    return piece.text.strip() in STOPS and not is_abbreviation and not is_initial


def _undo(page: Page, _: str) -> _Effect | None:
    recent = list(islice(page.backwards(), LONGEST_UNDO))
    for count, piece in enumerate(recent, 1):
        if piece.undone is not None:
            since = recent[: count - 1][::-1]
            if since and piece.closes_gap and since[0].text[:1].isalnum():
                since[0] = replace(since[0], text=" " + since[0].text)
            return _Effect(piece.undone + text_of(since), count)
    return None


_EFFECTS: Mapping[Action, Callable[[Page, str], _Effect | None]] = {
    "mark": _mark,
    "open": _open,
    "close": _close,
    "join": _join,
    "line": _line,
    "paragraph": lambda page, label: _line(page, label, newlines=2),
    "scratch": _scratch,
    "undo": _undo,
}
