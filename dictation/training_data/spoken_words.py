"""The words and voice commands that were spoken in a dictation, as far as its journal tells."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from typing import NamedTuple

import regex

from dictation.document.entries import Changed, Entry, Said, Spoken, Untranscribed
from dictation.document.revisions import Revisions
from dictation.document.runs import Run, text_in
from dictation.formatting.commands.match import Command, CommandFile
from scribe_live.language.normalise import text_key
from scribe_live.language.sentences import SENTENCE_ENDS

# With other commands, the spoken words have no place in the text, or the text has unspoken words.
_CAN_BE_WRITTEN_OUT = ("mark", "open", "close", "line", "paragraph")
_WORD = regex.compile(r"[\w-]+")


class SpokenCommand(NamedTuple):
    """A voice command's words. With no `command`, text and audio differ here beyond repair."""

    text: str
    start: int
    end: int
    command: Command | None = None


class Speech:
    def __init__(self, entries: Iterable[Entry], commands: CommandFile) -> None:
        self.recognised: list[Said] = []
        self.gaps: list[Untranscribed] = []
        """All that there ever were, filled in or not."""
        self.titles = frozenset(map(text_key, commands.titles))
        self._full_stop = commands.commands["full stop"].writes if "full stop" in commands.commands else ""
        self._phrases = {
            text_key(phrase): command
            for command in commands.commands.values()
            for phrase in command.say
            if command.does in _CAN_BE_WRITTEN_OUT
        }
        revisions, spoken_commands = Revisions(), []
        for entry in entries:
            splice = revisions.apply(entry)
            if isinstance(entry, Spoken):
                self.recognised += [word for word in entry.words if text_key(word.text)]
            elif isinstance(entry, Changed) and entry.gap:
                self.gaps.append(entry.gap)
            elif isinstance(entry, Changed) and (
                entry.cause == "command" or (entry.doubtful and not entry.text)
            ):
                # The second kind is the phrase of a spoken correction, which the formatting removes.
                spoken_commands += self._spoken_command(splice.before, splice.after)
        self.runs = [run for _, run in revisions.document.runs()]
        self.text = text_in(self.runs)
        self.spoken_commands = sorted(
            filter(None, map(self._after_corrections, spoken_commands)), key=lambda each: each.start
        )

    def between(self, start: int, end: int) -> list[Said]:
        """The recognised words whose middle lies in this span."""
        first = bisect_left(self.recognised, start, key=_middle)
        return self.recognised[first : bisect_right(self.recognised, end, key=_middle)]

    def silence_around(self, start: int, end: int) -> tuple[int, int | None]:
        """Where the recognised word before this span ends, and where the one after it starts."""
        first, stop = (
            bisect_left(self.recognised, start, key=_middle),
            bisect_right(self.recognised, end, key=_middle),
        )
        earlier = self.recognised[first - 1].end if first else 0
        return earlier, self.recognised[stop].start if stop < len(self.recognised) else None

    def _spoken_command(self, before: list[Run], after: list[Run]) -> list[SpokenCommand]:
        gone = [run for run in before if run not in after and text_key(run.text)]
        if not gone:
            return []
        written = text_key(text_in(run for run in after if run not in before))
        for at in range(len(gone)):
            command = self._phrases.get(text_key(text_in(gone[at:])))
            if command and written == text_key(text_in(gone[:at]) + command.writes):
                words = self._written_out(text_in(gone[at:]), command)
                return [SpokenCommand(words, gone[at].start, gone[-1].end, command)]
        return [SpokenCommand(text_in(gone), gone[0].start, gone[-1].end)]

    def _written_out(self, recognised: str, command: Command) -> str:
        """Set off as Whisper sets it off: "He came, comma, and left. Full stop." """
        words = " ".join(_WORD.findall(recognised))
        if command.does in ("line", "paragraph") or command.writes in SENTENCE_ENDS:
            return words.capitalize() + self._full_stop
        return words.lower() + ","

    def _after_corrections(self, spoken_commands: SpokenCommand) -> SpokenCommand | None:
        """None if it was taken back, so that its words are in the text again."""
        first = bisect_right(self.runs, spoken_commands.start, key=lambda run: run.end)
        there = self.runs[first : bisect_left(self.runs, spoken_commands.end, key=lambda run: run.start)]
        if text_key(spoken_commands.text) in text_key(text_in(there)):
            return None
        is_overruled = any(run.corrected and text_key(run.text) != text_key(run.machine) for run in there)
        return spoken_commands._replace(command=None) if is_overruled else spoken_commands


def _middle(word: Said) -> int:
    return (word.start + word.end) // 2
