"""Pictures of the screen, drawn from fixed events with no server or clock.

After a deliberate change, run this file with `--snapshot-update`, and look at the new pictures.
"""

import asyncio

import msgspec
import pytest
import regex
from syrupy.extensions.image import SVGImageSnapshotExtension

from dictation.audio.sources import Playback
from dictation.protocol.events import (
    Final,
    Outline,
    ParagraphStart,
    Partial,
    Paused,
    Ready,
    Reviewed,
    Scored,
    Status,
    TimedWord,
)
from scribe_live import LiveScorer
from tests.support import RECORDING
from tui.screen.app import DictationApp, Setup

SCRIPT = "The witness did not pay Rs. 500 to PW1 that day. She went home by the river road and stayed there."
HEARD = "The witness did pay Rs. 900 to PW1 that day. She went home by the liver road"
TEXT = [
    Final(HEARD, (TimedWord("liver", 0, 1, 0.2, HEARD.index("liver"), True),)),
    Outline(0, (ParagraphStart(0, "narrative", "1."),)),
    Partial(" and stayed"),
]
# Fixed, so that a change to the cost model does not change the pictures.
COSTS = {
    "correction_seconds": 18,
    "correction_range": (12, 30),
    "typing_seconds": 36,
    "minutes_saved_range": (2, 9),
    "verdict": "dictation is quicker",
}


class SilentClient:
    ready = Ready(id="3f2a9c1d", model="small", draft_model="base", language="en", name="PW1, chief")
    connected = True
    speaking, next_language = "en", "hi"

    async def events(self):
        yield await asyncio.Future()


def scored():
    scorer = LiveScorer(SCRIPT, "en")
    score = msgspec.structs.asdict(scorer.commit(HEARD))
    return Scored(**score | msgspec.structs.asdict(scorer.changes()) | COSTS)


@pytest.fixture
def matches_picture(snapshot, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)

    async def check(events, size=(80, 24), script=None, keys=()):
        app = DictationApp(SilentClient(), Setup(source=Playback(RECORDING), paused=True, script=script))
        async with app.run_test(size=size) as pilot:
            for event in events:
                app.handle(event)
            await pilot.press(*keys)
            await pilot.pause()
            picture = app.export_screenshot(title="scribe-live", simplify=True)
        # Rich links to a web font, and names its styles by a hash that any change would alter on every line.
        picture = regex.sub(r"@font-face \{[^}]*\}|(?<=terminal)-\d+", "", picture)
        assert picture == snapshot.use_extension(SVGImageSnapshotExtension)

    return check


@pytest.mark.parametrize("size", [(80, 24), (120, 30)], ids=["narrow", "wide"])
async def test_reading_a_script(matches_picture, size):
    await matches_picture([*TEXT, scored()], size, SCRIPT)


async def test_checked_text_with_a_full_disk(matches_picture):
    await matches_picture([*TEXT, Reviewed(0, 20), Status(20, 9.5, True), Paused("The disk is full.")])


async def test_help(matches_picture):
    await matches_picture(TEXT, keys=["f1"])
