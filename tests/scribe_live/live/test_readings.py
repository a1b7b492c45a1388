"""Simulated readings of real text. `python -m benchmarks.readings` runs many more."""

import random

import pytest

from benchmarks import readings
from scribe_live import LiveScorer, score

pytestmark = pytest.mark.skipif(not readings.SHARED.exists(), reason="../shared is absent")


@pytest.mark.parametrize("language", ["en", "hi", "ml"])
@pytest.mark.parametrize(("seed", "rate"), [(2, 0), (3, 0), (0, 0.1), (1, 0.3)])
def test_an_interrupted_reading_scores_what_was_planted(language, seed, rate):
    script, talk = readings.texts(language, seed)
    reading = readings.simulate(script, talk, seed, rate, timed=seed % 2, twice=seed > 1)
    _, points_apart, announced = readings.follow(reading, seed)
    assert abs(points_apart) <= 0.5
    assert reading.errors or not announced


def test_the_place_stays_put_through_a_long_aside_which_is_sent_in_pieces():
    script, talk = readings.texts("en", 0)
    live = LiveScorer("\n".join(script))
    live.commit(" ".join(script[:10]))
    place = live.position
    for at in range(0, 1200, 4):
        running, changes = live.commit(" ".join(talk[at : at + 4])), live.changes()
        if at > 20:
            assert (running.wer_s, live.position, changes.critical) == (0, place, [])
            assert sum(len(mark.heard.split()) for mark in changes.marks) < 120
    final = live.finish()
    assert (final.wer_s, final.skipped) == (0, 0)
    assert final.off_script > 1200


@pytest.mark.parametrize("language", ["en", "ml"])
@pytest.mark.parametrize("rate", [0.5, 0.9])
def test_poor_recognition_is_not_taken_for_other_talk(language, rate):
    words = " ".join(readings.texts(language, 1)[0]).split()[:600]
    heard = " ".join(each for _, each in readings.recognise(words, random.Random(1), rate))
    live = LiveScorer(" ".join(words))
    live.commit(heard)
    assert live.finish().wer_s == pytest.approx(score(" ".join(words), heard).wer_s, abs=0.01)
