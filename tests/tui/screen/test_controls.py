import numpy as np
import pytest

from dictation.audio.level import Meter
from scribe_live import ScribeError
from tui.screen.keys import Keymap, Pedal


@pytest.mark.parametrize(
    ("spelling", "key"),
    [
        ("F9", "f9"),
        ("Ctrl-P", "ctrl+p"),
        ("shift + control + f5", "ctrl+shift+f5"),
        ("Page Down", "pagedown"),
        ("`", "grave_accent"),
        ("b", "b"),
    ],
)
def test_a_key_can_be_written_as_people_write_it(spelling, key):
    assert Keymap({"Pause": spelling}).actions[key] == "pause"


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"stop": "f9"}, "no action 'stop'"),
        ({"pause": "pedal"}, "'pedal' is no key"),
        ({"pause": ""}, "is no key"),
        ({"pause": "ctrl+m"}, "is no key"),
        ({"pause": "f4"}, "both pause and play"),
        ({"undo": "ctrl+c"}, "both interrupt and undo"),
    ],
)
def test_a_wrong_key_is_named(changes, cause):
    with pytest.raises(ScribeError, match=cause):
        Keymap(changes)


def test_a_held_pedal_is_one_press():
    pedal = Pedal()
    held = [10, *np.arange(10.5, 12, 0.03)]
    assert sum(map(pedal.toggles, held)) % 2 == 1
    assert [pedal.toggles(now) for now in (13, 13.3, 13.6)] == [True] * 3


def reading(audio):
    meter = Meter(16_000)
    changes = sum(meter.add(block) for block in np.split(audio.astype(np.float32), len(audio) // 500))
    return meter.level, changes


def test_the_meter_tells_a_dead_microphone_from_a_quiet_room_and_clipping_from_a_loud_voice():
    tone = np.sin(np.arange(80_000) / 10)
    hiss = np.random.default_rng(0).normal(0, 1e-4, 80_000)
    assert reading(tone * 0)[0].fault == reading(tone * 0 + 0.01)[0].fault == "dead"
    assert reading(hiss) == ((0, None), 0)
    assert reading(tone * 0.9)[0] == (10, None)
    assert reading(np.clip(tone * 2, -1, 1))[0].fault == "clipping"


def test_the_meter_changes_at_most_five_times_a_second():
    swelling = np.sin(np.arange(80_000)) * np.repeat(np.tile([0.01, 0.9], 10), 4000)
    assert 0 < reading(swelling)[1] <= 25
