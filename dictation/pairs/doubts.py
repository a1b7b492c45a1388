"""Where a text differs from what the machine wrote: was it misheard, or was something else said?"""

from collections.abc import Sequence

import regex
from rapidfuzz.distance import Indel

from dictation.record.entries import Said
from models.curation.rich import check_form_only
from models.curation.sentences import text_key
from scribe_live import score

_HYPHEN = regex.compile(r"(?<=\p{L})-(?=\p{L})")
_ALIKE = 0.6
_SURE, _GUESSING = 0.9, 0.5


def _same_words(text: str, machine: str, language: str) -> bool:
    if not (text_key(text) and text_key(machine)):
        return text_key(text) == text_key(machine)
    both = [_HYPHEN.sub(" ", each) for each in (text, machine)]
    return any(not check_form_only(one, other, language, "legal") for one, other in (both, both[::-1]))


def _is_critical(text: str, machine: str, language: str) -> bool:
    # A word before both, since either may be empty.
    return bool(score(f"so {text}", f"so {machine}", language).critical)


def _sound_alike(text: str, machine: str) -> bool:
    return Indel.normalized_similarity(text_key(text), text_key(machine)) >= _ALIKE


def _confidence(heard: Sequence[Said]) -> float:
    return min((word.probability for word in heard), default=1)


def may_be_misread(script: str, machine: str, heard: Sequence[Said], language: str) -> bool:
    """Nobody has listened, so a difference counts as a mishearing only if it has every sign of one."""
    if _same_words(script, machine, language):
        return False
    if _is_critical(script, machine, language):
        return True
    if text_key(script) == text_key(machine):
        return False
    return not (_sound_alike(script, machine) and _confidence(heard) < _SURE)


def may_be_reworded(corrected: str, machine: str, heard: Sequence[Said], language: str) -> bool:
    """The operator has listened, so one sign of a mishearing is enough."""
    if _sound_alike(corrected, machine) or _same_words(corrected, machine, language):
        return False
    if text_key(corrected) == text_key("".join(word.text for word in heard)):
        return False  # A command or a written form was taken back.
    words, machine_words = len(corrected.split()), len(machine.split())
    if abs(words - machine_words) > 2 or words > 4:
        return True
    return not (_confidence(heard) < _GUESSING or _is_critical(corrected, machine, language))
