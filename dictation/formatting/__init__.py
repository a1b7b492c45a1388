"""From the recogniser's raw text to what a court writes: written forms, voice commands and the case's terms.

`formatter` reads `tokens` and builds `output`, and `diff` turns each new version into edits. At each token
it tries `commands/`, then `itn/` (numbers, dates, money and legal references), then `terms`. `sentences`
puts a stop at a pause if the recogniser writes none. `conventions` loads the data that drives them all: the
house style in `style.toml`, and each language's words in `languages/`.
"""

from dictation.formatting.conventions import Conventions, load_conventions
from dictation.formatting.diff import Change
from dictation.formatting.formatter import Formatter, write
from dictation.formatting.style import Style
from dictation.formatting.terms import Term, are_ordinary

__all__ = ["Change", "Conventions", "Formatter", "Style", "Term", "are_ordinary", "load_conventions", "write"]
