"""Keeps the record in step with what the user changes in Writer. It has no clock or socket."""

from collections.abc import Iterable
from itertools import count

from msgspec.structs import replace

from dictation.protocol.events import Edit, Final, Notice
from dictation.protocol.operations import Correct
from server.client.replica import Change, Replica

_MOST_CHARACTERS = 100_000


class Corrections:
    """The replica's shown text is the dictation as Writer has it."""

    def __init__(self) -> None:
        self.replica = Replica()
        self._refs = map(str, count(1))
        self._sent: Correct | None = None
        self._is_refused = False

    @property
    def is_settled(self) -> bool:
        return self._is_refused or not (self._sent or self.replica.pending())

    def add(self, changes: Iterable[Change]) -> None:
        self._is_refused = False
        for change in changes:
            self.replica.type(change, alone=True)

    def next_operation(self) -> Correct | None:
        """What to send now. Only one is under way at a time."""
        if self._sent or self._is_refused or not (change := self.replica.pending()):
            return None
        self._sent = Correct(
            ref=next(self._refs),
            revision=self.replica.revision,
            start=change.start,
            end=change.end,
            text=change.text[:_MOST_CHARACTERS],
        )
        return self._sent

    def for_writer(self, event: Final | Edit) -> Final | Edit | None:
        """The event in Writer's offsets. None if Writer has it already, or the user has changed that text."""
        replica = self.replica
        replica.revision = event.revision
        if isinstance(event, Final):
            end = len(replica.confirmed)
            change = Change(end, end, event.text)
        else:
            change = Change(event.start, event.end, event.text)
            if self._sent and event.ref == self._sent.ref:
                self._sent = None
                replica.confirm(change)
                return None
        if not (shown := replica.receive(change)):
            return None
        words = tuple(replace(word, offset=word.offset + shown.start - change.start) for word in event.words)
        if isinstance(event, Final):
            return replace(event, words=words)
        return replace(event, start=shown.start, end=shown.end, words=words)

    def warning_for(self, notice: Notice) -> str:
        if not self._sent or notice.ref != self._sent.ref:
            return notice.message
        # If the revision has changed, the server rewrote that text meanwhile, so it is sent again.
        self._is_refused, self._sent = self._sent.revision == self.replica.revision, None
        return f"A correction did not reach the record. {notice.message}" if self._is_refused else ""
