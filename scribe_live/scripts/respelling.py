"""Romanises whole texts. Each word goes by its own script, so a text may mix them."""

import regex

from scribe_live.language.normalise import ascii_digits
from scribe_live.scripts.loanwords import BUNDLED, Loanwords
from scribe_live.scripts.sounds import sound_out
from scribe_live.scripts.tables import word_pattern

_STOPS = str.maketrans("।॥॰", "...")


def romanise(text: str, loanwords: Loanwords = BUNDLED) -> str:
    """All in Latin letters, with loanwords in their English spelling. It gives no sentence a capital."""

    def spelt(word: regex.Match[str]) -> str:
        loan = loanwords.find(word[0])
        return loan.romanised if loan else sound_out(word[0])

    return ascii_digits(word_pattern().sub(spelt, text)).translate(_STOPS)


def mix_codes(text: str, loanwords: Loanwords = BUNDLED) -> str:
    """Only the loanwords in Latin letters."""

    def spelt(word: regex.Match[str]) -> str:
        loan = loanwords.find(word[0])
        return loan.mixed if loan else word[0]

    return word_pattern().sub(spelt, text)
