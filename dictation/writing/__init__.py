"""From what was heard to what a court writes: written forms, voice commands and this case's terms."""

from dictation.writing.changes import Change
from dictation.writing.conventions import Conventions, load_conventions
from dictation.writing.style import Style
from dictation.writing.terms import Term, are_ordinary
from dictation.writing.writer import Writer, write

__all__ = ["Change", "Conventions", "Style", "Term", "Writer", "are_ordinary", "load_conventions", "write"]
