"""The latest partial, status, outline and score of a live dictation, for a client that joins late."""

from collections.abc import Iterable

from msgspec.structs import replace

from dictation.protocol import events
from dictation.protocol.events import Event, Ready, Scored
from scribe_live import CriticalError, Mark


class Snapshot:
    ready: Ready

    def __init__(self, opening: Iterable[Event]) -> None:
        self.revision = 0
        self._latest: dict[type, Event] = {}
        self._marks: list[Mark] = []
        self._critical: list[CriticalError] = []
        self._outline: list[events.ParagraphStart] = []
        for event in opening:
            self.apply(event)

    def apply(self, event: Event) -> None:
        match event:
            case (
                events.Partial()
                | events.Status()
                | events.Corrections()
                | events.Estimate()
                | events.Paused()
            ):
                self._latest[type(event)] = event
            case events.Final():
                self.revision = event.revision
                self._latest.pop(events.Partial, None)
            case events.Edit():
                self.revision = event.revision
            case Scored():
                self._marks[event.drop_from :] = event.marks
                self._critical += event.critical
                self._latest[Scored] = event
            case events.Resumed():
                self._latest.pop(events.Paused, None)
            case events.Terms(terms):
                self.ready = replace(self.ready, terms=terms)
            case events.Outline(drop_from, paragraphs):
                self._outline[drop_from:] = paragraphs
                self._latest[events.Outline] = events.Outline(0, tuple(self._outline))
            case events.Described(fields, locked, _, name, heading):
                self.ready = replace(self.ready, fields=fields, locked=locked, name=name, heading=heading)
            case events.Switched(language):
                self.ready = replace(self.ready, speaking=language)
            case Ready():
                self.ready = event

    def events(self) -> list[Event]:
        return [
            replace(event, drop_from=0, marks=[*self._marks], critical=[*self._critical])
            if isinstance(event, Scored)
            else event
            for event in self._latest.values()
        ]
