"""The names of a listed case's parties and advocates, as terms for its vocabulary."""

import regex

from dictation.day.cause_list import Listed
from dictation.formatting import Term

_MOST_NAMES, _LONGEST_NAME = 40, 80
_BETWEEN_NAMES = regex.compile(
    r"[,;:()&@]|(?<!\S)(?:\d+[.)]?|v\.|(?i:and|alias|through|[sdwc]/o\.?|rep(?:resented|\.)? by(?: its)?)"
    r"|बनाम|और|एवं|व|ಮತ್ತು|ವಿರುದ್ಧ)(?!\S)"
)
_TITLE = regex.compile(r"(?i)^(?:(?:m/s|sri|shri|smt|mr|mrs|ms|dr|adv|श्रीमती|श्री|ശ്രീമതി|ശ്രീ|ಶ್ರೀಮತಿ|ಶ್ರೀ)[. ]+)+")
_NO_NAME = regex.compile(r"(?i)(?:others?|ors|another|anr|etc|nil|state|in person|अन्य|മറ്റുള്ളവരും|ಇತರರು)\.?")
# A name in capitals starts as a word can: SREEJA and KRISHNAN do, and KSEB and SBI do not.
_SAYABLE = regex.compile(
    r"(?!(?:LIC|ICICI|IDBI|UCO)$)(?:[BCDGJKPSTZ]H|CHH|KSH|S[KMNPT]H?|.)?[RLWVY]?[AEIOUY].+"
)


def names_in(case: Listed, witness: str = "") -> tuple[Term, ...]:
    """The parties come first, since the recogniser is prompted with only the first terms."""
    parts = _BETWEEN_NAMES.split(f"{witness}, {case.parties}, {case.advocates}")
    names = (_as_written(_TITLE.sub("", " ".join(part.split()))) for part in parts)
    usable = (
        name
        for name in names
        if regex.search(r"[\p{L}\p{M}]{3}", name) and len(name) <= _LONGEST_NAME
        if not _NO_NAME.fullmatch(name)
    )
    return tuple(map(Term, dict.fromkeys(usable)))[:_MOST_NAMES]


def _as_written(name: str) -> str:
    """Case systems print names in capitals, and an order does not."""
    if not name.isupper():
        return name
    name = regex.sub(r"[A-Z]{3,}", lambda word: word[0].title() if _SAYABLE.match(word[0]) else word[0], name)
    return regex.sub(r"\bOF\b", "of", name)
