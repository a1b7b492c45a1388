"""Critical errors: those that change a number, a negation or a legal reference, or a word to its opposite."""

from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import Literal

import msgspec
import regex

from scribe_live.alignment.edits import Edit
from scribe_live.alignment.spoken_numbers import spoken_values
from scribe_live.language.forms import clock_words, months, provision_words, range_words, units
from scribe_live.language.negation import negated_stems, negation_kind
from scribe_live.language.normalise import word_key
from scribe_live.language.opposites import Opposites
from scribe_live.language.registry import word_language
from scribe_live.numbers import is_number_word
from scribe_live.numbers.figures import read_figure
from scribe_live.numbers.lexicon import lexicon
from scribe_live.numbers.romanised import in_own_script
from scribe_live.tokenizer.citations import ROMAN_NUMBERS, citation_data
from scribe_live.tokenizer.tokens import Passage, Token

CriticalKind = Literal["number", "negation", "reference", "opposite"]

_VALUES = regex.compile(r"(?:^-)?\d+(?:\.\d+)?|[¼-¾²³]")
_LABELS = regex.compile(r"(?<![\d\p{L}\p{M}])[\p{L}\p{M}]+")
_UNITS = regex.compile(r"[₹$£€%]")
_DOTTED_TIME = regex.compile(r"[012]?\d\.[0-5]\d")
_JOINERS = regex.compile(r"(?<=\d)[-/:.]+(?=\d)|\(")
# Words that come with a reference without saying which one it is.
_FILLER = frozenset({"under", "number", "numbers", "versus"})
_CONTEXT_TOKENS = 4
_NUMBER_TOKENS = 8
_LONGEST_SPLIT = 8


class CriticalError(msgspec.Struct, frozen=True, gc=False):
    """The reference at `start:end` came out as `heard`, which can change the case."""

    kind: CriticalKind
    reference: str
    heard: str
    start: int
    end: int
    context: str = ""


class _Facts(msgspec.Struct):
    """What one side of a run of errors states. Each value is marked True if it was spoken in words."""

    values: list[tuple[str, bool]] = []
    labels: list[str] = []
    units: list[str] = []
    words: list[str] = []
    negations: list[str] = []


@cache
def _statutes() -> dict[str, str]:
    return {
        " ".join(word_key(spellings[0]).replace(".", " ").split()): short
        for short, names in citation_data().statutes.items()
        for spellings in names
    }


@lru_cache(maxsize=1 << 15)
def _is_count_word(key: str, language: str) -> bool:
    key = in_own_script(key, language)
    language = word_language(key, language)
    return is_number_word(key, language) or key in lexicon(language).quantities


def _month(token: Token, near_number: bool) -> int | None:
    # "May" is a verb too, unless a number or another month says otherwise.
    if token.key in ("may", "march", "mar") and (token.cased.islower() or not near_number):
        return None
    return months().get(token.key)


def states_number(token: Token, language: str) -> bool:
    return token.category == "numeral" or _is_count_word(token.key, language)


def _facts(tokens: Sequence[Token], language: str, in_groups: bool, dated: bool) -> _Facts:
    facts = _Facts()
    # Punctuation keeps its place, since it ends a number: "3, not 2" is not 302.
    words = [token.key if token.key.isdigit() or token.category == "lexical" else "." for token in tokens]
    at = 0
    while at < len(tokens):
        token, length = tokens[at], 1
        spoken_in = word_language(token.key, language)
        if figure := read_figure(words, at, language, in_groups):
            length = figure.length
            facts.values.append((figure.value, not token.key.isdigit()))
        elif token.category == "numeral" or token.role == "reference" or _VALUES.search(token.key):
            _add_written(facts, token)
        elif (
            value := _month(token, dated)
            or ROMAN_NUMBERS.get(token.cased)
            or lexicon(spoken_in).quantities.get(token.key)
        ):
            facts.values.append((str(value), False))
        elif token.category != "punctuation":
            facts.words += token.key.split()
            if facts.values and token.key in units():
                facts.units.append(units()[token.key])
        if token.text == "no.":  # before a figure, this may be an answer and not "number"
            facts.negations.append("not")
        # A fused word can hold both a number and a negation, so the last word of a number is looked at too.
        if kinds := [negation_kind(word, language) for word in tokens[at + length - 1].key.split()]:
            facts.negations += filter(None, kinds)
        at += length
    return facts


def _add_written(facts: _Facts, token: Token) -> None:
    key = token.key
    if key in _statutes():
        facts.labels.append(_statutes()[key])
        return
    values = _VALUES.findall(key)
    if ":" in key and token.category == "numeral":
        values = [value.removeprefix("0") for value in values if value != "00"]
    facts.values += [(value, False) for value in values]
    facts.units += _UNITS.findall(key)
    labels = (label for label in _LABELS.findall(key) if label not in _FILLER)
    facts.labels += [label.removesuffix("s") if label in provision_words() else label for label in labels]


