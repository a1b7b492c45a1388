"""Which words of a pass are final. Each needs evidence from what follows it, and a doubtful one more."""

from collections.abc import Sequence

import regex

from models.recogniser import Word, to_samples
from scribe_live.language.normalise import word_key
from scribe_live.language.sentences import split_mark
from scribe_live.numbers.parser import is_number_word

_SURE, _LIKELY = 0.85, 0.55

# For a model that guesses at a word which is cut off, the only evidence is time. A word that is at least this
# probable is final once this much audio has followed it.
_WAITS = ((_SURE, to_samples(0.5)), (_LIKELY, to_samples(1.2)), (0.0, to_samples(2.8)))
SHORTEST_WAIT = _WAITS[0][1]
JITTER = to_samples(0.05)  # A word's end differs this much from pass to pass.

_LONGEST_DOUBT = to_samples(1.6)  # More audio than this seldom changes a streaming model's mind.
# Words that can stand inside a number, as in "three not two" and "two hundred and six".
_WITHIN_NUMBER = regex.compile(r"and|not|oh|point|double|triple|dot|bar|slash")


def final_at(word: Word) -> int:
    """The sample up to which a pass must have decoded for this word to be final by time."""
    return word.end + next(wait for probability, wait in _WAITS if word.probability >= probability)


def final_by_time(words: Sequence[Word], decoded_to: int, at_pause: bool) -> int:
    """How many of the words are final."""
    early = next((at for at, word in enumerate(words) if final_at(word) > decoded_to + JITTER), None)
    # What follows a short pause tells a comma from a full stop, so the last word waits for it.
    return max(len(words) - at_pause, 0) if early is None else early


def final_by_evidence(words: Sequence[Word], earlier: Sequence[Word], decoded_to: int, at_pause: bool) -> int:
    """The same for a streaming model, which writes only words that have ended. `earlier` is its last pass.

    A sure word is final once another word or a pause follows it. A less sure one must also have come out the
    same in two passes.
    """
    spoken = [at for at, word in enumerate(words) if word.spaced]
    before = [_key(word) for word in earlier if word.spaced]
    count = 0
    for place, at in enumerate(spoken):
        word, following = words[at], [words[later] for later in spoken[place + 1 :]]
        has_ended = following[0].probability > _LIKELY or len(following) > 1 if following else at_pause
        agreed = before[place : place + 1] == [_key(word)]
        is_settled = word.probability >= _SURE or (
            agreed and word.probability >= _LIKELY and len(following) > 1
        )
        if not ((has_ended and is_settled) or (following and decoded_to - word.end > _LONGEST_DOUBT)):
            break
        count = at + 1
    return count


def before_open_number(words: Sequence[Word], language: str) -> int:
    """How many words come before a number that may yet go on. Half of a number is a wrong number."""
    start = len(words)
    for at in reversed(range(len(words))):
        key = _key(words[at])
        if is_number_word(key, language) or regex.search(r"\d", key):
            start = at
        elif key and not _WITHIN_NUMBER.fullmatch(key):
            break
    # A mark goes with the word after it.
    return start - (0 < start < len(words) and not words[start - 1].spaced)


def _key(word: Word) -> str:
    return word_key(split_mark(word.text.strip())[0])
