"""Punctuation at the end of a word, and whether it ends the sentence."""

from functools import cache

import regex

from scribe_live.language.normalise import word_key
from scribe_live.language.registry import languages

SENTENCE_ENDS = frozenset(".?!।॥")
CLOSING_MARKS = ".,;:?!।॥"

# A capital other than "I", or one letter of a script that has no capitals.
_INITIAL = regex.compile(r"(?!I)\p{Lu}|\p{Lo}\p{M}*")
# What an unlisted abbreviation looks like: Rs, No, Sept, p.m, I.P.C
_MAY_BE_ABBREVIATION = regex.compile(r"\p{Lu}\p{Ll}{1,3}|(?:\p{L}[\p{L}\p{M}]{0,3}\.)+[\p{L}\p{M}]{1,4}")
_OPENS_SENTENCE = regex.compile(r"\W*\p{Lu}\D*")


@cache
def _listed(kind: str) -> frozenset[str]:
    """Court text mixes languages, so the titles and abbreviations of all of them are known at once."""
    return frozenset(word_key(word) for each in languages().values() for word in getattr(each, kind))


def split_mark(word: str) -> tuple[str, str]:
    """The word without its closing marks, and those marks."""
    bare = word.rstrip(CLOSING_MARKS)
    return bare, word[len(bare) :]


def ends_sentence(word: str, following: str = "") -> bool:
    """Whether the marks at the end of `word` end a sentence. `following` is the next word, if there is one.

    The dot of a title or an initial never does. That of another abbreviation does so only before a word
    with a capital and no digit: "No. He left" has two sentences, and "No. 5" and "Ext. P1" have one.
    """
    bare, marks = split_mark(word.strip().strip("\"'“”‘’()[]"))
    if marks != ".":
        return marks[-1:] in SENTENCE_ENDS
    key, following = word_key(bare), following.strip()
    if key in _listed("titles") or _INITIAL.fullmatch(bare):
        return False
    if following and (key in _listed("abbreviations") or _MAY_BE_ABBREVIATION.fullmatch(bare)):
        continues = word_key(split_mark(following)[0]) in _listed("abbreviations")  # Pvt. Ltd.
        return not continues and _OPENS_SENTENCE.fullmatch(following) is not None
    return True