def _same_values(left: list[tuple[str, bool]], right: list[tuple[str, bool]]) -> bool:
    """Spoken groups may add up to one written value, as "twenty" and "ten" do to 2010."""
    if [value for value, _ in left] == [value for value, _ in right]:
        return True
    if len(left) > len(right):
        left, right = right, left
    groups = iter(right)
    for value, _ in left:
        text, spoken = next(groups, ("", False))
        while spoken and len(text) < len(value):
            more, spoken = next(groups, ("", False))
            text += more if spoken else "?"
        if text != value:
            return False
    return next(groups, None) is None


def _labels_kept(facts: _Facts, other: _Facts) -> bool:
    """Whether the letters of "PW1" or "498A" are on the other side too, if only as words."""
    spelt = {"".join(other.words[at : at + size]) for at in range(len(other.words)) for size in range(1, 5)}
    spelt |= {word.removesuffix("s") for word in other.words}
    return all(label in spelt for label in Counter(facts.labels) - Counter(other.labels))


def _prefix_flipped(facts: _Facts, other: _Facts, language: str) -> bool:
    others = set(other.words)
    return any(negated_stems(word, language) & others for word in set(facts.words) - others)


def _changes(
    said: Sequence[Token], heard: Sequence[Token], language: str, in_groups: bool
) -> list[CriticalKind]:
    dated = sum(states_number(token, language) or token.key in months() for token in (*said, *heard)) > 1
    left, right = (_facts(side, language, in_groups, dated) for side in (said, heard))
    found: list[CriticalKind] = []
    if not (
        _same_values(left.values, right.values)
        and _labels_kept(left, right)
        and _labels_kept(right, left)
        and (left.units == right.units or not _units_conflict(left, right))
        and not _rejoined(said, heard)
    ):
        found.append("reference" if any(token.role == "reference" for token in (*said, *heard)) else "number")
    if (
        left.negations != right.negations
        or _prefix_flipped(left, right, language)
        or _prefix_flipped(right, left, language)
    ):
        found.append("negation")
    return found


def _units_conflict(left: _Facts, right: _Facts) -> bool:
    """A lost rupee sign leaves the sum as it was. A lost percent sign does not, unless words replace it."""
    if left.units and right.units:
        return True
    return "%" in left.units + right.units and not left.words + right.words


def _rejoined(said: Sequence[Token], heard: Sequence[Token]) -> bool:
    """Whether the same digits are put together in another way, as in 1/2 and 1-2, or 13A and 13(a)."""
    left, right = (
        [_JOINERS.findall(t.key) for t in side if t.category == "numeral"] for side in (said, heard)
    )
    return len(left) == len(right) == 1 and left != right and len(said) == len(heard) == 1


@lru_cache(maxsize=1 << 15)
def _may_matter(key: str, language: str) -> bool:
    return bool(
        " " in key
        or _is_count_word(key, language)
        or key in months()
        or key.upper() in ROMAN_NUMBERS
        or key in units()
        or key in range_words()
        or negation_kind(key, language)
        or negated_stems(key, language)
    )


def _any_matters(tokens: Sequence[Token], language: str) -> bool:
    for token in tokens:
        if token.category == "numeral" or token.role == "reference" or _may_matter(token.key, language):
            return True
    return False


def _unromanised(token: Token, language: str) -> Token:
    key = in_own_script(token.key, language)
    return token if key == token.key else msgspec.structs.replace(token, key=key)


def _as_time(token: Token) -> Token:
    """Against 8:30, the figure 8.30 is a time too."""
    is_time = _DOTTED_TIME.fullmatch(token.key)
    return msgspec.structs.replace(token, key=token.key.replace(".", ":")) if is_time else token


def _critical_changes(said: Sequence[Token], heard: Sequence[Token], language: str) -> list[CriticalKind]:
    """What changes when `said` comes out as `heard`. A number in other words is the same number."""
    tokens = (*said, *heard)
    if not _any_matters(tokens, language):
        return []
    if language != "en":
        said, heard = ([_unromanised(token, language) for token in side] for side in (said, heard))
    if any(":" in token.key for token in tokens):
        said, heard = (list(map(_as_time, side)) for side in (said, heard))
    changes = _changes(said, heard, language, in_groups=False)
    if changes and (values := spoken_values(heard, said, language)):
        # "half past six" for 6:30 must be retyped, but states the same time.
        heard = list(heard)
        for value in reversed(values):
            heard[value.start : value.end] = said[value.heard_start : value.heard_end]
        changes = _changes(said, heard, language, in_groups=False)
    if len(changes) > 1 and any((a.key, b.key) == ("no", "one") for a, b in pairwise(tokens)):
        # That "one" counts nothing.
        left, right = ([token for token in side if token.key != "one"] for side in (said, heard))
        changes = _changes(left, right, language, in_groups=False)
    zeros = lexicon(language).data.zeros.split() + lexicon("en").data.zeros.split() + ["double", "triple"]
    if changes and any(token.key in zeros for token in tokens):
        grouped = _changes(said, heard, language, in_groups=True)
        # The "not" of "three not two" is a zero, so a wrong digit there is no lost negation.
        return [kind for kind in changes if kind in grouped] or grouped
    return changes


