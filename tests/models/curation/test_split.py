import json
import random
from collections import Counter

import pytest

from models.curation.split import default_test_rows, part_inner_sentences, sentence_keys, split
from scribe_live.language.normalise import text_key
from tests.support import SPEECH, needs_recordings


def divided(rows, seed=0):
    """The number of rows on each side, once it is checked that nothing crosses."""
    sides = split([row[0] for row in rows], [row[1] for row in rows], default_test_rows(len(rows)), seed)
    for column in (0, 1):
        train, test = (
            {row[column] for row, side in zip(rows, sides, strict=True) if side == name}
            for name in ("train", "test")
        )
        assert not train & test
    return Counter(sides)


@needs_recordings
def test_the_malayalam_corpus_gives_a_test_set_and_loses_few_rows():
    rows = map(json.loads, (SPEECH / "ml-train" / "manifest.jsonl").read_text("utf-8").splitlines())
    sides = divided([(row["speaker"], text_key(row["text"])) for row in rows])
    assert 60 <= sides["test"] <= 90
    assert sides["train"] >= 1380


@pytest.mark.parametrize("seed", range(8))
def test_nothing_crosses_and_something_is_left_to_train_on(seed):
    chance = random.Random(seed)
    voices, texts = chance.randint(1, 4), chance.randint(1, 12)
    rows = [(chance.randrange(voices), chance.randrange(texts)) for _ in range(chance.randint(1, 30))]
    assert divided(rows, seed)["train"] > 0


def test_no_row_is_lost_where_no_sentence_is_read_twice():
    assert divided([(row // 10, row) for row in range(5000)]) == {"train": 4800, "test": 200}


def test_a_few_sentences_that_everyone_reads_stay_mostly_in_training():
    sides = divided([(speaker, sentence) for speaker in range(20) for sentence in range(20)])
    assert sides["test"] >= 40
    assert sides["train"] >= 160


def test_the_main_speaker_is_not_given_up_for_a_full_test_set():
    assert divided([(row < 10, row) for row in range(1000)]) == {"train": 990, "test": 10}


def test_tiny_sets():
    assert divided([]) == {}
    assert divided([("a", 1), ("b", 2)]) == {"train": 1, "test": 1}
    assert divided([("a", 1), ("b", 1)]) == {"train": 2}


def test_sentences_are_compared_after_normalising():
    assert text_key("He LEFT, then.") == text_key("he left then")
    assert text_key("അവന്\u200d വന്നു.") == text_key("അവൻ വന്നു")
    assert text_key("काम") != text_key("कम")


def test_a_sentence_inside_a_longer_row_does_not_cross():
    texts = ["He left. She stayed.", "she stayed", "He paid Rs. 5 to her.", "He paid Rs. 6 to him."]
    sides = part_inner_sentences(["train", "test", "train", "test"], [*map(sentence_keys, texts)])
    assert sides == ["shared sentence", "test", "train", "test"]
