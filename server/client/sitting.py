"""Dictate through a day's cause list. Each paper of each case is a dictation of its own."""

import datetime
from dataclasses import dataclass

from msgspec.structs import replace

from dictation.day.day import Day
from dictation.day.names import names_in
from dictation.journal.store import Store
from dictation.protocol.fields import Fields
from dictation.settings import load_settings
from dictation.vocabulary import with_terms
from server.protocol.messages import Start

JUDGMENT = "Judgment"


@dataclass(frozen=True)
class Call:
    """One paper of one case."""

    index: int
    title: str = ""
    """Empty for the daily order. Otherwise `JUDGMENT`, or the witness whose deposition it is."""


@dataclass(frozen=True)
class Sitting:
    date: datetime.date
    start: Start
    """What every dictation of the day has in common."""
    remote: bool = False
    """The dictations are kept on another machine."""

    def day(self) -> Day:
        """Read afresh each time, since a supplementary list may be loaded from another terminal."""
        return Day.load(self.date)

    def stored(self, day: Day, call: Call) -> str | None:
        case = day.cases[call.index]
        known = case.others.get(call.title) if call.title else case.order
        return known if known and (self.remote or Store().has(known)) else None

    def start_for(self, day: Day, call: Call) -> Start:
        listed = day.cases[call.index].listed
        is_deposition = call.title not in ("", JUDGMENT)
        names = names_in(listed, call.title.partition(",")[2] if is_deposition else "")
        start = replace(self.start, listed=True, terms=with_terms(names, self.start.terms))
        if stored := self.stored(day, call):  # Its name and fields may have been changed since.
            return replace(start, resume=stored, language=None, mode=None, fields=None)
        fields = Fields(
            paper="deposition" if is_deposition else "judgment" if call.title else "order",
            case=listed.number,
            parties=listed.parties,
            witness=call.title if is_deposition else "",
            date="" if self.date == datetime.date.today() else f"{self.date:%d.%m.%Y}",
        )
        name = " · ".join(filter(None, (listed.number, call.title, listed.parties)))
        return replace(start, name=name[:200], fields=fields.over(load_settings().fields))

    def note_opened(self, day: Day, call: Call, dictation: str, *, back: bool = False) -> None:
        case = day.cases[call.index]
        if call.title:
            case.others[call.title] = dictation
        else:
            case.order = dictation
        day.go_to(call.index, back=back)
        day.save()
