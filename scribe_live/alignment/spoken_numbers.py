"""Values that the reference spells in words, and the hypothesis writes in figures as a court does."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Literal

import msgspec
import regex
from rapidfuzz.distance import Levenshtein

from scribe_live.alignment.edits import Edit, read_steps
from scribe_live.alignment.search import JoinFinder, align
from scribe_live.language.registry import load_language, word_language
from scribe_live.numbers import Number, is_number_word, parse_digits, parse_number
from scribe_live.tokenizer.numerals import clock_words, units
from scribe_live.tokenizer.tokenizer import tokenize
from scribe_live.tokenizer.tokens import Token

# In tokens. A correct "and" or "of" may stand inside a value, and "Section" before it.
_CONTEXT = 3
_LONGEST_WINDOW = 80
_FIGURE = regex.compile(r"\d")
_YEAR_DATE_OR_TIME = regex.compile(r"(?:19|20)\d\d|\d+/\d+/\d+|\d+:\d\d.*")
_HALF_OF_DAY = regex.compile(r"[ap][. ]*m\b")


class Spelling(msgspec.Struct, frozen=True, gc=False):
    """Tokens `start:end` come to one token with this `key`, and perhaps a case ending."""

    start: int
    end: int
    key: str
    ending: str = ""


class _Part(msgspec.Struct, frozen=True, gc=False):
    """Tokens `start:end`, with a number in figures. "four ninety eight" is read in groups."""

    start: int
    end: int
    text: str
    reading: Literal["", "cardinal", "ordinal", "groups"] = ""
    ending: str = ""


@lru_cache(maxsize=1 << 15)
def _spells(key: str, language: str) -> bool:
    return not key[0].isdigit() and is_number_word(key, word_language(key, language))


def _has_figure(token: Token) -> bool:
    return token.category in ("numeral", "entity") and _FIGURE.search(token.key) is not None


def _ordinal(value: int) -> str:
    last = 0 if value % 100 in (11, 12, 13) else value % 10
    return str(value) + {1: "st", 2: "nd", 3: "rd"}.get(last, "th")


def _with_comma(number: Number, words: list[str], at: int, language: str) -> Number:
    """The whole of "one lakh, fifty thousand", if `number` is its first part."""
    end = at + number.length
    longer = parse_number(words[at:end] + words[end + 1 :], language)
    if words[end] != "," or number.value % 1000 or not longer or longer.length <= number.length:
        return number
    return msgspec.structs.replace(longer, length=longer.length + 1)


def _part(tokens: Sequence[Token], words: list[str], at: int, language: str, loosely: bool) -> _Part:
    """`loosely` tries the readings that only the context can justify."""
    language = word_language(words[at + 1] if words[at].isdigit() else words[at], language)
    number = parse_number(words, language, at)
    digits = parse_digits(words, language, at) if loosely else None
    if digits and (length := digits.length - bool(digits.letter)) > (number.length if number else 0):
        text, end = digits.digits, at + length
        if len(text) > 2 and _HALF_OF_DAY.match(" ".join(token.key for token in tokens[end : end + 3])):
            text = f"{text[:-2]}:{text[-2:]}"
        return _Part(at, end, text, "groups", digits.ending)
    if not number or (number.length == 1 and words[at].isdigit()) or words[at - 1 : at + 1] == ["no", "one"]:
        return _Part(at, at + 1, tokens[at].text)
    if loosely:
        number = _with_comma(number, words, at, language)
    value, end = number.value, at + number.length
    if number.ordinal:
        return _Part(at, end, _ordinal(int(value)), "ordinal")
    is_time = value % 1 and words[end].startswith(clock_words())
    text = f"{int(value)}:{int(value % 1 * 60):02}" if is_time else f"{value:f}"
    return _Part(at, end, text, "cardinal", number.ending)


def _in_figures(tokens: Sequence[Token], language: str, loosely: bool) -> tuple[str, list[_Part]]:
    """The text with its number words in figures, and for each character the part that it belongs to."""
    words = [token.key for token in tokens] + [""]
    text, at = "", 0
    part_at: list[_Part] = []
    while at < len(tokens):
        part = _part(tokens, words, at, language, loosely)
        text += " " * (at > 0 and tokens[at - 1].end < tokens[at].start) + part.text
        text += f" {part.ending}" * bool(part.ending)
        part_at += [part] * (len(text) - len(part_at))
        at = part.end
    return text, part_at


def _is_plainly_a_value(token: Token, following: str, in_groups: bool) -> bool:
    """Outside a reference, "two three" is not 23, and 1 and 2 may be other words: "one of them", दे दो."""
    if in_groups:
        return _YEAR_DATE_OR_TIME.fullmatch(token.key) is not None
    return token.key not in ("1", "2") or following in units() or following.startswith(clock_words())


def _spellings(tokens: Sequence[Token], language: str, loosely: bool) -> Iterator[Spelling]:
    text, part_at = _in_figures(tokens, language, loosely)
    cited = False
    for token, following in pairwise([*tokenize(text), Token("", 0, 0, "punctuation", "")]):
        in_list = token.category == "numeral" or token.key in (",", *load_language(language).forms.list_words)
        cited = token.role == "reference" or (cited and in_list)
        parts = part_at[token.start : token.end]
        start, last, readings = parts[0].start, parts[-1], {part.reading for part in parts}
        if readings == {""}:
            # "sec" and "number" are references only once a figure follows them.
            if token.role == "reference" and token.key != tokens[start].key:
                yield Spelling(start, last.end, token.key)
        elif token.key == last.text and last.reading == "ordinal" and not tokens[start].key.isascii():
            yield Spelling(start, last.end, token.key[:-2], ending=token.key[-2:])
        elif _has_figure(token) and (
            cited
            or following.role == "reference"
            or _is_plainly_a_value(token, following.key, "groups" in readings)
        ):
            ending_is_apart = token.end < len(text) and part_at[token.end] is last
            yield Spelling(start, last.end, token.key, last.ending if ending_is_apart else "")


def spelled_values(said: Sequence[Token], heard: Sequence[Token], language: str) -> list[Edit]:
    """In order, the words of `said` that `heard` has in figures, with the same value."""
    if not any(map(_has_figure, heard)) or not any(_spells(token.key, language) for token in said):
        return []
    keys = [token.key for token in heard]
    spellings = [*_spellings(said, language, True), *_spellings(said, language, False)]
    # Of the readings that begin at one word, the one that was heard wins.
    starting = {each.start: each for each in sorted(spellings, key=lambda each: each.key in keys)}
    written: list[Spelling] = []
    while (at := written[-1].end if written else 0) < len(said):
        written.append(starting.get(at) or Spelling(at, at + 1, said[at].key))
    found: list[Edit] = []
    for block in Levenshtein.opcodes([each.key for each in written], keys).as_matching_blocks():
        for at, each in enumerate(written[block.a : block.a + block.size], start=block.b):
            # A case ending follows the figures as a token of its own: 2010-ൽ.
            after = keys[at + 1] if at + 1 < len(keys) else " "
            ends_alike = not each.ending or after == each.ending or said[each.end - 1].key.endswith(after)
            if each.start in starting and ends_alike and (not found or found[-1].heard_end <= at):
                end = at + 1 + bool(each.ending)
                found.append(Edit("style", heard[at].category, each.start, each.end, at, end))
    return found


def _windows(edits: list[Edit]) -> Iterator[tuple[list[Edit], int]]:
    """Groups of edits that lie close together, each with the number of correct tokens to take after it."""
    first = 0
    for at in range(1, len(edits)):
        gap = edits[at].start - edits[at - 1].end
        if gap > _CONTEXT or (gap and edits[at].start - edits[first].start > _LONGEST_WINDOW // 2):
            yield edits[first:at], min(gap, _CONTEXT)
            first = at
    yield edits[first:], _CONTEXT


def _realigned(
    said: Sequence[Token], heard: Sequence[Token], values: list[Edit], finder: JoinFinder
) -> Iterator[Edit]:
    """The values, and the edits of whatever stands between them."""
    i = j = 0
    for value in [*values, None]:
        end, heard_end = (value.start, value.heard_start) if value else (len(said), len(heard))
        for piece in align(said[i:end], heard[j:heard_end], finder):
            yield from read_steps(piece, i, j)
            i, j = i + len(piece.reference), j + len(piece.hypothesis)
        if value:
            yield value
            i, j = value.end, value.heard_end


def forgive_spelled_values(
    edits: list[Edit], said: Sequence[Token], heard: Sequence[Token], language: str, finder: JoinFinder
) -> list[Edit]:
    """Only this way round: words where the reference has figures are left for someone to retype."""
    misheard = {
        edit.start for edit in edits if edit.start < edit.end and _spells(said[edit.start].key, language)
    }
    if not misheard:
        return edits
    kept: list[Edit] = []
    for window, after in _windows(edits):
        first, last = window[0], window[-1]
        before = min(_CONTEXT, first.start - (kept[-1].end if kept else 0))
        i, j = first.start - before, first.heard_start - before
        words, figures = said[i : last.end + after], heard[j : last.heard_end + after]
        worth_trying = len(words) <= _LONGEST_WINDOW and any(edit.start in misheard for edit in window)
        if worth_trying and (values := spelled_values(words, figures, language)):
            again = [edit.moved(i, j) for edit in _realigned(words, figures, values, finder)]
            if sum(edit.is_error for edit in again) < sum(edit.is_error for edit in window):
                window = again
        kept += window
    return kept
