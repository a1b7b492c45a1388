"""The evidence around a phrase, which tells a command from testimony.

In a pattern such as "this|that _ is|was", `_` is the phrase and `|` separates choices. `*` is any word, `~` a
mark or a pause, `^` the start of a sentence, and `$` the end of the text so far. `<name>` is a list of words,
or one of the facts that `Surroundings` knows.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import regex

from dictation.formatting.output import REACH, Output
from dictation.formatting.sentences import (
    SentenceRule,
    current_sentence,
    starts_sentence,
    words_after,
    words_before,
)
from dictation.formatting.tokens import GUESSED_MARKS, TokenStream, fold, tokenise

LONGEST_SIDE = 4
Choices = frozenset[str]

_FACTS = (
    *("<command>", "<question>", "<open>", "<unfinished>", "<before_verb>"),
    *("<capital>", "<restart>", "<finite_verb>"),
)


@dataclass(frozen=True, slots=True)
class Surroundings:
    """Of the phrase from the token `start` to `end`."""

    stream: TokenStream
    output: Output
    start: int
    end: int
    question_labels: tuple[str, ...]
    sentences: SentenceRule
    break_follows: bool
    """Another command comes next, or a word such as "She", whose capital shows a new sentence."""

    @property
    def apart_before(self) -> bool:
        stream, output = self.stream, self.output
        is_marked = stream[self.start - 1].key in GUESSED_MARKS or stream[self.start].after_pause
        return is_marked or output.last.kind == "command" or starts_sentence(output)

    @property
    def apart_after(self) -> bool:
        token = self.stream[self.end]
        return token.key in GUESSED_MARKS or token.after_pause or self.break_follows

    def fits_before(self, choices: Choices, distance: int) -> bool:
        stream, output, index = self.stream, self.output, self.start - 1 - distance
        if not distance and any(self._holds_before(choice) for choice in choices if choice[0] in "~^<"):
            return True
        if output.last.kind in ("form", "command"):
            return False  # Its words are used up: the A of "498 A" is no article.
        if stream[index].text == "A" and stream[index - 1].is_word:
            return False  # Nor is that of "Schedule A".
        return stream[index].key in choices or ("*" in choices and stream[index].is_word)

    def fits_after(self, choices: Choices, distance: int) -> bool:
        token = self.stream[self.end + distance]
        if not token.text:
            return "$" in choices
        is_apart = token.key in GUESSED_MARKS or token.after_pause or (not distance and self.break_follows)
        return (
            token.key in choices
            or ("~" in choices and is_apart)
            or ("*" in choices and token.is_word)
            or ("<capital>" in choices and token.text[0].isupper())
            or ("<restart>" in choices and self._restarts())
            or ("<finite_verb>" in choices and not is_apart and self._closes_clause(self.end + distance))
        )

    def _closes_clause(self, index: int) -> bool:
        """Many nouns look like verbs, so it must also come last, or before a word such as "was"."""
        if not self.sentences.is_complete([self.stream[index].key]):
            return False
        rest = words_after(self.stream, index)[1:]
        return not rest or self.sentences.carries_on(rest)

    def _holds_before(self, fact: str) -> bool:
        output = self.output
        match fact:
            case "~":
                return self.apart_before
            case "^":
                return starts_sentence(output)
            case "<command>":
                return output.last.kind == "command"
            case "<question>":
                paragraph = output.ending(REACH).rstrip().rpartition("\n")[2]
                is_asked = paragraph.endswith("?") or paragraph.startswith(self.question_labels)
                return is_asked and self.apart_before
            case "<unfinished>" | "<before_verb>" if output.last.kind != "command":
                before = words_before(self.stream, self.start)
                if fact == "<unfinished>":
                    runs_on = output.last.kind != "form" and not self.apart_before
                    return runs_on and self.sentences.is_unfinished(before)
                return starts_sentence(output) or not self.sentences.is_complete(before)
            case "<open>":
                text = output.ending(REACH)
                return bool(text.count('"') % 2) or text.rfind("(") > text.rfind(")") or "“" in text
        return False

    def _restarts(self) -> bool:
        """Whether the speaker begins the sentence again, with the same two words."""
        opening = [token.key for token in tokenise(current_sentence(self.output))[:2]]
        return opening == [self.stream[self.end].key, self.stream[self.end + 1].key]


class Pattern:
    def __init__(self, text: str, lists: Mapping[str, str]) -> None:
        parts = text.split()
        if parts.count("_") != 1:
            raise ValueError(f'the pattern "{text}" needs one _ to stand for the phrase')
        choices = [frozenset(word for it in part.split("|") for word in _words(it, lists)) for part in parts]
        self._before = choices[: parts.index("_")][::-1]
        self._after = choices[parts.index("_") + 1 :]
        if max(len(self._before), len(self._after)) > LONGEST_SIDE:
            raise ValueError(f'the pattern "{text}" has more than {LONGEST_SIDE} words on one side of _')

    def fits(self, around: Surroundings) -> bool:
        return all(around.fits_before(choices, at) for at, choices in enumerate(self._before)) and all(
            around.fits_after(choices, at) for at, choices in enumerate(self._after)
        )


def any_fits(patterns: Iterable[Pattern], around: Surroundings) -> bool:
    return any(pattern.fits(around) for pattern in patterns)


def _words(choice: str, lists: Mapping[str, str]) -> list[str]:
    if choice in _FACTS:
        return [choice]
    if not regex.fullmatch(r"<\w+>", choice):
        return [fold(choice)] if choice else []
    if choice[1:-1] not in lists:
        raise ValueError(f"there is no list of words named {choice}")
    return [fold(word) for word in lists[choice[1:-1]].split()]
