"""Whether a word in Latin letters is a word in an Indian script. People have many ways to type one."""

from functools import lru_cache

import regex

from scribe_live.scripts.loanwords import BUNDLED
from scribe_live.scripts.sounds import sound_out
from scribe_live.scripts.tables import language_of_word, latin_table

_LONG_FIRST_VOWEL = regex.compile(r"[^aeiou]*(?:aa|ee|ii|oo|uu)")
_TYPING_VARIANTS = [
    ("aa", "a"),
    ("ee|ii", "i"),
    ("oo|uu", "u"),
    ("w", "v"),
    ("ph", "f"),
    ("q", "k"),
    ("c+h(?:c?h)+|cch", "chh"),
]


@lru_cache(maxsize=2**14)
def _plain(latin: str, language: str) -> str:
    for pattern, written in _TYPING_VARIANTS + latin_table(language).habits:
        latin = regex.sub(pattern, written, latin)
    return latin


def same_word(one: str, other: str, language: str | None = None) -> bool:
    """In either order. A long vowel may go unmarked, so "mara" is मारा and मरा, but "maara" is only मारा.

    With a `language`, a word in the script of another is never the same.
    """
    latin, native = (one.lower(), other) if one.isascii() else (other.lower(), one)
    own = language_of_word(native)
    if not own or language not in (None, "en", own) or not latin.isascii():
        return False
    if (loan := BUNDLED.find(native)) and latin.replace("-", "") == loan.romanised.lower().replace("-", ""):
        return True
    sounded = sound_out(native).lower()
    if _LONG_FIRST_VOWEL.match(latin) and not _LONG_FIRST_VOWEL.match(sounded):
        return False
    return _plain(latin, own) == _plain(sounded, own)
