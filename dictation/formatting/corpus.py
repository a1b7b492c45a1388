"""The formatter for the transcripts of a training corpus."""

from dataclasses import replace

import msgspec
import regex

from dictation.formatting import Conventions, write
from dictation.formatting.commands.match import Commands

_ANY_MARK = regex.compile(r"[\p{P}--['’\-]]", regex.V1)


class CorpusFormatter:
    """Writes numbers and legal forms. It obeys no voice command: in a corpus, "full stop" is two words."""

    def __init__(self, conventions: Conventions) -> None:
        file = conventions.command_file
        self._full_stop = file.commands["full stop"].writes if "full stop" in file.commands else ""
        no_commands = Commands(msgspec.structs.replace(file, commands={}, stock={}))
        self._conventions = replace(conventions, commands=no_commands)

    def __call__(self, verbatim: str) -> str:
        """A text with no punctuation at all is taken for one sentence."""
        written = write(verbatim, self._conventions)
        if _ANY_MARK.search(verbatim):
            return written
        return written[0].upper() + written[1:] + ("" if written.endswith(".") else self._full_stop)
