"""Find speech that a pass left without words. It is decoded again, and failing that it becomes a gap."""

from collections.abc import Sequence

from dictation.recognition.endpointing import Utterance
from models.recogniser import Word, to_samples

_UNEXPLAINED = to_samples(0.8)  # Less speech than this after the last word may be the end of that word.
_SHORTEST_WORD = to_samples(0.28)  # A shorter sound on its own is a breath or a knock.
_LONGEST_WORD, _FOR_A_LETTER = to_samples(2), to_samples(0.1)
_USUAL_WORD = to_samples(0.6)


def has_speech_after(voiced: Utterance, sample: int, end: int) -> bool:
    """Whether words that end at `sample` leave speech before `end` unexplained."""
    apart = (min(span.end, end) - span.start for span in voiced.spans if span.start >= sample)
    return voiced.speech_in(sample, end) > _UNEXPLAINED or max(apart, default=0) >= _SHORTEST_WORD


def before_skip(words: Sequence[Word], voiced: Utterance, start: int) -> tuple[list[Word], int | None]:
    """The words up to any speech that Whisper skipped, and about where it took up the speech again.

    It gives no sign of a skip, except that the next word seems to last through all of it.
    """
    for at, word in enumerate(words):
        if word.spaced:
            if voiced.speech_in(start, word.end) > _LONGEST_WORD + _FOR_A_LETTER * len(word.text):
                return list(words[:at]), word.end - _USUAL_WORD
            start = max(start, word.end)
    return list(words), None
