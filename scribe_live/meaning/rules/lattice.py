"""Aligns two texts over the alternative readings of their words, such as spellings and values."""

from collections import defaultdict
from collections.abc import Iterator

import msgspec
from rapidfuzz.distance import Levenshtein

from scribe_live.language.registry import choose_language
from scribe_live.meaning.rules.spelling_variants import JOIN, SAME, spelling_readings, usual_spelling
from scribe_live.meaning.rules.transliteration import script_matches
from scribe_live.meaning.rules.values import VALUE, Value, forms_agree, read_values
from scribe_live.meaning.rules.words import Reading, Text, Word, read_words, romanised_language, tokens_of
from scribe_live.meaning.verdict import Pair
from scribe_live.scoring.comparison import check_reference, check_size

SCRIPT = "the same word in another script"
# In words: how much of an equal run is searched again, and how much text is searched at once.
_MARGIN = 5
_WINDOW = 100


class Stretch(msgspec.Struct, frozen=True, gc=False):
    """Reference words `start:end` against `heard_start:heard_end`. With no `reason`, they differ."""

    start: int
    end: int
    heard_start: int
    heard_end: int
    reason: str = ""


class Side:
    """One of the two texts, with its values and the readings that begin at each word."""

    def __init__(self, text: Text) -> None:
        self.text, self.words = text, text.words
        self.values, readings = read_values(text)
        self.value_at: dict[int, Value] = {
            at: value for value in self.values for at in range(value.start, value.end)
        }
        self.readings: list[list[Reading]] = [[] for _ in text.words]
        for reading in (*spelling_readings(text), *readings):
            self.readings[reading.start].append(reading)

    def is_inside_value(self, at: int) -> bool:
        """Whether the point before word `at` lies inside a value."""
        return at in self.value_at and self.value_at[at].start < at


class Alignment(msgspec.Struct, frozen=True):
    """The stretches cover both texts, in order."""

    said: Side
    heard: Side
    stretches: list[Stretch]

    def quotes(self, stretch: Stretch) -> tuple[str, str]:
        said = self.said.text.quote(stretch.start, stretch.end)
        return said, self.heard.text.quote(stretch.heard_start, stretch.heard_end)


def _reason(mine: Reading, theirs: Reading) -> str:
    reasons = (mine.reason, theirs.reason)
    return JOIN if JOIN in reasons else theirs.reason if mine.reason == SAME else mine.reason


def _hides_no_difference(said: Side, heard: Side, mine: Reading, theirs: Reading) -> bool:
    left, right = said.words[mine.start : mine.end], heard.words[theirs.start : theirs.end]
    if mine.reason == VALUE:
        return forms_agree(left[-1], right[-1], mine.key)
    if mine.reason == theirs.reason == JOIN:
        # A join drops a vowel, so joining both texts would make ರಾಮ ಅಲ್ಲ of ರಾಮು ಅಲ್ಲ.
        return (
            len({"".join(usual_spelling(word.key, word.language) for word in run) for run in (left, right)})
            == 1
        )
    return True


def _matches(said: Side, heard: Side, left: range, right: range) -> dict[tuple[int, int], list[Stretch]]:
    by_key: dict[str, list[Reading]] = defaultdict(list)
    for reading in (each for at in right for each in heard.readings[at] if each.end <= right.stop):
        by_key[reading.key].append(reading)
    found: dict[tuple[int, int], list[Stretch]] = defaultdict(list)
    for mine in (each for at in left for each in said.readings[at] if each.end <= left.stop):
        for theirs in by_key.get(mine.key, ()):
            if _hides_no_difference(said, heard, mine, theirs):
                match = Stretch(mine.start, mine.end, theirs.start, theirs.end, _reason(mine, theirs))
                found[mine.start, theirs.start].append(match)
    for span in script_matches(said.text, heard.text, left, right):
        found[span[0], span[2]].append(Stretch(*span, SCRIPT))
    return found


def _weight(match: Stretch) -> int:
    """Words covered come first; then more and plainer matches."""
    words = match.end - match.start + match.heard_end - match.heard_start
    return 100 * words + (2 if match.reason == SAME else 1)


