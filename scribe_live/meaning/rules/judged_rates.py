"""WER and CER, counted again over the stretches that a judge did not forgive."""

import unicodedata
from collections.abc import Iterable

from rapidfuzz.distance import Levenshtein

from scribe_live.language.normalise import word_key
from scribe_live.language.sentences import CLOSING_MARKS
from scribe_live.meaning.rules.lattice import Alignment, Stretch
from scribe_live.meaning.rules.transliteration import in_one_script
from scribe_live.meaning.verdict import Difference, Metric, Recount

_QUOTED = 3
_LONGEST_QUOTE = 60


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


def quoted(text: str) -> str:
    return f"“{text[:_LONGEST_QUOTE]}{'…' * (len(text) > _LONGEST_QUOTE)}”"


def change(said: str, heard: str) -> str:
    if said and heard:
        return f"{quoted(said)} became {quoted(heard)}"
    return f"{quoted(said)} was dropped" if said else f"{quoted(heard)} was added"


def a_few(items: list[str]) -> str:
    return "; ".join(items[:_QUOTED]) + (f"; and {len(items) - _QUOTED} more" if len(items) > _QUOTED else "")


def rate_reasons(counts: Recount, differences: list[Difference]) -> dict[Metric, str]:
    details = ""
    for label, forgiven in (("Counted", False), ("Forgiven", True)):
        items = [
            f"{change(each.reference, each.hypothesis)} ({each.reason.rstrip('.')})"
            for each in differences
            if each.forgiven == forgiven
        ]
        details += f" {label}: {a_few(items)}." if items else ""
    capped = " The count is capped at the reference's length." * (counts.word_errors == counts.words)
    return {
        "judged_wer": f"{counts.word_errors} of {counts.words} words are wrong.{details}{capped}",
        "judged_cer": f"{counts.character_errors} of {counts.characters} characters are wrong.{details}",
    }
