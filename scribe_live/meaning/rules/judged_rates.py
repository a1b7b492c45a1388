"""WER and CER, counted again over the stretches that a judge did not forgive."""

import unicodedata
from collections.abc import Iterable

from rapidfuzz.distance import Levenshtein

from scribe_live.language.normalise import word_key
from scribe_live.language.sentences import CLOSING_MARKS
from scribe_live.meaning.rules.lattice import Alignment, Stretch
from scribe_live.meaning.rules.transliteration import in_one_script
from scribe_live.meaning.verdict import Recount


def _words(text: str) -> list[str]:
    return unicodedata.normalize("NFC", text).split()


def _keys(text: str) -> list[str]:
    """Marks between words do not count. Those inside one do: 1.5 is not 15."""
    return [
        key for word in text.split() if (key := word_key(word).lstrip("\"'(").rstrip(CLOSING_MARKS + "\"')"))
    ]


def recount(alignment: Alignment, wrong: Iterable[Stretch]) -> Recount:
    """Over the same words and characters as the plain rates, and never above them or above 1."""
    word_errors = character_errors = 0
    for stretch in wrong:
        said, heard = map(_keys, alignment.quotes(stretch))
        left, right = in_one_script(" ".join(said), " ".join(heard))
        word_errors += max(1, Levenshtein.distance(said, heard))
        character_errors += max(1, Levenshtein.distance(left, right) + (not left or not right))
    said, heard = _words(alignment.said.text.text), _words(alignment.heard.text.text)
    left, right = " ".join(said), " ".join(heard)
    word_errors, character_errors = min(word_errors, len(said)), min(character_errors, len(left))
    return Recount(
        len(said),
        min(word_errors, Levenshtein.distance(said, heard, score_cutoff=word_errors, score_hint=1)),
        len(left),
        min(character_errors, Levenshtein.distance(left, right, score_cutoff=character_errors, score_hint=1)),
    )
