"""A document with its past: what can be undone, and where a span of an earlier revision now lies."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from dictation.document.document import Document, Splice
from dictation.document.entries import Changed, Checked, Doubted, Entry, Said, Spoken, Untranscribed
from dictation.document.gaps import run_for
from dictation.document.kinds import ChosenKinds
from dictation.document.risk import FirstHearing, deserves_mark
from dictation.document.runs import Run, machine_text_in, text_in
from dictation.protocol.events import Cause
from scribe_live.errors import ScribeError
from scribe_live.language.sentences import CLOSING_MARKS

_FOLLOW_UP_MARKS = " " + CLOSING_MARKS


class _Step(NamedTuple):
    start: int
    end: int
    size: int
    cause: Cause | Literal["final"]
    length_before: int
    author: str = ""


class _Joined(NamedTuple):
    """A step of undo as it stands now, and the placed runs around it and the change that continues it."""

    revision: int
    step: Splice
    around: list[tuple[int, Run]]

    def followed_by(self, change: Splice) -> Splice:
        runs = [run for _, run in self.around]
        a, c = runs.index(self.step.after[0]), runs.index(change.before[0])
        b, d = a + len(self.step.after), c + len(change.before)
        first, stop = min(a, c), max(b, d)
        before = runs[first:a] + self.step.before + runs[b:stop]
        return Splice(self.around[first][0], before, runs[first:c] + change.after + runs[d:stop])


class Revisions:
    """Live and stored entries both go through `apply`, so a reopened dictation has the same state."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self.document = Document()
        self.kinds = ChosenKinds(self.document)
        self.transcribed_to = 0
        self.untouched = 0
        """How much of the end of the text lies after all gaps and all of the operator's corrections."""
        self._first_hearing = FirstHearing()
        self._steps: list[_Step] = []
        self._done: dict[int, Splice] = {}
        self._undone: dict[int, Splice] = {}
        self._with_follow_up: dict[int, Splice] = {}
        """Each command together with what followed from it: the next word's space and capital."""
        self._open: dict[str, int] = {}
        """For each author whose last act was to type: the step of undo that more typing may join."""
        for entry in entries:
            self.apply(entry)

    @property
    def latest(self) -> int:
        return len(self._steps)

    def apply(self, entry: Entry) -> Splice:
        match entry:
            case Spoken(words, until):
                self.transcribed_to = max(self.transcribed_to, until)
                return self._append([self._run_for(word) for word in words])
            case Changed(gap=Untranscribed() as gap):
                splice = self._append([run_for(gap, entry.text)])
                self.untouched = 0
                return splice
            case Changed():
                joined = self._to_join(entry)
                splice = self._change(entry)
                self.kinds.follow(entry, splice, self.latest)
                self._note_typing(entry, splice, joined)
                return self.document.flag(splice) if entry.doubtful else splice
            case Checked(start, end, checked):
                self.document.mark_reviewed(start, end, checked)
                return Splice(start, [], [])
            case Doubted(doubts):
                for doubt in doubts:
                    self.document.doubt(doubt)
                return Splice(0, [], [])

    def undo(self, revision: int | None = None, author: str = "") -> Changed:
        """The entry that takes back a correction or a command."""
        if revision is not None and revision not in self._done:
            raise ScribeError("That change is no correction or voice command that can be undone.")
        return self._reversal(self._done, revision, "undo", author)

    def redo(self, author: str = "") -> Changed:
        return self._reversal(self._undone, None, "redo", author)

    def rebase(self, revision: int, start: int, end: int) -> tuple[int, int, bool]:
        """Where a span of that revision is now, and whether its text is surely the same."""
        later = self._steps[revision:]
        length = later[0].length_before if later else len(self.document)
        if revision > self.latest or not start <= end <= length:
            raise ScribeError(f"Revision {revision} has no span from {start} to {end}. Nothing was changed.")
        intact = True
        for step in later:
            if step.cause == "final":
                continue
            growth = step.size - (step.end - step.start)
            # Beside a rewritten word, a letter might land on the wrong word. Typing on is safe.
            margin = step.cause != "operator"
            if step.end + margin <= start:
                start, end = start + growth, end + growth
            elif step.start - margin < end:
                start, end, intact = min(start, step.start), max(end, step.end) + growth, False
        return start, end, intact

    def _run_for(self, word: Said) -> Run:
        risk = self._first_hearing.risk(word.text, word.probability)
        run = Run(word.text, word.text, word.start, word.end, word.probability, risk=risk)
        run.doubtful = deserves_mark(word.text, risk)
        return run

    def _append(self, runs: list[Run]) -> Splice:
        splice = self.document.append(runs)
        if size := len(text_in(runs)):
            self._steps.append(_Step(splice.offset, splice.offset, size, "final", splice.offset))
            self.untouched += size
        return splice

    def _change(self, change: Changed) -> Splice:
        length, by_operator = len(self.document), change.cause == "operator"
        self._steps.append(
            _Step(change.start, change.end, len(change.text), change.cause, length, change.author)
        )
        splice = self._revert(change)
        if splice is None:
            splice = self.document.replace(change.start, change.end, change.text, by_operator=by_operator)
            if change.cause != "format":
                self._done[self.latest] = splice
            else:
                self._note_follow_up(splice)
            if by_operator:
                for revision in [each for each in self._undone if self._is_own(each, change.author)]:
                    del self._undone[revision]
        if by_operator:
            self.untouched = min(self.untouched, length - splice.offset - len(text_in(splice.before)))
        else:
            self.untouched += len(self.document) - length
        return splice

    def _is_own(self, revision: int, author: str) -> bool:
        """Anyone may take back a voice command, since the speaker seldom has the keyboard."""
        step = self._steps[revision - 1]
        return step.cause == "command" or step.author == author

    def _to_join(self, change: Changed) -> _Joined | None:
        """The step that this change continues, if that can still be undone."""
        revision = self._open.get(change.author, 0)
        if not change.continues or not (step := self._done.get(revision)):
            return None
        if (offset := self.document.find(step.after)) is None:
            return None
        start, end = min(offset, change.start), max(offset + len(text_in(step.after)), change.end)
        around = list(self.document.runs(start - 1, end + 1))
        return _Joined(revision, Splice(offset, step.before, step.after), around)

    def _note_typing(self, change: Changed, splice: Splice, joined: _Joined | None) -> None:
        if change.cause != "operator":
            return
        if change.reverts is not None or change.paragraph:
            self._open.pop(change.author, None)
        elif joined:
            del self._done[self.latest]
            whole = self._done[joined.revision] = joined.followed_by(splice)
            self.kinds.join((joined.revision, joined.step), (self.latest, splice), whole.offset)
        else:
            self._open[change.author] = self.latest

    def _note_follow_up(self, splice: Splice) -> None:
        """Attach a change of spacing or case to the command before it, so that one undo reverses both."""
        last = next(reversed(self._done), 0)
        was, now = (text_in(runs).strip(_FOLLOW_UP_MARKS).lower() for runs in (splice.before, splice.after))
        if last and self._steps[last - 1].cause == "command" and was == now:
            command = self._with_follow_up.get(last, self._done[last])
            if self.document.find(after := command.after + splice.after) is not None:
                self._with_follow_up[last] = Splice(command.offset, command.before + splice.before, after)

    def _reversal(self, stack: dict[int, Splice], revision: int | None, verb: str, author: str) -> Changed:
        wanted = revision or next((each for each in reversed(stack) if self._is_own(each, author)), None)
        if not wanted:
            raise ScribeError(f"There is nothing to {verb}.")
        splice = self._with_follow_up.get(wanted)
        if splice is None or self.document.find(splice.after) is None:
            splice = stack[wanted]
        offset = self.document.find(splice.after)
        if offset is None:
            if revision is None:
                del stack[wanted]  # It must not stand in the way of the earlier ones.
            raise ScribeError(f"That text has changed since, so there is no safe {verb}. Edit it by hand.")
        end, text = offset + len(text_in(splice.after)), text_in(splice.before)
        if self._steps[wanted - 1].cause == "command" and self.document.slice(end, end + 1).isalnum():
            text += " "  # The command had closed the gap before the next word.
        return Changed(offset, end, text, "operator", wanted, author=author)

    def _revert(self, change: Changed) -> Splice | None:
        """Restore the original runs, with their times, so that the change before can be undone too."""
        stack, other = (
            (self._done, self._undone) if change.reverts in self._done else (self._undone, self._done)
        )
        old, extended = (
            stack.pop(change.reverts or 0, None),
            self._with_follow_up.pop(change.reverts or 0, None),
        )
        if extended and change.text in (text_in(extended.before), text_in(extended.before) + " "):
            old = extended
        if old is None or self.document.find(old.after) != change.start:
            return None
        gone, back = old.after, old.before
        if text_in(back) + " " == change.text:
            back = [*back, Run(" ", "", gone[-1].end, gone[-1].end, corrected=True)]
        if (text_in(back), len(text_in(gone))) != (change.text, change.end - change.start):
            return None
        machine, reviewed = machine_text_in(gone), any(run.reviewed for run in gone)
        if machine != machine_text_in(back):  # An undone command still counts as the machine's mistake.
            for run in back:
                run.machine, run.corrected = machine if run is back[0] else "", True
        for run in set(back) - set(gone):
            run.reviewed = reviewed
        self.document.swap(gone, back)
        other[self.latest] = Splice(change.start, gone, back)
        return other[self.latest]
