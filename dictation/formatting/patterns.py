"""The words around a phrase, which tell a command from testimony.

In a pattern such as "this|that _ is|was", `_` is the phrase and `|` separates choices. `*` is any word, `~` a
mark or a pause, `^` the start of a sentence, and `$` the end of what has been heard.
"""

from collections.abc import Iterable

from dictation.formatting.output import Page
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

    def fits(self, heard: TokenStream, page: Page, start: int, end: int) -> bool:
        return all(
            _fits_before(choices, heard, page, start - 1 - step, start)
            for step, choices in enumerate(self._before)
        ) and all(_fits_after(choices, heard, end + step) for step, choices in enumerate(self._after))


def any_fits(patterns: Iterable[Pattern], heard: TokenStream, page: Page, start: int, end: int) -> bool:
    return any(pattern.fits(heard, page, start, end) for pattern in patterns)


def starts_sentence(page: Page) -> bool:
    ending = page.ending().rstrip("\"”’') ")
    return not ending or ending[-1] in STOPS or ending[-1] == "\n"


def _fits_before(choices: Choices, heard: TokenStream, page: Page, index: int, phrase: int) -> bool:
    token = heard[index]
    if index == phrase - 1:
        is_apart = token.key in GUESSED_MARKS or heard[phrase].after_pause or page.last.kind == "command"
        if ("~" in choices and is_apart) or (choices & {"^", "~"} and starts_sentence(page)):
            return True
    if page.last.kind in ("form", "command"):
        return False  # Its words are spent: the A of "498 A" is no article.
    if token.text == "A" and heard[index - 1].is_word:
        return False  # Nor is that of "Schedule A".
    return token.key in choices or ("*" in choices and token.is_word)


def _fits_after(choices: Choices, heard: TokenStream, index: int) -> bool:
    token = heard[index]
    if not token.text:
        return "$" in choices
    if "~" in choices and (token.key in GUESSED_MARKS or token.after_pause):
        return True
    return token.key in choices or ("*" in choices and token.is_word)
