"""The words around a phrase, which tell a command from testimony.

In a pattern such as "this|that _ is|was", `_` is the phrase and `|` separates choices. `*` is any word, `~` a
mark or a pause, `^` the start of a sentence, and `$` the end of the text so far.
"""

from collections.abc import Iterable

from dictation.formatting.output import Output
from dictation.formatting.tokens import GUESSED_MARKS, STOPS, TokenStream, fold

LONGEST_SIDE = 4
Choices = frozenset[str]


class Pattern:
    def __init__(self, text: str) -> None:
        parts = text.split()
        if parts.count("_") != 1:
            raise ValueError(f'the pattern "{text}" needs one _ to stand for the phrase')
        choices = [frozenset(map(fold, part.split("|"))) for part in parts]
        self._before = choices[: parts.index("_")][::-1]
        self._after = choices[parts.index("_") + 1 :]
        if max(len(self._before), len(self._after)) > LONGEST_SIDE:
            raise ValueError(f'the pattern "{text}" has more than {LONGEST_SIDE} words on one side of _')

    def fits(self, stream: TokenStream, output: Output, start: int, end: int) -> bool:
        return all(
            _fits_before(choices, stream, output, start - 1 - step, start)
            for step, choices in enumerate(self._before)
        ) and all(_fits_after(choices, stream, end + step) for step, choices in enumerate(self._after))


def any_fits(patterns: Iterable[Pattern], stream: TokenStream, output: Output, start: int, end: int) -> bool:
    return any(pattern.fits(stream, output, start, end) for pattern in patterns)


def starts_sentence(output: Output) -> bool:
    ending = output.ending().rstrip("\"”’') ")
    return not ending or ending[-1] in STOPS or ending[-1] == "\n"


def _fits_before(choices: Choices, stream: TokenStream, output: Output, index: int, phrase: int) -> bool:
    token = stream[index]
    if index == phrase - 1:
        is_apart = token.key in GUESSED_MARKS or stream[phrase].after_pause or output.last.kind == "command"
        if ("~" in choices and is_apart) or (choices & {"^", "~"} and starts_sentence(output)):
            return True
    if output.last.kind in ("form", "command"):
        return False  # Its words are used up: the A of "498 A" is no article.
    if token.text == "A" and stream[index - 1].is_word:
        return False  # Nor is that of "Schedule A".
    return token.key in choices or ("*" in choices and token.is_word)


def _fits_after(choices: Choices, stream: TokenStream, index: int) -> bool:
    token = stream[index]
    if not token.text:
        return "$" in choices
    if "~" in choices and (token.key in GUESSED_MARKS or token.after_pause):
        return True
    return token.key in choices or ("*" in choices and token.is_word)
