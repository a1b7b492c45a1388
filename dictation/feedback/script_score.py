"""The score against a script. It follows what the machine wrote, and never the operator's corrections."""

from collections.abc import Sequence
from functools import partial

import msgspec

from dictation.formatting import Change
from dictation.protocol.events import Scored
from scribe_live import CostModel, CriticalError, Domain, LiveScorer, Score, Timing

# A date or a sum that is half spoken looks wrong, and a critical error cannot be withdrawn once it is sent.
# So it waits until this many more letters are written, and is sent only if it is still an error.
_SETTLED = 40


class ScriptScore:
    def __init__(self, script: str, language: str, domain: Domain, costs: CostModel) -> None:
        self._new_scorer = partial(LiveScorer, script, costs=costs)
        self._scorer = self._new_scorer(language, domain)
        self._written: list[str] = []
        self._speech: list[float] = []  # Each letter's share of the seconds of speech.
        self._commits: list[tuple[int, str, Timing | None]] = []
        self._waiting: dict[tuple[int, int, str, str], int] = {}
        self._reported: set[tuple[int, int, str, str]] = set()

    def follow(self, text: str, changes: Sequence[Change] = (), timing: Timing | None = None) -> Scored:
        """Append `text`, and make the changes, whose offsets are negative: they count from the end."""
        known = same = len(self._written)
        self._written += text
        self._speech += _shares((timing.speech or 0) if timing else 0, text)
        for change in changes:
            length = len(self._written)
            same = min(same, start := max(length + change.start, 0))
            span = slice(start, length + change.end)
            self._written[span] = change.text
            # A written form was spoken. A command's words, and what it scratched, are no part of the reading.
            self._speech[span] = _shares(sum(self._speech[span]) * (change.cause == "format"), change.text)
        if same == known > 0 and "".join(self._written[same : same + 1]).isalnum():
            same -= 1  # The last word grew, as "4" into "498". The scorer would see a new word.
        rewritten = "".join(self._written[same:])
        # The scorer drops the speech of retracted text, so it is given again.
        if timing and (changes or same < known):
            timing = msgspec.structs.replace(timing, speech=(speech := sum(self._speech[same:])))
            self._speech[same:] = _shares(speech, rewritten)
        self._commits.append((known - same, rewritten, timing))
        return self._scored(self._commit(*self._commits[-1]))

    def rescore(self, language: str, domain: Domain) -> Scored:
        """Score it all again, since a new term changes the tokens, and a new language the rules."""
        self._scorer = self._new_scorer(language, domain)
        for commit in self._commits:
            self._commit(*commit)
        return self._scored(self._scorer.score)

    def finish(self) -> Scored:
        return self._scored(self._scorer.finish(), finished=True)

    def _commit(self, retracted: int, text: str, timing: Timing | None) -> Score:
        if retracted:
            self._scorer.retract(retracted)
        return self._scorer.commit(text, timing)

    def _scored(self, score: Score, finished: bool = False) -> Scored:
        changes = self._scorer.changes()
        for identity in set(map(_identity, changes.critical)) - self._reported:
            self._waiting.setdefault(identity, len(self._written) + _SETTLED)
        due = {each for each, at in self._waiting.items() if finished or at <= len(self._written)}
        fresh = [error for error in score.critical if _identity(error) in due] if due else []
        self._waiting = {each: at for each, at in self._waiting.items() if each not in due}
        self._reported.update(map(_identity, fresh))
        changes = msgspec.structs.replace(changes, critical=fresh)
        return Scored(**msgspec.structs.asdict(score) | msgspec.structs.asdict(changes))


def _identity(error: CriticalError) -> tuple[int, int, str, str]:
    return error.start, error.end, error.kind, error.heard


def _shares(seconds: float, text: str) -> list[float]:
    return [seconds / len(text)] * len(text) if text else []
