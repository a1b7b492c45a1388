"""Signs that Whisper has left the audio behind: it repeats itself, or writes in the wrong script."""

import unicodedata
from collections.abc import Sequence

import regex
from msgspec.structs import replace

from models.languages import language_of
from models.recogniser import Word, to_samples

_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_STUTTER = regex.compile(r"(\D{1,12}?)\1{5}")
# An Indic sign with no letter before it, or a vowel sign with no consonant: it is drawn on a dotted circle.
_STRAY_SIGN = regex.compile(
    r"(?<![\p{L}\p{M}\u200c\u200d])[\p{M}&&[\u0900-\u0d7f]]+"
    r"|(?<![\p{InSC=Consonant}\p{InSC=Nukta}\u200c\u200d])[\p{InSC=Vowel_Dependent}&&[\u0900-\u0d7f]]",
    regex.V1,
)
_SHORTEST_ECHO = 3
_LONGEST_TERM = 3
_LONGEST_INVENTION = 8
_NO_TIME = to_samples(0.04)
_SHORTEST_WORD = to_samples(0.06)


def repeats(text: str) -> bool:
    """Whether a phrase comes twice running, or comes back at the end. The speaker may have meant it."""
    words = _WORD.findall(text.lower())
    return bool(_STUTTER.search(text)) or first_repeat(words) is not None or _ends_in_echo(words)


def first_repeat(items: Sequence[object]) -> int | None:
    """Where the second copy starts of the first stretch that is repeated at once."""
    for second in range(1, len(items)):
        for length in range(1, min(second, len(items) - second) + 1):
            # One item may well come twice: "that that", "no, no".
            compared = max(length, 2)
            if list(items[second : second + compared]) == list(items[second - length :][:compared]):
                return second
    return None


def _ends_in_echo(words: Sequence[str]) -> bool:
    tail = words[-_SHORTEST_ECHO:]
    return any(words[at : at + _SHORTEST_ECHO] == tail for at in range(len(words) - 2 * _SHORTEST_ECHO + 1))


def echoes_primer(text: str, language: str) -> bool:
    opening = _WORD.findall(language_of(language).primer.lower())[:_SHORTEST_ECHO]
    return bool(opening) and " ".join(opening) in " ".join(_WORD.findall(text.lower()))


def is_noise(words: list[Word], no_speech: float) -> bool:
    """Whether a sound that passed for a voice made Whisper write something.

    On the noises tried, it gave no speech 0.2 or more, and its first word under 0.1. On speech, even noisy,
    it gave no speech under 0.05. All signs must agree, since a dropped word is as bad as an invented one.
    """
    return 0 < len(words) <= _LONGEST_INVENTION and no_speech > 0.15 and words[0].probability < 0.1


def within(words: list[Word], samples: int) -> list[Word]:
    """Without the words that Whisper went on to invent: they are timed at the very end of the audio."""
    return [word for word in words if word.start < samples - _SHORTEST_WORD]


def without_unsaid_repeats(words: list[Word], known: str) -> list[Word]:
    """Whisper miscounts a repeated phrase or digit. A copy that nobody said takes no time in the audio."""
    before = known.split()
    keys = [_WORD.findall(text.lower()) for text in (*before, *(word.text for word in words))]
    for length in range(1, min(len(words), _LONGEST_INVENTION) + 1):
        for at in range(len(words) - length + 1):
            if words[at + length - 1].end - words[at].start >= length * _NO_TIME:
                continue
            # The words with no time may straddle the two copies.
            firsts = range(max(len(before) + at - length, 0), len(before) + at + 1)
            if any(keys[first : first + length] == keys[first + length :][:length] for first in firsts):
                return without_unsaid_repeats(words[:at] + words[at + length :], known)
    return words


def well_formed(words: list[Word], known: str) -> list[Word]:
    """Without the signs that a weak model leaves with nothing to sit on. The words follow `known`."""
    kept = []
    for word in words:
        before = known[-1:]
        text = _STRAY_SIGN.sub("", before + unicodedata.normalize("NFC", word.text), pos=len(before))
        if (text := text[len(before) :]).strip():
            kept.append(replace(word, text=text))
            known = text
    return kept


def is_romanised(text: str, language: str) -> bool:
    """Whether speech in another script came out in Latin letters. A few may be an English term."""
    script = language_of(language).script
    if script in (None, "Latin"):
        return False
    words = _WORD.findall(text)
    latin = sum(bool(regex.match(r"\p{Latin}", word)) for word in words)
    native = sum(bool(regex.match(rf"\p{{{script}}}", word)) for word in words)
    return latin > _LONGEST_TERM and latin > 2 * native
