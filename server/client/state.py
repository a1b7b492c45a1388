"""The state of a dictation as a front end shows it. The screen, Writer and the printers only word it."""

from contextlib import ExitStack

from dictation.protocol import events
from server.client.audio_feed import AudioFeed


class ClientState:
    """Folds the server's events into one value, and holds `feed` back while the server's disk is full."""

    def __init__(self, feed: AudioFeed | None = None) -> None:
        self.feed = feed
        self.partial = ""
        self.lag = 0.0
        self.behind = False
        self.score: events.Scored | None = None
        self.disk_full = ""
        """The server's message, for as long as it cannot write its journal."""
        self._disk_hold = ExitStack()

    def apply(self, event: events.Event) -> None:
        match event:
            case events.Partial(text):
                self.partial = text
            case events.Final():
                self.partial = ""
            case events.Status():
                self.lag, self.behind = event.lag, event.behind
            case events.Scored():
                self.score = event
            case events.Paused(message):
                self.disk_full = message
                if self.feed:
                    self._disk_hold.enter_context(self.feed.held())
            case events.Resumed():
                self.disk_full = ""
                self._disk_hold.close()
