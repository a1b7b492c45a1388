"""Values that the reference spells in words, and the hypothesis writes in figures as a court does."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

import msgspec
import regex
from rapidfuzz.distance import Levenshtein

from scribe_live.alignment.edits import Edit, edits_of
from scribe_live.alignment.search import JoinFinder, align
from scribe_live.language.forms import clock_words, units
from scribe_live.language.registry import load_language, word_language
from scribe_live.numbers import is_number_word
from scribe_live.numbers.figures import Figure, Rewriting, Span, read_figure, written_forms
from scribe_live.tokenizer.tokenizer import tokenize
from scribe_live.tokenizer.tokens import Token

# In tokens. A correct "and" or "of" may stand inside a value, and "Section" before it.
_CONTEXT = 3
_LONGEST_WINDOW = 80
_FIGURE = regex.compile(r"\d")
_YEAR_DATE_OR_TIME = regex.compile(r"(?:19|20)\d\d|\d+/\d+/\d+|\d+:\d\d.*")
_ORDINAL = regex.compile(r"(\d+)th")
# More than a plain number: a time, date, range, fraction, decimal, percentage, decade or foreign amount.
_WRITTEN_FORM = regex.compile(r"[-:/.$£€]\d|\d(?:%| s)$")


class SpokenValue(msgspec.Struct, frozen=True, gc=False):
    """Tokens `start:end` come to one token with this `key`, and perhaps a case ending."""

    start: int
    end: int
    key: str
    ending: str = ""


@lru_cache(maxsize=1 << 15)
def _is_number_word(key: str, language: str) -> bool:
    return not key[0].isdigit() and is_number_word(key, word_language(key, language))


def _has_figure(token: Token) -> bool:
    return token.category in ("numeral", "entity") and _FIGURE.search(token.key) is not None


def _is_plainly_a_value(token: Token, following: str, in_groups: bool) -> bool:
    """Outside a reference, "two three" is not 23, and 1 and 2 may be other words: "one of them", दे दो."""
    if in_groups:
        return _YEAR_DATE_OR_TIME.fullmatch(token.key) is not None
    return token.key not in ("1", "2") or following in units() or following.startswith(clock_words())


def _ordinal_suffix(value: int) -> str:
    return {1: "st", 2: "nd", 3: "rd"}.get(0 if value % 100 in (11, 12, 13) else value % 10, "th")


def _in_figures(
    tokens: Sequence[Token], language: str, in_groups: bool
) -> tuple[Rewriting, dict[int, Figure]]:
    """The text with its number words in figures, and each figure by the index of its first token."""
    keys = [token.key for token in tokens]
    figures: dict[int, Figure] = {}
    text, at = "", 0
    sources: list[Span | None] = []
    while at < len(tokens):
        if figure := read_figure(keys, at, language, in_groups):
            figures[at] = figure
        written, end = (figure.text, at + figure.length) if figure else (tokens[at].text, at + 1)
        space = at > 0 and tokens[at - 1].end < tokens[at].start
        text += " " * space + written
        sources += [None] * space + [(at, end)] * len(written)
        at = end
    return Rewriting(text, sources), figures


def _values_in(
    version: Rewriting, figures: dict[int, Figure], tokens: Sequence[Token], language: str
) -> Iterator[SpokenValue]:
    cited, list_words = False, (",", *load_language(language).forms.list_words)
    for token, following in pairwise([*tokenize(version.text), Token("", 0, 0, "punctuation", "")]):
        in_list = token.category == "numeral" or token.key in list_words
        cited = token.role == "reference" or (cited and in_list)
        start, end = version.words_at(token.start, token.end) or (0, 0)
        kinds = {figures[at].kind for at in range(start, end) if at in figures}
        if not kinds:
            # "sec" and "number" are references only once a figure follows them.
            if token.role == "reference" and token.key != tokens[start].key:
                yield SpokenValue(start, end, token.key)
        elif ordinal := _ORDINAL.fullmatch(token.key):
            value, suffix = ordinal[1], _ordinal_suffix(int(ordinal[1]))
            in_english = tokens[start].key.isascii()
            yield (
                SpokenValue(start, end, value + suffix)
                if in_english
                else SpokenValue(start, end, value, suffix)
            )
        elif _has_figure(token) and (
            cited
            or following.role == "reference"
            or _is_plainly_a_value(token, following.key, "groups" in kinds)
        ):
            # A case ending is a token of its own that comes from the same word.
            after = version.words_at(following.start, following.end)
            yield SpokenValue(start, end, token.key, following.key if after and after[0] < end else "")


def _readings(said: Sequence[Token], keys: list[str], language: str) -> list[SpokenValue]:
    """The ways to read the number words of `said`. Of those that begin at one word, the last is the best."""
    readings = [_in_figures(said, language, in_groups) for in_groups in (True, False)]
    if readings[0] == readings[1]:
        del readings[0]
    values = [value for reading in readings for value in _values_in(*reading, said, language)]
    # The rules for dates and times are slow, so they are tried only for a figure that is still unexplained.
    explained = {each.key for each in values} | {token.key for token in said}
    if wanted := set(filter(_WRITTEN_FORM.search, keys)) - explained:
        written = {at for at, token in enumerate(said) if _has_figure(token)}
        for text, figures in readings:
            for version in written_forms(written_forms([text], "spoken_forms", written), "other_forms")[1:]:
                values += (
                    each for each in _values_in(version, figures, said, language) if each.key in wanted
                )
    return sorted(values, key=lambda each: each.end if each.key in keys else 0)


def spoken_values(said: Sequence[Token], heard: Sequence[Token], language: str) -> list[Edit]:
    """In order, the words of `said` that `heard` has in figures, with the same value."""
    if not any(map(_has_figure, heard)) or not any(_is_number_word(token.key, language) for token in said):
        return []
    keys = [token.key for token in heard]
    starting = {each.start: each for each in _readings(said, keys, language)}
    written: list[SpokenValue] = []
    while (at := written[-1].end if written else 0) < len(said):
        written.append(starting.get(at) or SpokenValue(at, at + 1, said[at].key))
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
        for aligned in align(said[i:end], heard[j:heard_end], finder):
            yield from edits_of(aligned, i, j)
            i, j = i + len(aligned.reference), j + len(aligned.hypothesis)
        if value:
            yield value
            i, j = value.end, value.heard_end


def _spells_out(said: Sequence[Token], at: int, figure: Token) -> bool:
    """In "Rs. 500/- (Rupees five hundred only)" the words guard the figures, so they must stay words."""
    return at >= 2 and said[at - 1].key == "(" and said[at - 2].key.lstrip("₹") == figure.key.lstrip("₹")


def forgive_spoken_values(
    edits: list[Edit], said: Sequence[Token], heard: Sequence[Token], language: str, finder: JoinFinder
) -> list[Edit]:
    """Forgive figures where the reference has words. The reverse stays an error: someone must retype it."""
    wrong_at = {
        edit.start
        for edit in edits
        if edit.start < edit.end and _is_number_word(said[edit.start].key, language)
    }
    if not wrong_at:
        return edits
    kept: list[Edit] = []
    for window, after in _windows(edits):
        first, last = window[0], window[-1]
        before = min(_CONTEXT, first.start - (kept[-1].end if kept else 0))
        i, j = first.start - before, first.heard_start - before
        words, figures = said[i : last.end + after], heard[j : last.heard_end + after]
        worth_trying = len(words) <= _LONGEST_WINDOW and any(edit.start in wrong_at for edit in window)
        values = spoken_values(words, figures, language) if worth_trying else []
        if values := [
            each for each in values if not _spells_out(said, i + each.start, figures[each.heard_start])
        ]:
            again = [edit.moved(i, j) for edit in _realigned(words, figures, values, finder)]
            if sum(edit.is_error for edit in again) < sum(edit.is_error for edit in window):
                window = again
        kept += window
    return kept
