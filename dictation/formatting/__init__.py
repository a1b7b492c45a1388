"""From what was heard to what a court writes: written forms, voice commands and this case's terms."""

from dictation.formatting.conventions import Conventions, load_conventions
from dictation.formatting.diff import Change
from dictation.formatting.formatter import Formatter, write
from dictation.formatting.style import Style
from dictation.formatting.terms import Term, are_ordinary

__all__ = ["Change", "Conventions", "Formatter", "Style", "Term", "are_ordinary", "load_conventions", "write"]
