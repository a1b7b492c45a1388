"""What the synthetic speakers say, and in which voices."""

from collections.abc import Iterator
from pathlib import Path
from random import Random

import msgspec

from corpus.sentences import GRAMMAR, Sentences, lines_of
from corpus.voices import Speech, random_speech

_MOST_PHONEMES = 330  # About 22 s, which is well within Whisper's window.
_HINDI_SHARE = 0.015


class Line(msgspec.Struct, frozen=True):
    text: str
    speech: Speech
    language: str = "en"


def write_script(material: Path, count: int, seed: int) -> Iterator[Line]:
    """`count` clips of one to four sentences."""
    random = Random(seed)
    sentences = Sentences(material / "court-text", random)
    kinds = {
        sentences.dictated: 46,
        sentences.in_turn(lines_of(GRAMMAR / "court.txt")): 18,
        sentences.in_turn(lines_of(GRAMMAR / "everyday.txt")): 10,
        sentences.in_turn(sentences.judgments): 15,
        sentences.common_phrases: 4,
        sentences.word_list: 7,
    }
    hindi = lines_of(GRAMMAR / "hindi.txt")
    while count:
        language, length = "hi" if random.random() < _HINDI_SHARE else "en", random.choice([1, 1, 2, 2, 3, 4])
        if language == "hi":
            text = " ".join(random.sample(hindi, length))
        else:
            text = " ".join(
                sentences.varied(kind())
                for kind in random.choices(*zip(*kinds.items(), strict=True), k=length)
            )
        speech = random_speech(text, material / "voices", random, language)
        if len(speech.phonemes) <= _MOST_PHONEMES:
            count -= 1
            yield Line(text, speech, language)
