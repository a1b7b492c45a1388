"""Find a voice command among the tokens, and tell it from the same words in testimony."""

import msgspec

from dictation.formatting.commands.effects import Abbreviations, Action, effect_of
from dictation.formatting.output import Fragment, Output, Step, text_of
from dictation.formatting.patterns import Pattern, any_fits
from dictation.formatting.tokens import Phrases, TokenStream, fold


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
    titles: tuple[str, ...] = ()
    """Abbreviations whose dot ends no sentence."""
    abbreviations: tuple[str, ...] = ()
    """Others, which may end a sentence. A spoken mark leaves the dot of both kinds."""
    commands: dict[str, Command] = {}
    stock: dict[str, str] = {}
    """Stock paragraphs, by their phrase."""

    def __post_init__(self) -> None:
        for pattern in self.never:
            Pattern(pattern)


class Commands:
    def __init__(self, file: CommandFile) -> None:
        stock = {
            f"stock {phrase}": Command(say=(phrase,), does="paragraph", writes=text.strip())
            for phrase, text in file.stock.items()
            if text.strip()
        }
        self._dotted = Abbreviations(
            frozenset(map(fold, file.titles)), frozenset(map(fold, file.abbreviations))
        )
        self._commands = file.commands | stock
        self._phrases = Phrases({say: name for name, entry in self._commands.items() for say in entry.say})
        self._only = {name: [*map(Pattern, entry.only)] for name, entry in self._commands.items()}
        self._never = {name: [*map(Pattern, file.never + e.never)] for name, e in self._commands.items()}

    def starts_at(self, stream: TokenStream, index: int) -> bool:
        return self._phrases.find(stream, index) is not None

    def step_at(self, stream: TokenStream, output: Output, start: int) -> Step | None:
        """What the command that starts here does, if one does."""
        found = self._phrases.find(stream, start)
        if not found:
            return None
        name, end = found
        if self._is_testimony(name, stream, output, start, end):
            return None
        command = self._commands[name]
        effect = effect_of(command.does, output, command.writes, self._dotted)
        if effect is None:
            return None
        for _ in range(3):
            # A quote with a space before it opens the next words, and is none of a closing command's.
            if command.does != "close" or not stream[end].gap:
                end = stream.skip(end, *effect.swallows)
        words = stream[start].gap + stream.text(start, end)
        taken = output.latest(effect.replaces)
        undone = text_of(taken) + ("" if command.does == "scratch" else words)
        fragment = Fragment(
            start=taken[0].start if taken else stream[start].start,
            end=stream[end - 1].end,
            text=effect.text,
            kind="command",
            command_id=(stream[start].start, name),
            undone=None if command.does == "undo" else undone,
            next_letter=effect.next_letter,
            closes_gap=effect.closes_gap,
        )
        return Step([fragment], end, effect.replaces)

    def _is_testimony(self, name: str, stream: TokenStream, output: Output, start: int, end: int) -> bool:
        if stream.is_hyphen(end) or stream.is_hyphen(start - 1):
            return True
        if any_fits(self._never[name], stream, output, start, end):
            return True
        return bool(self._only[name]) and not any_fits(self._only[name], stream, output, start, end)