def _best_chain(said: Side, heard: Side, left: range, right: range) -> list[Stretch]:
    """Of equal chains the earliest is taken, so that an echo follows what it repeats."""
    matches = _matches(said, heard, left, right)
    best = [[0] * (len(right) + 1) for _ in range(len(left) + 1)]

    def with_match(match: Stretch) -> int:
        return _weight(match) + best[match.end - left.start][match.heard_end - right.start]

    for i in reversed(range(len(left))):
        row, below = best[i], best[i + 1]
        for j in reversed(range(len(right))):
            row[j] = max(below[j], row[j + 1], *map(with_match, matches.get((left[i], right[j]), ())))
    chain: list[Stretch] = []
    i = j = 0
    while best[i][j]:
        taken = next(
            (each for each in matches.get((left[i], right[j]), ()) if with_match(each) == best[i][j]), None
        )
        if taken:
            chain.append(taken)
            i, j = taken.end - left.start, taken.heard_end - right.start
        elif best[i][j + 1] == best[i][j]:
            j += 1
        else:
            i += 1
    return chain


def _search(said: Side, heard: Side, left: range, right: range) -> Iterator[Stretch]:
    """A long stretch is searched a window at a time, keeping the first half of each."""
    while left and right:
        chain = _best_chain(said, heard, left[:_WINDOW], right[:_WINDOW])
        if max(len(left), len(right)) <= _WINDOW:
            yield from chain
            return
        half = _WINDOW // 2
        kept = [each for each in chain if each.start < left.start + half] or chain[:1]
        yield from kept
        if kept:
            left, right = range(kept[-1].end, left.stop), range(kept[-1].heard_end, right.stop)
        else:
            left, right = left[half * (len(left) > _WINDOW) :], right[half * (len(right) > _WINDOW) :]


def _chain(said: Side, heard: Side) -> Iterator[Stretch]:
    """The middle of each long equal run is taken as it is, and only the rest is searched."""
    n, m = len(said.words), len(heard.words)
    keys = [[word.key for word in side.words] for side in (said, heard)]
    i = j = 0
    for block in Levenshtein.opcodes(*keys).as_matching_blocks() if max(n, m) > _WINDOW else ():
        middle = [
            (block.a + step, block.b + step)
            for step in range(_MARGIN, block.size - _MARGIN)
            if block.a + step not in said.value_at and block.b + step not in heard.value_at
        ]
        if middle:
            (start, heard_start), (last, heard_last) = middle[0], middle[-1]
            yield from _search(said, heard, range(i, start), range(j, heard_start))
            shift = heard_start - start
            yield from (
                Stretch(at, at + 1, at + shift, at + shift + 1, SAME) for at in range(start, last + 1)
            )
            i, j = last + 1, heard_last + 1
    yield from _search(said, heard, range(i, n), range(j, m))


def _is_restyled(said: Word, heard: Word) -> bool:
    """₹500 and Rs. 500 are one token to the scorer, but a reader is still told why they were forgiven."""
    return said.figure and said.text.lower() != heard.text.lower()


def align_pair(pair: Pair) -> Alignment:
    check_size(pair.reference)
    check_size(pair.hypothesis)
    check_reference(pair.reference, tokens_of(pair.reference))
    language = choose_language(pair.language, pair.hypothesis if pair.reference.isascii() else pair.reference)
    if language == "en":
        language = romanised_language(pair.reference)
    said, heard = (Side(read_words(text, language)) for text in (pair.reference, pair.hypothesis))
    n, m = len(said.words), len(heard.words)
    stretches: list[Stretch] = []
    i = j = 0
    for match in (*_chain(said, heard), Stretch(n, n, m, m)):
        if (i, j) != (match.start, match.heard_start):
            stretches.append(Stretch(i, match.start, j, match.heard_start))
        if match.reason == SAME and _is_restyled(said.words[match.start], heard.words[match.heard_start]):
            stretches.append(msgspec.structs.replace(match, reason=VALUE))
        elif match.reason:
            stretches.append(match)
        i, j = match.end, match.heard_end
    return Alignment(said, heard, stretches)
