"""Where a text has names, terms and days: by capitals, by vocabulary, and by lists."""

from bisect import bisect_left
from collections.abc import Iterator

import msgspec
import regex

from scribe_live.language.forms import months
from scribe_live.meaning.rules.lattice import Side
from scribe_live.meaning.rules.word_lists import is_common, listed
from scribe_live.meaning.rules.words import Word
from scribe_live.tokenizer.citations import citation_data
from scribe_live.tokenizer.tokenizer import Tokenizer

_OPENS_SENTENCE = regex.compile(r"[.?!।॥:\"]")
_CAPITAL = regex.compile(r"\p{Lu}(?<!\bI\b)")
_ALSO_WORDS = ("may", "march", "mar", "jan", "sep")


class Mention(msgspec.Struct, frozen=True, gc=False):
    """Words `start:end` are one entity of this kind."""

    start: int
    end: int
    kind: str


def has_capitals(side: Side) -> bool:
    """Whether a word in lower case can be taken to be no name."""
    text = side.text.text
    return side.text.language == "en" and not text.isupper() and _CAPITAL.search(text) is not None


def _is_initial(word: Word) -> bool:
    return word.text.isupper() and word.key != "i" and (len(word.key) == 1 or "." in word.text)


def _opens_sentence(side: Side, at: int) -> bool:
    if at == 0:
        return True
    before = side.words[at - 1]
    if before.key in listed("honorifics") or (_is_initial(before) and not before.figure):
        return False
    return "\n" in side.text.text[before.end : side.words[at].start] or bool(
        _OPENS_SENTENCE.search(before.after)
    )


def _is_name(side: Side, at: int, in_lower_case: set[str]) -> bool:
    word = side.words[at]
    if not word.text[0].isupper() or word.key in listed("not_names") or word.key in listed("honorifics"):
        return False
    if not _opens_sentence(side, at):
        return True
    if len(word.key) > 1 and word.text.isupper():
        return True
    # A sentence's first word has a capital anyway. "Deposit ₹500" and "Mark the exhibit" begin with verbs.
    following = side.words[at + 1] if at + 1 < len(side.words) and not word.after else None
    is_verb = following and (following.key in listed("after_a_verb") or at + 1 in side.value_at)
    is_known = is_common(word.key, "en") or word.key in in_lower_case
    return side.text.language == "en" and not (is_verb or is_known)


def _capitalised(side: Side, taken: set[int]) -> Iterator[Mention]:
    if side.text.language == "en" and side.text.text.isupper():
        return
    in_lower_case = {word.key for word in side.words if word.text.islower()}
    start: int | None = None
    for at in range(len(side.words) + 1):
        is_name = at < len(side.words) and at not in taken and _is_name(side, at, in_lower_case)
        before = side.words[at - 1] if start is not None else None
        is_joined = before and (before.after in ("", "-") or (before.after == "." and _is_initial(before)))
        if start is not None and not (is_name and is_joined):
            yield Mention(start, at, "name")
            start = None
        if is_name and start is None:
            start = at


def _terms(side: Side, tokenize: Tokenizer) -> Iterator[Mention]:
    starts = [word.start for word in side.words]
    linking = {spellings[0] for spellings in citation_data().phrases}
    for token in tokenize(side.text.text):
        start, end = bisect_left(starts, token.start), bisect_left(starts, token.end)
        if token.category == "entity" and start < end and token.key not in linking:
            yield Mention(start, end, "reference" if token.role == "reference" else "term")


def _days(side: Side) -> Iterator[Mention]:
    for at, word in enumerate(side.words):
        if word.key in listed("weekdays") or (word.key in months() and word.key not in _ALSO_WORDS):
            yield Mention(at, at + 1, "date")


def find_names(side: Side, tokenize: Tokenizer, taken: set[int]) -> list[Mention]:
    """The entities among the words that are not `taken`. A term comes before a name."""
    taken = set(taken)
    found: list[Mention] = []
    for mention in (*_terms(side, tokenize), *_days(side)):
        if taken.isdisjoint(span := range(mention.start, mention.end)):
            found.append(mention)
            taken.update(span)
    return found + list(_capitalised(side, taken))
