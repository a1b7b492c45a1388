"""What a word may really have been: a name that was corrected elsewhere, another hearing, or a term."""

from collections.abc import Collection, Iterator

import regex
from rapidfuzz.distance import Indel

from dictation.document.document import Document
from dictation.document.entries import Doubt, Doubted
from dictation.feedback.second_hearing import MOST_ALTERNATIVES, WORD
from dictation.formatting import are_ordinary
from dictation.protocol.events import Choice
from models.whisper.terms import sound_key

Name = tuple[str, str]
"""What the recogniser wrote, and the name to which the operator corrected it."""

_REACH = 60
_LONGEST_PHRASE = 3
_SHORTEST_KEY = 3
_ALIKE, _NEARLY_THE_SAME = 0.65, 0.8
_SOME_RISK, _MISHEARD_RISK = 0.05, 0.5
_CAPITALISED = regex.compile(r"\b\p{Lu}[\p{L}\p{M}]+|[^\p{ASCII}\s\p{P}]+")
_NAME_IN_SENTENCE = regex.compile(r"(?<=[\p{L},] )\p{Lu}")


def likeness(one: str, other: str) -> float:
    """How alike two texts sound, from 0 to 1."""
    keys = sound_key(one), sound_key(other)
    return Indel.normalized_similarity(*keys) if min(map(len, keys)) >= _SHORTEST_KEY else 0.0


def sounds_the_same(one: str, other: str) -> bool:
    return likeness(one, other) >= _NEARLY_THE_SAME


def choices_at(
    document: Document, start: int, end: int, names: Collection[Name], terms: Collection[str]
) -> tuple[Choice, ...]:
    """For the words in a span, or the word at a point, the likeliest first."""
    origin = max(0, start - _REACH)
    near = document.slice(origin, min(end, start + _REACH) + _REACH)
    words = [(origin + word.start(), origin + word.end()) for word in WORD.finditer(near)]
    chosen = [(a, b) for a, b in words if (a < end and start < b) or a <= start == end <= b]
    if not chosen:
        return ()
    start, end = chosen[0][0], chosen[-1][1]
    phrases = [
        (a, b, text)
        for size in range(_LONGEST_PHRASE)
        for (a, _), (_, b) in zip(words, words[size:], strict=False)
        if a < end and start < b and not regex.search(r"[\n.,;?]", text := near[a - origin : b - origin])
    ]
    corrected = [Choice(a, b, name) for a, b, text in phrases for heard, name in names if text == heard]
    parts = {part for term in (*terms, *(name for _, name in names)) for part in (term, *term.split())}
    alike = sorted(_sounding_like(phrases, parts), key=lambda each: -each[0])
    ranked = [
        *corrected,
        *(choice for score, choice in alike if score >= _NEARLY_THE_SAME),
        *_heard(document, start, end),
        *(choice for _, choice in alike),
    ]
    return tuple(dict.fromkeys(ranked))[:MOST_ALTERNATIVES]


def _sounding_like(phrases: list[tuple[int, int, str]], terms: set[str]) -> Iterator[tuple[float, Choice]]:
    """Each term in place of the one phrase that is most like it."""
    for term in sorted(terms) if phrases else ():
        start, end, text = max(phrases, key=lambda phrase: likeness(phrase[2], term))
        if term not in text and (score := likeness(text, term)) >= _ALIKE:
            yield score, Choice(start, end, term)


def _heard(document: Document, start: int, end: int) -> list[Choice]:
    ranked = []
    for offset, run in document.runs(max(0, start - _REACH), end):
        for each in run.alternatives:
            a, b = offset + each.shift, offset + each.shift + len(each.replaces)
            if a < end and start < b and document.slice(a, b) == each.replaces:
                ranked.append((each.rank, Choice(a, b, each.text)))
    return [choice for _, choice in sorted(ranked, key=lambda each: each[0])]


def misheard(document: Document, names: Collection[Name], start: int = 0) -> Doubted:
    """Marks for the words from `start` on that may be these names. An everyday word needs some risk too."""
    text = document.slice(start, len(document))
    right = {part for _, name in names for part in (name, *name.split())}
    corrected = {heard for heard, _ in names if len(heard) >= _SHORTEST_KEY + (not heard.isascii())}
    suspects = corrected | {
        word for word in set(_CAPITALISED.findall(text)) if any(sounds_the_same(word, name) for name in right)
    }
    doubts: list[Doubt] = []
    for found in regex.finditer(r"\b\L<words>\b", text, words=suspects - right) if suspects - right else ():
        # Only English has a list of everyday words, so in another script any word may be one.
        is_everyday = not found[0].isascii() or are_ordinary(found[0].lower().split())
        if found[0] in corrected and found[0].istitle() and _NAME_IN_SENTENCE.match(text, found.start()):
            is_everyday = False
        doubts += (
            Doubt(offset, max(run.risk, _MISHEARD_RISK), True)
            for offset, run in document.runs(start + found.start(), start + found.end())
            if run.text and not (run.corrected or run.doubtful) and run.risk >= _SOME_RISK * is_everyday
        )
    return Doubted(tuple(doubts))
