"""Hindi, Malayalam and Kannada in Latin letters: whole texts, or only their English loanwords."""

from scribe_live.scripts.likeness import same_word
from scribe_live.scripts.loanwords import BUNDLED, Loan, Loanwords, check_loanwords
from scribe_live.scripts.respelling import mix_codes, romanise
from scribe_live.scripts.sounds import sound_out
from scribe_live.scripts.tables import romanised_languages

__all__ = [
    "BUNDLED",
    "Loan",
    "Loanwords",
    "check_loanwords",
    "mix_codes",
    "romanise",
    "romanised_languages",
    "same_word",
    "sound_out",
]
