"""The terms by which a text is found, and those that a query asks for.

A number matches whole, a Latin word by its beginning, and an Indic word anywhere, since those languages
join words together. `OS 199/2000` finds `O.S. No. 199 of 2000`, and `രാമൻ` finds `രാമന്റെ`.
"""

import regex

from scribe_live.language.normalise import word_key

_OF_YEAR = regex.compile(r"(?i)(?<=\d)(?:\s+of\s+|\s*/\s*)(?=\d{4}\b)")
_DROPPED = regex.compile(r"(?<=\d),(?=\d)|(?<=\b[a-z]{1,3})\.(?=[a-z]\b|[a-z]\d|\d)|['’\u093c]")
_COMPOUND = regex.compile(r"\d+(?:[./-]\d+)+")
_TERM = regex.compile(r"[\p{L}\p{M}\d]+")
_PART = regex.compile(r"\d+|[\p{L}\p{M}]+")
_NUMBER_LABEL = regex.compile(r"\bnos?\.?\s*(?=\d)")
_CHILLUS = str.maketrans({"ൺ": "ണ്", "ൻ": "ന്", "ർ": "ര്", "ൽ": "ല്", "ൾ": "ള്", "ൿ": "ക്"})
_CHANGES_WITH_SUFFIX = "്ം್"


def terms_of(text: str) -> str:
    """Each once, with a space on both sides."""
    folded = _folded(" ".join(set(_OF_YEAR.sub("/", text).split())))
    plain = _DROPPED.sub("", folded)
    terms = {*_compounds(plain), *_TERM.findall(plain), *_PART.findall(folded), *_PART.findall(plain)}
    return f" {' '.join(terms)} "


def needles_of(query: str) -> list[str]:
    """A text matches if its terms hold every one of these."""
    plain = _DROPPED.sub("", _NUMBER_LABEL.sub(" ", _folded(_OF_YEAR.sub("/", query))))
    terms = [*_compounds(plain), *_TERM.findall(_COMPOUND.sub(" ", plain))]
    return list(dict.fromkeys(map(_needle, terms)))


def _folded(text: str) -> str:
    return word_key(text).translate(_CHILLUS)


def _compounds(text: str) -> list[str]:
    """Dates and case numbers, with one separator and no leading zeros."""
    return [regex.sub(r"\b0+\B", "", regex.sub(r"[.-]", "/", each)) for each in _COMPOUND.findall(text)]


def _needle(term: str) -> str:
    if any(map(str.isdigit, term)):
        return f" {term} "
    return f" {term}" if term[0].isascii() else term.rstrip(_CHANGES_WITH_SUFFIX) or term
