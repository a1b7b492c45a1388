"""What sentences are compared by."""

import regex

from scribe_live import tokenize
from scribe_live.spelling import word_key
from scribe_live.tokens import SENTENCE_ENDS

_NOT_A_LETTER = regex.compile(r"[^\p{L}\p{M}\p{N}]+")
_INNER_MARK = regex.compile(r"[.?!।॥|].*\w")


def text_key(text: str) -> str:
    """One encoding, and no case, spaces or punctuation."""
    return _NOT_A_LETTER.sub("", word_key(text))


def sentence_keys(text: str, fewest_words: int = 1) -> frozenset[str]:
    """The keys of the whole text, and of each sentence in it that has that many words."""
    tokens = tokenize(text) if _INNER_MARK.search(text) else []
    cuts = [0, *(token.end for token in tokens if token.key in SENTENCE_ENDS)]
    parts = [text[start:end] for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True)]
    long_enough = (part for part in parts if len(part.split()) >= fewest_words)
    return frozenset(filter(None, map(text_key, [text, *long_enough])))
