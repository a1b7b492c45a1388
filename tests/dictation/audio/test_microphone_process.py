import pytest

from dictation.audio.microphone_process import find, identify

ONE, TWO, THREE = (f"USB Audio: - (hw:{card},0)" for card in (1, 2, 3))
PLAIN = "USB Audio"  # Outside Linux, a name has no card number.


def devices(names):
    return [
        {"index": index, "name": name, "hostapi": 0, "max_input_channels": 1}
        for index, name in enumerate(names)
    ]


@pytest.mark.parametrize(
    ("before", "chosen", "now", "expected"),
    [
        ([ONE, TWO], 1, [ONE, TWO], 1),
        ([ONE, TWO], 1, [TWO], 0),
        ([ONE, TWO], 1, [ONE], None),
        ([ONE, TWO], 0, [TWO, THREE], 1),
        ([ONE, TWO], 1, [THREE], None),
        ([ONE], 0, ["Webcam (hw:1,0)", TWO], 1),
        ([ONE], 0, [ONE, TWO], 0),
        ([ONE], 0, [], None),
        ([PLAIN, PLAIN], 1, ["Webcam", PLAIN, PLAIN], 2),
        ([PLAIN, PLAIN], 0, [PLAIN], None),
        ([PLAIN, f"{PLAIN} Pro"], 0, [f"{PLAIN} Pro"], None),
    ],
)
def test_the_same_microphone_is_found_again_and_never_another(before, chosen, now, expected):
    wanted = identify(devices(before)[chosen], devices(before))
    if expected is None:
        with pytest.raises(ValueError, match="it is"):
            find(wanted, devices(now))
    else:
        assert find(wanted, devices(now))["index"] == expected
