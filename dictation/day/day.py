"""One day's cause list with the state of each case. It is kept as days/DATE.json in the home folder."""

import datetime
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

import msgspec
import regex

from dictation.day.cause_list import Listed
from scribe_live.errors import ScribeError
from scribe_live.files.atomic import write_whole
from scribe_live.paths import home_folder

FORMAT_VERSION = 1

State = Literal["waiting", "passed over", "called"]


class Case(msgspec.Struct, kw_only=True):
    listed: Listed
    state: State = "waiting"
    order: str | None = None
    """The id of the dictation that holds its daily order."""
    others: dict[str, str] = {}
    """The ids of its depositions and its judgment, each under its title."""


class Day(msgspec.Struct, kw_only=True):
    version: int = FORMAT_VERSION
    date: datetime.date
    cases: list[Case] = []
    trail: list[int] = []
    """The indexes of the cases in the order in which they were opened. The last is the current one."""

    @classmethod
    def load(cls, date: datetime.date | None = None) -> "Day":
        """By default today. A day for which no list was loaded has no cases."""
        day = cls(date=date or datetime.date.today())
        if not day.path.exists():
            return day
        try:
            stored = msgspec.json.decode(day.path.read_bytes())
            if stored["version"] > FORMAT_VERSION:
                raise ScribeError(f"{day.path} is from a later release. Upgrade scribe-live.")
            return msgspec.convert(stored, cls)
        except (ValueError, KeyError, TypeError) as error:
            raise ScribeError(
                f"{day.path} is damaged ({error}). Delete it, and load the list again. "
                "The dictations are safe: `scribe-live list` shows them."
            ) from None

    @property
    def path(self) -> Path:
        return home_folder() / "days" / f"{self.date}.json"

    def save(self) -> None:
        self.path.parent.mkdir(mode=0o700, exist_ok=True)
        write_whole(self.path, msgspec.json.encode(self))

    @property
    def current(self) -> int:
        return self.trail[-1] if self.trail else 0

    def take(self, cases: Sequence[Listed], *, supplementary: bool = False) -> None:
        """Replace the list, or add to it. A case with a dictation is kept, even if the new list lacks it."""
        opened = [self.cases[index] for index in self.trail]
        old = dict(zip(_keys([case.listed for case in self.cases]), self.cases, strict=True))
        new = dict(zip(_keys(cases), (Case(listed=listed) for listed in cases), strict=True))
        for key in old.keys() & new.keys():
            old[key].listed, new[key] = new[key].listed, old[key]
        dictated = {key: case for key, case in old.items() if case.order or case.others}
        self.cases = list((old | new if supplementary else new | dictated).values())
        places = {id(case): index for index, case in enumerate(self.cases)}
        self.trail = [places[id(case)] for case in opened if id(case) in places]

    def following(self) -> int | None:
        """The next case that is still to be called. After the last one come those that were passed over."""
        others = [*range(self.current + 1, len(self.cases)), *range(self.current)]
        return next((index for index in others if self.cases[index].state != "called"), None)

    def previous(self) -> int | None:
        if len(self.trail) > 1:
            return self.trail[-2]
        return self.current - 1 if self.current else None

    def go_to(self, index: int, *, back: bool = False) -> None:
        if back:
            del self.trail[-1:]
        if self.trail[-1:] != [index]:
            self.trail.append(index)

    def dictations(self) -> Iterator[str]:
        """Their ids, in the order of the list."""
        for case in self.cases:
            yield from filter(None, [case.order, *case.others.values()])


def _keys(cases: Sequence[Listed]) -> Iterator[tuple[str, int]]:
    """A case is known by its number. It may be listed twice, for two purposes."""
    seen: Counter[str] = Counter()
    for case in cases:
        number = " ".join(regex.findall(r"\d+|\p{L}+", case.number.lower().replace(".", "")))
        seen[number] += 1
        yield number, seen[number]
