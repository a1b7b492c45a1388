"""The wording of the screen's state: the badge at the top, and the one message at the bottom."""

from dataclasses import dataclass, field

from dictation.protocol.events import Suggestion
from server.client.audio_feed import AudioFeed
from server.client.client import Client
from server.client.state import ClientState
from tui.screen import palette
from tui.screen.keys import Keymap
from tui.screen.palette import Fragment

_LEVEL_FAULTS = {
    "dead": "The microphone gives no sound. Check that it is plugged in, chosen and not muted.",
    "clipping": "The input is too loud, and clips. Lower its volume, or move back from the microphone.",
}
ALARM = f"bold {palette.BAD}"


@dataclass
class ScreenStatus:
    client: Client
    feed: AudioFeed
    state: ClientState
    keys: Keymap
    idle_note: str = ""
    """The message to show when there is no other."""
    failure: str = ""
    """Why the dictation is over, if the operator did not end it."""
    notice: Fragment | None = None
    suggestions: list[Suggestion] = field(default_factory=list)
    playing: int = 0
    """How many playbacks hold the microphone closed. One may begin while another dies away."""
    finishing: bool = False
    stop: tuple[tuple[int, int], str] | None = None
    """The span that was last stepped to, and what to say while it is selected."""

    def badge(self) -> Fragment:
        feed = self.feed
        states = (
            (self.failure, "■ STOPPED", palette.BAD),
            (not self.client.connected, "! NO SERVER", palette.BAD),
            (self.finishing, "… FINISHING", palette.ACCENT),
            (self.state.disk_full, "! DISK FULL", palette.BAD),
            (self.playing, "▶ PLAYING", palette.ACCENT),
            (feed.ended, "■ ENDED", palette.QUIET),
            (feed.paused, "‖ PAUSED", palette.WARNING),
            (feed.fault, "! NO INPUT", palette.BAD),
        )
        return next(
            ((name, colour) for holds, name, colour in states if holds), ("● RECORDING", palette.GOOD)
        )

    def message(self, refusal: str, selection: tuple[int, int]) -> Fragment:
        """The most urgent message. `refusal` says why the typing is not saved, if it is not."""
        feed, keys = self.feed, self.keys
        if self.failure and not self.notice:
            return f"{self.failure} {keys['quit']} quits, and shows where the text is.", ALARM
        if not (self.client.connected or self.failure):
            return "The server is lost. Go on: speech and typing are kept here until it is back.", ALARM
        if self.state.disk_full or refusal:
            return self.state.disk_full or f"Your typing is not saved yet. {refusal}", ALARM
        if self.notice:
            return self.notice
        if self.finishing:
            return "Writing the last words. Ctrl+C quits without waiting for them.", ""
        if self.playing:
            return f"Playing, with the microphone off. {keys['play']} stops it.", ""
        hint = self.stop[1] if self.stop and self.stop[0] == selection else ""
        if feed.fault and not feed.paused and not (feed.ended and hint):
            return feed.fault + " Dictation goes on once it is back." * (not feed.ended), ALARM
        if feed.level.fault:
            return _LEVEL_FAULTS[feed.level.fault], ALARM
        if hint:
            return hint, ""
        if self.state.behind:
            return "The recogniser is behind, so drafts are skipped. No audio is lost.", palette.WARNING
        if self.suggestions:
            term = self.suggestions[-1].written
            return f"You corrected “{term}” twice. {keys['term']} adds it to the vocabulary.", palette.ACCENT
        if feed.ended:
            steps = (
                f"{keys['next']} checks it, {keys['read_back']} reads it back, {keys['export']} exports it."
            )
            return f"The recording has ended. {steps}", palette.QUIET
        if feed.paused:
            return f"Off the record: no audio is sent or kept. {keys['pause']} goes on.", palette.WARNING
        return self.idle_note, palette.QUIET
