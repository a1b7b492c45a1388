"""The wording of the bar that Writer shows above the page."""

from dataclasses import dataclass

from scribe_live.language.registry import language_name
from server.client.client import Client
from server.client.state import ClientState
from server.libreoffice.messages import State, Tone

_DRAFT_LENGTH = 60  # More would wrap in a narrow window, and make the page jump.
_LEVEL_FAULTS = {
    "dead": "The microphone gives no sound. Is it muted or unplugged?",
    "clipping": "The microphone is too loud. Turn it down.",
}


@dataclass
class StatusBar:
    client: Client
    state: ClientState
    paused: bool = False
    finishing: bool = False
    notice: str = ""

    def message(self, take: int) -> State:
        title, detail, tone = self._words()
        if self.client.next_language:
            title += f" · {language_name(self.client.speaking)}"
        is_on = None if self.finishing and self.state.feed else not self.paused
        return State(title, detail, tone, is_on, take)

    def _words(self) -> tuple[str, str, Tone]:
        feed = self.state.feed  # None when following another client's dictation.
        if self.paused and not (self.finishing and feed):
            return "Paused", self.notice or ("The microphone is off." if feed else ""), "warning"
        if not self.client.connected:
            return "No server", "Go on: speech is kept until it is back." if feed else "Waiting.", "danger"
        if self.state.disk_full:
            return "Disk full", self.state.disk_full, "danger"
        if self.finishing:
            return "Finishing", self.notice or self._draft(), "info"
        if feed and (fault := feed.fault or _LEVEL_FAULTS.get(feed.level.fault or "")):
            return "Check the microphone", fault, "danger"
        title = "Dictating" if feed else "Following"
        if self.notice:
            return title, self.notice, "warning"
        if self.state.behind:
            return title, "The recogniser is behind. No speech is lost.", "success"
        return title, self._draft(), "success"

    def _draft(self) -> str:
        words = " ".join(self.state.partial.split())
        return words if len(words) <= _DRAFT_LENGTH else "… " + words[-_DRAFT_LENGTH:].partition(" ")[2]
