"""One-time tickets for opening the page. A browser's history keeps addresses, so none holds a token."""

import secrets
import time

TICKET_SECONDS = 300
_MOST_TICKETS = 1000


class Tickets:
    def __init__(self) -> None:
        self._unused: dict[str, tuple[str, float]] = {}

    def issue(self, token: str) -> str:
        living = [item for item in self._unused.items() if self.is_unused(item[0])]
        self._unused = dict(living[1 - _MOST_TICKETS :])
        self._unused[ticket := secrets.token_urlsafe(24)] = token, time.monotonic() + TICKET_SECONDS
        return ticket

    def is_unused(self, ticket: str) -> bool:
        return ticket in self._unused and time.monotonic() < self._unused[ticket][1]

    def redeem(self, ticket: str) -> str:
        """Empty for a ticket that is unknown, used or too old."""
        return self._unused.pop(ticket)[0] if self.is_unused(ticket) else ""
