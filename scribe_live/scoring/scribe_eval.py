"""The rules of scribe-eval 0.1.1, faults included, for comparing with published results."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise

import msgspec
import regex
from rapidfuzz.distance import Levenshtein

from scribe_live.alignment.edits import Edit
from scribe_live.alignment.sandhi import Join
from scribe_live.tokenizer.domains import Vocabulary
from scribe_live.tokenizer.tokens import Category, Token

_MARKS = regex.escape(".,?!;:\\-/\"'()[]{}—–+*=<>|@#%^&₹$।॥")
_LETTER = rf"[^{_MARKS}\s]"
_DATE = r"(\d\d?)[./-](\d\d?)[./-](\d{2,4})"
_NUMERAL = rf"{_DATE}|\d\d?:\d\d|\d+(?:,\d+)*(?:\.\d+)?"
# A single mark between two letters stays inside its word.
_WORD_OR_MARK = regex.compile(rf"{_LETTER}+(?:[{_MARKS}]{_LETTER}+)*|\S")
_KANNADA_DIGITS = str.maketrans("೦೧೨೩೪೫೬೭೮೯", "0123456789")
# What stands in for our rules about references, which scribe-eval does not have.
_REFERENCES = (r"[PDC]W[-\s]*\d+", r"Ext[-.][-\s]*[A-Z]\d*", "u/s|r/w|IPC|CrPC|BNSS?|Section|Article")
_REWARD = 2.5
_JOINT_TOLERANCE = 2


@lru_cache(maxsize=16)
def tokenizer_for(vocabularies: tuple[Vocabulary, ...]) -> Callable[[str], list[Token]]:
    """Here the first term in the file wins, not the longest."""
    terms = [
        f"(?{'' if each.case_sensitive else 'i'}:{pattern})"
        for each in vocabularies
        for pattern in (*map(regex.escape, each.terms), *each.patterns, *(_REFERENCES * each.references))
    ]
    entity = f"(?<!{_LETTER})(?:{'|'.join(terms)})(?!{_LETTER})" if terms else "(?!)"
    shielded = regex.compile(f"(?P<entity>{entity})|{_NUMERAL}")

    def plain(text: str, start: int, end: int) -> list[Token]:
        return [
            _token(found, "lexical" if any(map(str.isalnum, found[0])) else "punctuation")
            for found in _WORD_OR_MARK.finditer(text, start, end)
        ]

    def tokenize(text: str) -> list[Token]:
        tokens: list[Token] = []
        at = 0
        for found in shielded.finditer(text):
            if found[0]:
                tokens += plain(text, at, found.start())
                tokens.append(_token(found, "entity" if found["entity"] else "numeral"))
                at = found.end()
        return tokens + plain(text, at, len(text))

    return tokenize


def _token(found: regex.Match[str], category: Category) -> Token:
    return Token(found[0], found.start(), found.end(), category, found[0], found[0])


def _may_join(token: Token) -> bool:
    return token.category in ("lexical", "entity")


def find_joins(tokens: Sequence[Token], others: Sequence[Token]) -> list[Join]:
    """By spelling alone: any word that starts like the first and ends like the second."""
    ordered = sorted({token.key for token in others if _may_join(token)})
    joins = []
    for end, (first, second) in enumerate(pairwise(tokens), start=2):
        head, tail = first.key[:-1], second.key[1:]
        if not (head and tail and _may_join(first) and _may_join(second)):
            continue
        at = bisect_left(ordered, head)
        while at < len(ordered) and (word := ordered[at]).startswith(head):
            at += 1
            if word.endswith(tail) and len(word) >= len(head + tail) and word not in (first.key, second.key):
                joint = Levenshtein.distance(first.key[-1] + second.key[0], word[len(head) : -len(tail)])
                if joint <= _JOINT_TOLERANCE:
                    joins.append(Join(end, 2, word, _REWARD - joint / len(word), "sandhi"))
    return joins


def normalised(token: Token) -> str:
    if token.category != "numeral":
        return token.key if token.category == "punctuation" else token.key.replace("-", "")
    digits = token.key.translate(_KANNADA_DIGITS)
    date = regex.match(_DATE, digits)
    return "-".join(date.groups()) if date else digits.replace(",", "")


def forgive_styles(edits: list[Edit], reference: Sequence[Token], hypothesis: Sequence[Token]) -> list[Edit]:
    """scribe-eval aligns the text as written, and only then forgives hyphens, commas and date marks."""
    return [
        msgspec.structs.replace(edit, kind="style")
        if edit.kind == "substitution"
        and normalised(reference[edit.start]) == normalised(hypothesis[edit.heard_start])
        else edit
        for edit in edits
    ]
