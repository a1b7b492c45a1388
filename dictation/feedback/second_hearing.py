"""Compare each finished sentence with what the model makes of it whole. It changes no text."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

import regex
from rapidfuzz.distance import Levenshtein

from dictation.document.document import Document
from dictation.document.entries import Alternative, Doubt, Doubted
from dictation.document.risk import FITTED, Evidence, deserves_mark, log_odds, risk_from
from dictation.document.runs import Run, segment, text_in, whole_words
from models.recogniser import SecondOpinion, to_samples
from scribe_live.language.normalise import text_key
from scribe_live.language.sentences import SENTENCE_ENDS

MOST_ALTERNATIVES = 4
MARGIN = to_samples(0.25)
"""The audio on each side of a sentence that is heard with it."""
WORD = regex.compile(r"[\p{L}\p{N}](?:\S*[\p{L}\p{M}\p{N}\u200c\u200d])?")
"""A word without the marks around it."""

_PAUSE, _LONGEST = to_samples(1.5), to_samples(10)
_MOST_RUNS = 100
_LONGEST_PHRASE = 3


class Unheard:
    """The words, as recognised, that wait for their second hearing."""

    def __init__(self) -> None:
        self.runs: deque[Run] = deque(maxlen=50_000)

    def take_sentence(self) -> list[Run]:
        words = whole_words(islice(self.runs, _MOST_RUNS))
        sentence = next(segment(words, pause=_PAUSE, longest=_LONGEST), [])
        size = len(text_in(sentence or words))
        while size > 0 and self.runs:
            size -= len(self.runs.popleft().text)
        return sentence


def evidence_for(sentence: Sequence[Run], opinion: SecondOpinion) -> list[Evidence]:
    """For each word: its risk so far, its probability now, and the share of readings that differ there."""
    scored = whole_words(Run(word.text, "", 0, 0, word.probability) for word in opinion.words)
    changed = [_changed(sentence, text) for text in opinion.texts]
    return [
        {
            "first": log_odds(sentence[at].risk),
            "sureness": log_odds(word.probability),
            "differs": sum(at in each for each in changed) / len(changed),
        }
        for at, word in enumerate(scored if len(scored) == len(sentence) else sentence)
    ]


def _changed(sentence: Sequence[Run], other: str) -> set[int]:
    """The words that the other text lacks, or after which it has more."""
    keys = [(at, key) for at, word in enumerate(sentence) for key in _keys(word.text)]
    if not keys:
        return set()
    steps = Levenshtein.editops([key for _, key in keys], _keys(other))
    return {keys[max(0, step.src_pos - (step.tag == "insert"))][0] for step in steps}


def _keys(text: str) -> list[str]:
    return [key for word in text.replace("-", " ").split() if (key := text_key(word))]


def doubts_about(
    document: Document,
    sentence: Sequence[Run],
    opinion: SecondOpinion,
    write: Callable[[str], str],
) -> Doubted:
    """The new risks and the alternatives, for what now stands in the sentence's place. `write` formats."""
    start, end = sentence[0].start, sentence[-1].end
    placed = [
        (offset, run)
        for offset, run in document.runs()
        if start <= run.start < run.end <= end and not run.gap and WORD.search(run.text)
    ]
    if not placed:
        return Doubted(())
    first, last = placed[0][0], placed[-1][0] + len(placed[-1][1].text)
    written = document.slice(first, last)
    texts = filter(None, opinion.texts)
    others = dict.fromkeys(each for text in texts for each in differences(written, write(text.strip())))
    risks = [risk_from(evidence, FITTED["second"]) for evidence in evidence_for(sentence, opinion)]
    doubts = []
    for offset, run in placed:
        own = [
            r
            for word, r in zip(sentence, risks, strict=True)
            if word.start < run.end and run.start < word.end
        ]
        if own and not run.corrected:
            alternatives = [
                Alternative(first + at - offset, replaces, text, rank)
                for rank, (at, replaces, text) in enumerate(others)
                if 0 <= first + at - offset < len(run.text)
            ][:MOST_ALTERNATIVES]
            # A number or a "not" that was lost is as critical as one that was misheard.
            marked = deserves_mark(
                " ".join([run.text, *(each.text for each in alternatives)]), max(own), "second"
            )
            doubts.append(Doubt(offset, max(own), marked, tuple(alternatives)))
    return Doubted(tuple(doubts))


def differences(written: str, other: str) -> Iterator[tuple[int, str, str]]:
    """Each short stretch of `written` for which `other` has other words: its offset, it, and those words."""
    ours, theirs = (list(WORD.finditer(text)) for text in (written, other))
    keys = ([text_key(word[0]) for word in words] for words in (ours, theirs))
    a = c = 0
    for b, d, size in Levenshtein.opcodes(next(keys), next(keys)).as_matching_blocks():
        spans = [(a, b, c, d)]
        if b - a == d - c:
            spans = [(a + n, a + n + 1, c + n, c + n + 1) for n in range(b - a)] + spans * (b - a > 1)
        elif a == b or c == d:  # A word that is missing or extra goes with its neighbour.
            spans = [(a - 1, b, c - 1, d)] * bool(a and c) or [(a, b + 1, c, d + 1)] * bool(size)
        for low, high, other_low, other_high in spans:
            if max(high - low, other_high - other_low) <= _LONGEST_PHRASE:
                at = ours[low].start()
                was = written[at : ours[high - 1].end()]
                text = other[theirs[other_low].start() : theirs[other_high - 1].end()]
                if not other_low and was[0].islower() and text.split()[0] != "I":
                    text = text[0].lower() + text[1:]  # The model took it for the start of a sentence.
                elif was[0].isupper() and written[:at].rstrip()[-1:] in ("", *SENTENCE_ENDS):
                    text = text[0].upper() + text[1:]
                if "\n" not in was:
                    yield at, was, text
        a, c = b + size, d + size
