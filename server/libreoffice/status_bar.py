"""What is going on, and so what the bar in Writer says."""

from dataclasses import dataclass

from server.client.audio_feed import AudioFeed
from server.libreoffice.messages import State, Tone

_DRAFT_LENGTH = 60  # More would wrap in a narrow window, and make the page jump.
_LEVEL_FAULTS = {
    "dead": "The microphone gives no sound. Is it muted or unplugged?",
    "clipping": "The microphone is too loud. Turn it down.",
}


@dataclass
class Status:
    feed: AudioFeed | None = None
    """None when following."""
    paused: bool = False
    finishing: bool = False
    connected: bool = True
    behind: bool = False
    disk_full: str = ""
    notice: str = ""
    draft: str = ""

    def state(self, take: int) -> State:
        title, detail, tone = self._words()
        return State(title, detail, tone, None if self.finishing and self.feed else not self.paused, take)

    def _words(self) -> tuple[str, str, Tone]:
        feed = self.feed
        if self.paused and not (self.finishing and feed):
            return "Paused", self.notice or ("The microphone is off." if feed else ""), "warning"
        if not self.connected:
            return "No server", "Go on: speech is kept until it is back." if feed else "Waiting.", "danger"
        if self.disk_full:
            return "Disk full", self.disk_full, "danger"
        if self.finishing:
            return "Finishing", self.notice or self._draft(), "info"
        if feed and (fault := feed.fault or _LEVEL_FAULTS.get(feed.level.fault or "")):
            return "Check the microphone", fault, "danger"
        title = "Dictating" if feed else "Following"
        if self.notice:
            return title, self.notice, "warning"
        return (
            title,
            "The recogniser is behind. No speech is lost." if self.behind else self._draft(),
            "success",
        )

    def _draft(self) -> str:
        words = " ".join(self.draft.split())
        return words if len(words) <= _DRAFT_LENGTH else "… " + words[-_DRAFT_LENGTH:].partition(" ")[2]
