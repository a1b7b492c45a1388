"""Find speech that a pass left without words. It is decoded again, and failing that it becomes a gap."""

from collections.abc import Callable, Sequence

import numpy as np

from dictation.recognition.endpointing import Span, Utterance
from dictation.recognition.finality import JITTER
from dictation.recognition.vad import FRAME
from models.recogniser import SAMPLE_RATE, Audio, Word, to_samples
from scribe_live.language.sentences import split_mark

_UNEXPLAINED = to_samples(0.8)  # Less speech than this after the last word may be the end of that word.
_SHORTEST_WORD = to_samples(0.2)
_PITCH_PERIODS = np.arange(SAMPLE_RATE // 400, SAMPLE_RATE // 70)
_PERIODIC = 0.65
_LONGEST_WORD, _FOR_A_LETTER = to_samples(2), to_samples(0.1)
_FOR_A_DIGIT = to_samples(0.5)  # 1987 is said in four words or more.
_USUAL_WORD = to_samples(0.6)


def has_speech_after(voiced: Utterance, sample: int, end: int, audio_of: Callable[[Span], Audio]) -> bool:
    """Whether words that end at `sample` leave speech before `end` unexplained."""
    apart = (Span(span.start, min(span.end, end)) for span in voiced.spans if sample <= span.start < end)
    return voiced.speech_in(sample, end) > _UNEXPLAINED or any(
        len(span) >= _SHORTEST_WORD and _has_vowel(audio_of(span)) for span in apart
    )


def has_lost(earlier: Word, words: Sequence[Word], reached: int) -> bool:
    """Whether `words`, which end at `reached`, stop short of a word that an earlier pass found after them."""
    last = next((word.text for word in reversed(words) if word.spaced), "")
    is_later = earlier.start > reached - JITTER and earlier.end > reached + 2 * JITTER
    return is_later and split_mark(earlier.text.lower())[0] != split_mark(last.lower())[0]


def _has_vowel(audio: Audio) -> bool:
    """Every word has a stretch that repeats at the pitch of a voice. A breath or a knock has none."""
    frames = audio[: len(audio) // FRAME * FRAME].reshape(-1, FRAME)
    autocorrelation = np.fft.irfft(np.abs(np.fft.rfft(frames, 2 * FRAME)) ** 2)
    # A frame overlaps itself less at a longer lag, which would count against deep voices.
    likeness = (autocorrelation[:, _PITCH_PERIODS] / (1 - _PITCH_PERIODS / FRAME)).max(axis=1)
    return int((likeness > _PERIODIC * autocorrelation[:, 0]).sum()) > 1


def before_skip(words: Sequence[Word], voiced: Utterance, start: int) -> tuple[list[Word], int | None]:
    """The words up to any speech that Whisper skipped, and about where it took up the speech again.

    It gives no sign of a skip, except that the next word seems to last through all of it.
    """
    for at, word in enumerate(words):
        if word.spaced:
            spelt = sum(_FOR_A_DIGIT if each.isdigit() else _FOR_A_LETTER for each in word.text)
            if voiced.speech_in(start, word.end) > _LONGEST_WORD + spelt:
                return list(words[:at]), word.end - _USUAL_WORD
            start = max(start, word.end)
    return list(words), None
