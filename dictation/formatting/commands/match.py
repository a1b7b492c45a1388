"""Find a voice command among the tokens, and tell it from the same words in testimony."""

from typing import Literal

import msgspec

from dictation.formatting.commands.effects import Abbreviations, Action, effect_of
from dictation.formatting.kinds import Kind
from dictation.formatting.output import Fragment, Output, Step, text_of
from dictation.formatting.patterns import Pattern, Surroundings, any_fits
from dictation.formatting.sentences import SentenceFile, SentenceRule, starts_sentence, words_before
from dictation.formatting.sounds import Alike, SoundAlikes
from dictation.formatting.tokens import STOPS, Phrases, TokenStream, fold


class Command(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    say: tuple[str, ...]
    does: Action = "mark"
    writes: str = ""
    kind: Kind | None = None
    """The kind of the paragraph that it starts."""
    only: tuple[str, ...] = ()
    """If there are any, one of these patterns must fit."""
    never: tuple[str, ...] = ()
    """Where one of these patterns fits, the phrase is testimony."""

    def __post_init__(self) -> None:
        if self.say and not self.writes and self.does in ("mark", "open", "close", "join"):
            raise ValueError("`writes` must give the mark to write")


class CommandFile(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    never: tuple[str, ...] = ()
    """Patterns that hold for every command."""
    titles: tuple[str, ...] = ()
    """Abbreviations whose dot ends no sentence."""
    abbreviations: tuple[str, ...] = ()
    """Others, which may end a sentence. A spoken mark leaves the dot of both kinds."""
    before_numbers: tuple[str, ...] = ()
    """Abbreviations whose dot ends no sentence when a number follows."""
    words: dict[str, str] = {}
    """Lists of words for the patterns, by name."""
    commands: dict[str, Command] = {}
    stock: dict[str, str] = {}
    """Stock paragraphs, by their phrase."""
    day: dict[str, Literal["next_case", "previous_case", "pass_over", "next_blank", ""]] = {}
    """Phrases that act on the cause list or a blank. The session carries them out."""
    fix: dict[str, Literal["correct", "to", "spell", ""]] = {}
    """The words of "correct X to Y" and of "spell R A M U". The session carries these out too."""
    sentences: SentenceFile = msgspec.field(default_factory=SentenceFile)

    def __post_init__(self) -> None:
        for patterns in (self.never, *(each.only + each.never for each in self.commands.values())):
            self.compiled(patterns)

    def compiled(self, patterns: tuple[str, ...]) -> list[Pattern]:
        return [Pattern(pattern, self.words) for pattern in patterns]


class Commands:
    def __init__(self, file: CommandFile) -> None:
        stock = {
            f"stock {phrase}": Command(say=(phrase,), does="paragraph", writes=text.strip())
            for phrase, text in file.stock.items()
            if text.strip()
        }
        self.dotted = Abbreviations(
            *(frozenset(map(fold, words)) for words in (file.titles, file.abbreviations, file.before_numbers))
        )
        self._commands = file.commands | stock
        names = {say: name for name, entry in self._commands.items() for say in entry.say}
        self._phrases, self._by_sound = Phrases(names), SoundAlikes(names)
        self._sentences = SentenceRule(file.sentences)
        self._only = {name: file.compiled(entry.only) for name, entry in self._commands.items()}
        self._never = {name: file.compiled(entry.never) for name, entry in self._commands.items()}
        self._openers = frozenset(file.words.get("opener", "").split())
        self._never_any = file.compiled(file.never)
        self._question_labels = tuple(
            entry.writes
            for name, entry in file.commands.items()
            if name.endswith("question") and entry.writes
        )

    def starts_at(self, stream: TokenStream, index: int) -> bool:
        return self._find(stream, index) is not None

    def action_at(self, stream: TokenStream, output: Output, index: int) -> Action | None:
        """What kind of command is obeyed here, if one is."""
        step = self.step_at(stream, output, index)
        command_id = step and step.fragments[0].command_id
        return self._commands[command_id[1]].does if command_id else None

    def step_at(self, stream: TokenStream, output: Output, start: int) -> Step | None:
        """What the command that starts here does, if one does."""
        found = self._find(stream, start)
        if not found:
            return None
        name, end, edits = found
        opens = stream[end].key in self._openers and stream[end].text.istitle() and stream[end].text != "I"
        break_follows = opens or self.starts_at(stream, end)
        around = Surroundings(
            stream, output, start, end, self._question_labels, self._sentences, break_follows
        )
        if self._is_testimony(name, around) or (edits and not self._stands_alone(name, around)):
            return None
        command = self._commands[name]
        if edits and command.does in ("scratch", "undo"):  # One vowel turns "delete" into "had deleted".
            return None
        effect = effect_of(command.does, output, command.writes, self.dotted)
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
            paragraph=command.kind,
            doubtful=_may_be_testimony(command, around),
        )
        return Step([fragment], end, effect.replaces)

    def _find(self, stream: TokenStream, index: int) -> Alike[str] | None:
        spelt, heard = self._phrases.find(stream, index), self._by_sound.find(stream, index)
        return Alike(*spelt, 0) if spelt and not (heard and heard.end > spelt[1]) else heard

    def _stands_alone(self, name: str, around: Surroundings) -> bool:
        """What only resembles a command must lie outside every clause, or fit one of its `only` patterns."""
        stream = around.stream
        if not (around.apart_before or self._sentences.is_complete(words_before(stream, around.start))):
            return False
        if self._sentences.is_complete([stream[around.end].key]) and not self._only[name]:
            return False  # It was the subject of that verb, and the speaker paused to think.
        return around.apart_after or not stream[around.end].text or bool(self._only[name])

    def _is_testimony(self, name: str, around: Surroundings) -> bool:
        stream = around.stream
        if stream.is_hyphen(around.end) or stream.is_hyphen(around.start - 1):
            return True
        command = self._commands[name]
        if command.kind and not command.writes and around.output.last.paragraph in ("question", "answer"):
            return True  # "Certificate." may be a whole answer.
        # Silence on both sides outweighs the words there: "whom he spoke to, full stop".
        is_set_off = stream[around.start].after_pause and stream[around.end].after_pause
        if any_fits(self._never_any, around) or (not is_set_off and any_fits(self._never[name], around)):
            return True
        return bool(self._only[name]) and not any_fits(self._only[name], around)


def _may_be_testimony(command: Command, around: Surroundings) -> bool:
    """A deletion from inside a sentence, or a break where the speaker made no pause."""
    if not around.stream[around.end].text:
        return False
    if command.does == "scratch":
        return not (starts_sentence(around.output) and around.apart_after)
    if command.does in ("line", "paragraph"):
        return not around.apart_before
    return command.writes in STOPS and not (around.apart_before or around.apart_after)
