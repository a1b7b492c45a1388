"""What is going on, and so which state and which one message the operator sees."""

from dataclasses import dataclass, field

from dictation.protocol.events import Status, Suggestion
from server.client.audio_feed import AudioFeed
from tui.screen import palette
from tui.screen.keys import Keymap
from tui.screen.widgets.pane import Fragment

_LEVEL_FAULTS = {
    "dead": "The microphone gives no sound. Check that it is plugged in, chosen and not muted.",
    "clipping": "The input is too loud, and clips. Lower its volume, or move back from the microphone.",
}
ALARM = f"bold {palette.BAD}"


@dataclass
class ScreenStatus:
    feed: AudioFeed
    keys: Keymap
    idle_note: str = ""
    status: Status = field(default_factory=lambda: Status(0, 0, False))
    failure: str = ""
    """Why the dictation is over, if not by the operator's wish."""
    connected: bool = True
    disk_full: str = ""
    notice: Fragment | None = None
    suggestions: list[Suggestion] = field(default_factory=list)
    playing: bool = False
    finishing: bool = False

    def state(self) -> Fragment:
        feed = self.feed
        states = (
            (self.failure, "■ STOPPED", palette.BAD),
            (not self.connected, "! NO SERVER", palette.BAD),
            (self.finishing, "… FINISHING", palette.ACCENT),
            (self.disk_full, "! DISK FULL", palette.BAD),
            (self.playing, "▶ PLAYING", palette.ACCENT),
            (feed.ended, "■ ENDED", palette.QUIET),
            (feed.paused, "‖ PAUSED", palette.WARNING),
            (feed.fault, "! NO INPUT", palette.BAD),
        )
        return next(
            ((name, colour) for holds, name, colour in states if holds), ("● RECORDING", palette.GOOD)
        )

    def message(self, refusal: str) -> Fragment:
        feed, keys = self.feed, self.keys
        if self.failure and not self.notice:
            return f"{self.failure} {keys['quit']} quits, and shows where the text is.", ALARM
        if not (self.connected or self.failure):
            return "The server is lost. Go on: speech and typing are kept here until it is back.", ALARM
        if self.disk_full or refusal:
            return self.disk_full or f"Your typing is not saved yet. {refusal}", ALARM
        if self.notice:
            return self.notice
        if self.finishing:
            return "Writing the last words. Ctrl+C quits without waiting for them.", ""
        if self.playing:
            return f"Playing, with the microphone off. {keys['play']} stops it.", ""
        if feed.fault and not feed.paused:
            return feed.fault + " Dictation goes on once it is back." * (not feed.ended), ALARM
        if feed.level.fault:
            return _LEVEL_FAULTS[feed.level.fault], ALARM
        if self.status.behind:
            return "The recogniser is behind, so drafts are skipped. No audio is lost.", palette.WARNING
        if self.suggestions:
            term = self.suggestions[-1].written
            return f"You corrected “{term}” twice. {keys['term']} adds it to the vocabulary.", palette.ACCENT
        if feed.ended:
            steps = f"{keys['next']} checks the text, {keys['export']} exports it, {keys['quit']} quits."
            return f"The recording has ended. {steps}", palette.QUIET
        if feed.paused:
            return f"Off the record: no audio is sent or kept. {keys['pause']} goes on.", palette.WARNING
        return self.idle_note, palette.QUIET
