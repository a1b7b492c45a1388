"""Understand "correct Ramu to Raju" and "spell R A M U", and tell them from testimony.

The caller passes only a sentence that stands alone between pauses. "Correct according to me" is such a
sentence too, so the words to replace must be in the recent text, and be of a kind with their replacement.
"""

from typing import NamedTuple

import regex

from dictation.document.document import Document
from dictation.feedback.alternatives import likeness, sounds_the_same
from dictation.feedback.second_hearing import WORD
from dictation.formatting import Style
from dictation.formatting.commands.match import CommandFile
from scribe_live.language.registry import load_language
from scribe_live.numbers import is_number_word, parse_number

_CORRECT_REACH, _SPELL_REACH = 2000, 200
_ALIKE = 0.5
_MOST_WORDS = 4
_LETTERS = regex.compile(r"\p{L}(?:[\s.,-]+\p{L}){2,}|\p{Lu}{3,}")
_DOUBLE = regex.compile(r"(?i)\bdouble[\s-]+(\p{L})\b")
_FEW_WORDS = rf"\S+(?:(?<![,;:?]) \S+){{0,{_MOST_WORDS - 1}}}?(?<![,;:?])"
_MONTH = "|".join(name.capitalize() for names in load_language("en").forms.months for name in names.split())
# What ties figures to a time, a date, a citation or a registration, on either side of them.
_TIED_BEFORE = regex.compile(
    rf"(?r)(?:\w[-–:/]|\(|\d\)? (?:of )?|\p{{Lu}}{{2}} |\b(?:{_MONTH})(?: \d+)?,? )\Z"
)
_TIED_AFTER = regex.compile(rf"[-–:/]\w|\(| \(?\d| of \d| (?:{_MONTH})\b")
_WORD_BEFORE = regex.compile(r"(?r)\b(\p{L}+)(?:[ -]|(?<=hundred|thousand|lakh) and )\Z")
_WORD_AFTER = regex.compile(r"[ -](\p{L}+)")


class Fix(NamedTuple):
    """Put `text` in this span of the document. An empty span is the command's own place."""

    start: int
    end: int
    text: str


class SpokenCorrections:
    def __init__(self, file: CommandFile, style: Style) -> None:
        self._style = style
        words = {
            role: [say for say, does in file.fix.items() if does == role]
            for role in ("correct", "to", "spell")
        }
        correct, to, spell = ("|".join(map(regex.escape, each)) or "(*FAIL)" for each in words.values())
        self._correct = regex.compile(rf"(?i)\s*(?:{correct}) ({_FEW_WORDS}),? (?:{to}) ([^?]{{1,60}}?)\.?")
        self._spell = regex.compile(rf"(?i)\s*(?:{spell})[,:]? (.+?)\.?")

    def fix_for(self, sentence: str, document: Document, at: int) -> Fix | None:
        """`sentence` starts at offset `at`."""
        if (found := self._spell.fullmatch(sentence)) and (word := _spelt(found[1])):
            start = max(0, at - _SPELL_REACH)
            for each in reversed(list(WORD.finditer(document.slice(start, at)))):
                if each[0][0].isupper() and sounds_the_same(each[0], word):
                    return _unless_corrected(Fix(start + each.start(), start + each.end(), word), document)
            return Fix(at, at, word)
        if not (found := self._correct.fullmatch(sentence)):
            return None
        old, new = found[1], _spelt(found[2]) or found[2]
        start = max(0, at - _CORRECT_REACH)
        recent, old_value, new_value = document.slice(start, at), _value(old), _value(new)
        target, in_figures = _last(regex.escape(old), recent), False
        if not target and old_value is not None and new_value is not None:
            # "Fifty thousand" stays in words here, though it was written as "Rs. 50,000/-" after "rupees".
            target, in_figures = _last(",?".join(str(old_value)), recent), True
        if not (target and regex.fullmatch(_FEW_WORDS, new) and _are_of_a_kind(old, new)):
            return None
        if _is_part_of_a_value(target):
            return None
        if in_figures and new_value is not None:
            is_ungrouped = len(target[0]) > 3 and "," not in target[0]  # Such as a year.
            new = str(new_value) if is_ungrouped else self._style.grouped(new_value)
        elif target[0][0].isupper():
            new = new[0].upper() + new[1:]
        return _unless_corrected(Fix(start + target.start(), start + target.end(), new), document)


def _last(pattern: str, text: str) -> regex.Match[str] | None:
    return regex.search(rf"(?ir)(?<![\w'’]|\d[.,/]){pattern}(?!\w|['’](?!s\b)|[.,/]\d)", text)


def _is_part_of_a_value(target: regex.Match[str]) -> bool:
    """Such as the 30 of "10:30", the 2 of "304(2)", and the five of "twenty five"."""
    before, after = target.string[: target.start()], target.string[target.end() :]
    is_figures = target[0].replace(",", "").isdigit()
    if is_figures and (_TIED_BEFORE.search(before) or _TIED_AFTER.match(after)):
        return True
    neighbours = filter(None, (_WORD_BEFORE.search(before), _WORD_AFTER.match(after)))
    is_number = is_figures or _value(target[0]) is not None
    return is_number and any(_value(word[1]) is not None for word in neighbours)


def _value(text: str) -> int | None:
    """Of a whole number in words."""
    words = text.lower().replace("-", " ").split()
    number = None if any(map(str.isdigit, text)) else parse_number(words, "en")
    is_whole = number and number.length == len(words) and not (number.ordinal or number.value % 1)
    return int(number.value) if number and is_whole else None


def _spelt(text: str) -> str:
    text = _DOUBLE.sub(r"\1 \1", text)
    return "".join(filter(str.isalpha, text)).capitalize() if _LETTERS.fullmatch(text) else ""


def _are_of_a_kind(old: str, new: str) -> bool:
    """Two numbers, two names, or words that one could be misheard for the other."""

    def is_number(text: str) -> bool:
        return any(map(str.isdigit, text)) or all(is_number_word(word, "en") for word in text.split())

    if is_number(old) or is_number(new):
        return is_number(old) and is_number(new)
    return (old.istitle() and new.istitle()) or likeness(old, new) >= _ALIKE


def _unless_corrected(fix: Fix, document: Document) -> Fix | None:
    """A voice command never overwrites what the operator typed."""
    return None if any(run.corrected or run.gap for _, run in document.runs(fix.start, fix.end)) else fix
