"""Join a transducer's SentencePiece tokens into words, and find where each word starts and ends.

A token has only the moment at which it was written, which is somewhere in its sound or a little after it.
So the edges of a word are read from the audio: the pause beside it, or else the quietest place.
"""

import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import regex

from models.audio import quietest
from models.recogniser import Audio, Word, to_samples

_UNKNOWN = "<unk>"
_UNKNOWN_WORD = "⁇"  # SentencePiece's own sign for it.
_SIGNS = regex.compile(r"[\p{M}\u200c\u200d]+")  # They belong to the letter before them.
_CLOSING = regex.compile(r"[.,?!:;…।॥%\p{Pe}\p{Pf}]+")
_SPOKEN = regex.compile(r"[\p{L}\p{M}\p{N}\p{S}%]")
_FIGURE = regex.compile(r"[\p{N}\p{S}%]")

_FRAME = to_samples(0.01)
_PAUSE = to_samples(0.2)  # The silence inside a doubled consonant is shorter.
_LATE = to_samples(0.25)  # How long after its sound begins a token may be written.
_SHORTEST_SOUND = to_samples(0.04)
# How long a word may go on after its last token. All the digits of 100000 may be written on "one".
_LONGEST_SOUND, _LONGEST_FIGURE = to_samples(0.6), to_samples(1.5)


class Token(NamedTuple):
    text: str
    """With a leading space where it starts a word."""
    at: int
    probability: float


def words_of(tokens: Iterable[Token], audio: Audio) -> list[Word]:
    groups, pauses = _by_word(tokens), _pauses(audio)
    words: list[Word] = []
    for index, group in enumerate(groups):
        spoken = _spoken(group)
        earliest = words[-1].end if words else 0
        following = groups[index + 1][0].at if index + 1 < len(groups) else None
        start = max(earliest, _start(group[0].at, spoken[0].at, pauses))
        end = min(max(start + _FRAME, _end(spoken[-1], following, pauses, audio)), len(audio))
        text = _text(group)
        is_whole = text == unicodedata.normalize("NFC", _joined(group))
        probability = min(token.probability for token in spoken) if is_whole else 0.0
        words.append(Word(f" {text}", min(start, end), end, probability))
    return words


def _by_word(tokens: Iterable[Token]) -> list[list[Token]]:
    """A space starts a word, unless a combining sign or closing punctuation is all that stands for one."""
    spaced: list[list[Token]] = []
    for token in tokens:
        if token.text.startswith(" ") or not spaced:
            spaced.append([])
        spaced[-1].append(token)
    groups: list[list[Token]] = []
    for group in spaced:
        text = _joined(group)
        is_mark = not text or _CLOSING.fullmatch(text)
        if groups and (is_mark or _SIGNS.match(text)):
            groups[-1] += group
        elif not is_mark:  # A mark before any word is a guess about speech that this pass has not heard.
            groups.append(group)
    return groups


def _joined(group: list[Token]) -> str:
    return "".join(token.text.strip(" ") for token in group)


def _text(group: list[Token]) -> str:
    """Without what cannot be written: unknown tokens, and signs whose letter was cut off."""
    text = _joined(group).replace(_UNKNOWN, "")
    if stray := _SIGNS.match(text):
        text = text[stray.end() :]
    return unicodedata.normalize(
        "NFC", _UNKNOWN_WORD + text if not text or _CLOSING.fullmatch(text) else text
    )


def _spoken(group: list[Token]) -> list[Token]:
    """A space or a mark has no sound, and may be written anywhere in the pause."""
    return [token for token in group if _SPOKEN.search(token.text)] or group


def _pauses(audio: Audio) -> list[tuple[int, int]]:
    """The quiet stretches that are too long to lie inside a word, or that begin or end the audio."""
    frames = audio[: len(audio) // _FRAME * _FRAME].reshape(-1, _FRAME)
    decibels = 10 * np.log10(frames.var(axis=1) + 1e-12)
    noise, speech = np.percentile(decibels, [5, 98])
    is_quiet = decibels < np.clip(noise + 6, speech - 35, speech - 10)
    edges = np.flatnonzero(np.diff(is_quiet, prepend=False, append=False)).reshape(-1, 2) * _FRAME
    return [(a, b) for a, b in edges.tolist() if b - a >= _PAUSE or a == 0 or b == frames.size]


def _start(first: int, first_spoken: int, pauses: list[tuple[int, int]]) -> int:
    earliest = first - _LATE
    resumed = (end for start, end in pauses if start <= first_spoken and end > earliest)
    return min(max(resumed, default=earliest), first_spoken)


def _end(last: Token, following: int | None, pauses: list[tuple[int, int]], audio: Audio) -> int:
    earliest = last.at + _SHORTEST_SOUND
    latest = last.at + (_LONGEST_FIGURE if _FIGURE.search(last.text) else _LONGEST_SOUND)
    bound = latest if following is None else min(latest, following)
    if (
        pause := next((start for start, end in pauses if end > earliest and start <= bound), None)
    ) is not None:
        return max(pause, earliest)
    if following is None or following - _LATE > latest:
        return latest
    earliest = max(earliest, following - _LATE)
    return earliest + quietest(audio[earliest:following], 2 * _FRAME)
