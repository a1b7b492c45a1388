"""The patterns of written forms, compiled to functions that give every way to match at a token.

docs/reference/files.md explains the notation.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, Protocol

import regex

_MOST_REPEATS = 20
_SYMBOL = regex.compile(
    r"<(?:(?P<field>\w+):)?(?P<rule>\w+)(?: (?P<low>\d+)-(?P<high>\d+)| /(?P<shape>.*?)/)?>"
    r'|"(?P<word>[^"]+)"|(?P<word>[^\s()\[\]|<>!&@"*]+)|\S'
)


class Piece(NamedTuple):
    """What is written for the tokens up to the index `end`."""

    gap: str
    text: str
    end: int


class Match(NamedTuple):
    end: int
    pieces: tuple[Piece, ...] = ()
    fields: tuple[tuple[str, str], ...] = ()
    ending: str = ""
    """The case ending of the last number. It closes the form, unless `<ending>` takes it."""
    doubtful: bool = False
    respelt: bool = False
    """A word was taken for another that sounds like it, so the form is written and marked."""

    @property
    def text(self) -> str:
        return "".join(gap * bool(at) + text for at, (gap, text, _) in enumerate(self.pieces))

    def then(self, other: "Match", *fields: tuple[str, str]) -> "Match":
        doubts = self.doubtful or other.doubtful, self.respelt or other.respelt
        return Match(other.end, self.pieces + other.pieces, self.fields + fields, other.ending, *doubts)


class Source(Protocol):
    """The tokens that a pattern is matched against."""

    first: int
    """The earliest token that `@` may look back on."""
    has_context: bool

    def rule(self, name: str, index: int) -> list[Match]: ...

    def word(self, word: str, index: int) -> list[Match]: ...


Node = Callable[[Source, Match], Iterable[Match]]


class Pattern:
    """Raises ValueError if the text is no pattern."""

    def __init__(self, text: str) -> None:
        self.rules: set[str] = set()
        self.words: set[str] = set()
        self.fields: set[str] = set()
        self.shapes: set[regex.Pattern[str]] = set()
        self._symbols = list(_SYMBOL.finditer(text))[::-1]
        self.match = self._sequence("")

    def _peek(self) -> str:
        return self._symbols[-1][0] if self._symbols else ""

    def _take(self, symbol: str) -> bool:
        return self._peek() == symbol and (not symbol or bool(self._symbols.pop()))

    def _sequence(self, closer: str) -> Node:
        nodes = []
        while not self._take(closer):
            nodes.append(self._item())

        def sequence(source: Source, before: Match) -> Iterable[Match]:
            matches = [before]
            for node in nodes:
                if not (matches := [after for match in matches for after in node(source, match)]):
                    break
            return dict.fromkeys(matches)

        return sequence

    def _item(self) -> Node:
        is_negated = self._take("!")
        looks_back = self._take("@")
        is_condition = self._take("&") or is_negated or looks_back
        choices = [self._atom()]
        while self._take("|"):
            choices.append(self._atom())

        def choice(source: Source, before: Match) -> Iterator[Match]:
            for node in choices:
                yield from node(source, before)

        def holds(source: Source, index: int) -> bool:
            starts = range(index - 1, max(source.first, index - 6) - 1, -1) if looks_back else [index]
            ends = (match.end for start in starts for match in choice(source, Match(start)))
            return any(end == index or not looks_back for end in ends) != is_negated

        if is_condition:
            return lambda source, before: [before] * (not source.has_context or holds(source, before.end))
        return choice if choices[1:] else choices[0]

    def _atom(self) -> Node:
        if self._take("("):
            return self._sequence(")")
        if self._take("["):
            return _repeated(self._sequence("]"), _MOST_REPEATS if self._take("*") else 1)
        if not self._symbols:
            raise ValueError("it ends too soon")
        symbol = self._symbols.pop()
        if word := symbol["word"]:
            self.words.add(word)
            return lambda source, before: (
                () if before.ending else map(before.then, source.word(word, before.end))
            )
        if not symbol["rule"]:
            raise ValueError(f"{symbol[0]} is out of place")
        return self._reference(symbol)

    def _reference(self, symbol: regex.Match[str]) -> Node:
        rule, field = symbol["rule"], symbol["field"] or symbol["rule"]
        limits = symbol["low"] and range(int(symbol["low"]), int(symbol["high"]) + 1)
        try:
            shape = regex.compile(r"\d{1,18}" if limits else symbol["shape"] or ".*", regex.DOTALL)
        except regex.error as error:
            raise ValueError(f"{symbol[0]} has a faulty regular expression ({error})") from None
        self.rules.add(rule)
        self.shapes.add(shape)
        self.fields |= {field, *shape.groupindex}

        def reference(source: Source, before: Match) -> Iterator[Match]:
            if before.ending:
                if rule == "ending" and shape.fullmatch(before.ending):
                    yield before.then(Match(before.end), (field, before.ending))
                return
            for match in source.rule(rule, before.end):
                if (found := shape.fullmatch(text := match.text)) and (not limits or int(text) in limits):
                    yield before.then(match, (field, text), *found.groupdict("").items())

        return reference


def _repeated(node: Node, most: int) -> Node:
    def repeated(source: Source, before: Match) -> Iterator[Match]:
        matches: Iterable[Match] = [before]
        for _ in range(most):
            yield from matches
            if not (matches := dict.fromkeys(after for match in matches for after in node(source, match))):
                return
        yield from matches

    return repeated