def _range_changed(
    said: Sequence[Token], start: int, end: int, heard: Sequence[Token], language: str
) -> bool:
    """Whether the word between two values makes a range on one side only: PW1 to PW5, PW1 and PW5."""
    if not (0 < start <= end <= start + 1 and end < len(said) and len(heard) <= 1):
        return False
    if sum(token.key in range_words() for token in (*said[start:end], *heard)) != 1:
        return False
    first, last = said[start - 1], said[end]
    return (
        first.category == last.category
        and all(states_number(token, language) or _VALUES.search(token.key) for token in (first, last))
        and (start < 2 or said[start - 2].key != "between")
    )


def _same_number(
    said: Sequence[Token], heard: Sequence[Token], run: list[Edit], language: str
) -> tuple[int, int]:
    """How many correct tokens before and after a run may be of one number with it."""
    start, end, heard_start, heard_end = run[0].start, run[-1].end, run[0].heard_start, run[-1].heard_end
    before = after = 0
    while before < min(start, heard_start, _NUMBER_TOKENS):
        token = said[start - before - 1]
        if not states_number(token, language) or token.key != heard[heard_start - before - 1].key:
            break
        before += 1
    while after < min(len(said) - end, len(heard) - heard_end, _NUMBER_TOKENS):
        token = said[end + after]
        belongs = states_number(token, language) or token.key.startswith(clock_words())
        if not belongs or token.key != heard[heard_end + after].key:
            break
        after += 1
    return before, after


def critical_errors(
    run: list[Edit],
    reference: Passage,
    hypothesis: Passage,
    language: str,
    opposites: Opposites,
    may_split: bool = True,
) -> list[CriticalError]:
    """The critical errors in a run of adjacent edits."""
    said, heard = reference.tokens, hypothesis.tokens
    start, end, heard_start, heard_end = run[0].start, run[-1].end, run[0].heard_start, run[-1].heard_end

    right, wrong = said[start:end], heard[heard_start:heard_end]
    kinds: list[CriticalKind] = []
    # Most runs hold only plain words, with no number beside them.
    beside = (*said[start - 1 : start], *said[end : end + 1])
    if _any_matters((*right, *wrong), language) or any(states_number(token, language) for token in beside):
        before, after = _same_number(said, heard, run, language)
        kinds = _critical_changes(
            said[start - before : end + after], heard[heard_start - before : heard_end + after], language
        )
        if not kinds and _range_changed(said, start, end, wrong, language):
            kinds = ["number"]
    if (
        right
        and wrong
        and "negation" not in kinds
        and opposites.exchanged([token.key for token in right], [token.key for token in wrong])
    ):
        kinds.append("opposite")
    if not kinds:
        return []
    if (
        len(kinds) > 1
        and may_split
        and (parts := _split_in_two(run, reference, hypothesis, language, opposites))
    ):
        return parts
    leading = (*said[max(0, start - 1) : start], *heard[max(0, heard_start - 1) : heard_start])
    if kinds[0] == "number" and any(token.role == "reference" for token in leading):
        kinds[0] = "reference"
    context = reference.quote(max(0, start - _CONTEXT_TOKENS), min(len(said), end + _CONTEXT_TOKENS))
    quotes = reference.quote(start, end), hypothesis.quote(heard_start, heard_end)
    return [CriticalError(kind, *quotes, *reference.span(start, end), context) for kind in kinds]


def _split_in_two(
    run: list[Edit], reference: Passage, hypothesis: Passage, language: str, opposites: Opposites
) -> list[CriticalError]:
    """A changed value and a reversed sense, each with its own words, if one cut separates them."""
    for cut in range(1, len(run) if len(run) <= _LONGEST_SPLIT else 0):
        first, second = (
            critical_errors(half, reference, hypothesis, language, opposites, may_split=False)
            for half in (run[:cut], run[cut:])
        )
        if (
            len(first) == len(second) == 1
            and sum(each.kind in ("negation", "opposite") for each in first + second) == 1
        ):
            return first + second
    return []
