"""Show the alternatives for the selected words, and put one in. Each change is ordinary typing."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from dictation.protocol.events import Event, Offered
from dictation.protocol.operations import Alternatives, Operation
from scribe_live.errors import ScribeError
from server.client.replica import Change
from tui.screen.state.sync import EditSync


@dataclass
class Offer:
    choices: list[Change]
    """Each is a change to the text as it was before any was taken."""
    labels: list[str]
    selection: tuple[int, int]
    text: str
    """The offer stands while the selection is the same and the text starts with this."""
    taken: int = 0
    """The number of the choice that is in the text, counted from 1."""
    reversal: Change | None = None


class Fixer:
    def __init__(self, sync: EditSync, ask: Callable[[Callable[[str], Operation]], Awaitable[Event]]) -> None:
        self._sync, self._buffer, self._ask = sync, sync.buffer, ask
        self._offer: Offer | None = None

    @property
    def offer(self) -> Offer | None:
        offer, buffer = self._offer, self._buffer
        if offer and not (offer.selection == buffer.selection and buffer.text.startswith(offer.text)):
            self._offer = None
        return self._offer

    async def fetch(self) -> None:
        """Get the offer for the selection, or the word at the cursor, unless the operator moves on."""
        buffer, replica, selection = self._buffer, self._buffer.replica, self._buffer.selection

        def operation(ref: str) -> Alternatives:
            start, end = buffer.selection
            return Alternatives(ref=ref, revision=replica.revision, start=start, end=end)

        while buffer.selection == selection and not self.offer:
            offered = await self._ask(operation)
            assert isinstance(offered, Offered)
            if not offered.choices or buffer.selection != selection:
                return
            if offered.revision == replica.revision and not replica.pending():
                choices = [Change(each.start, each.end, each.text) for each in offered.choices]
                labels = [
                    text if (start, end) == selection else f"{buffer.text[start:end]} → {text}"
                    for start, end, text in choices
                ]
                self._offer = Offer(choices, labels, selection, buffer.text[: max(c.end for c in choices)])

    async def take(self, number: int | None = None) -> None:
        """With no number, take the next alternative, and after the last go back to the first words."""
        await self.fetch()
        if not (offer := self.offer):
            raise ScribeError("There is no alternative for this word. Type to replace it.")
        if number is None:
            number = (offer.taken + 1) % (len(offer.choices) + 1)
        elif number > len(offer.choices):
            raise ScribeError(f"There is no alternative {number} for this word.")
        if offer.reversal:
            self._put(offer, offer.reversal)
        else:
            self._buffer.replica.end_correction()
        offer.taken, offer.reversal = number, self._put(offer, offer.choices[number - 1]) if number else None

    def _put(self, offer: Offer, change: Change) -> Change:
        """Returns the change that takes it back."""
        reversal = Change(change.start, change.end + change.growth, offer.text[change.start : change.end])
        self._sync.type(*change)
        offer.selection, offer.text = self._buffer.selection, change.apply(offer.text)
        return reversal
