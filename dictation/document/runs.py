"""The document's unit: a word, with its place in the audio and what the machine wrote for it."""

import math
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

import regex
from rapidfuzz.distance import Levenshtein

from dictation.document.entries import Alternative, Details
from dictation.protocol.events import GapReason
from scribe_live.language.sentences import ends_sentence

_WORD = regex.compile(r"\s*+\S+|\s+")


@dataclass(eq=False, slots=True)
class Run:
    text: str
    """With its leading space. Deleted text leaves an empty run, which holds its place for an undo."""
    machine: str
    """What stood here before the operator's corrections."""
    start: int
    end: int
    probability: float = 1.0
    corrected: bool = False
    reviewed: bool = False
    """It counts in the score from corrections: it was checked, or was typed in checked text."""
    checked: bool = False
    """The operator has checked this very word."""
    doubtful: bool = False
    """It is marked for review, for its risk or because the formatter asked."""
    gap: GapReason | None = None
    """The text is the whole note for a gap, and the times are those of its speech."""
    risk: float = 0.0
    """The chance that it is wrong."""
    alternatives: tuple[Alternative, ...] = ()


def text_in(runs: Iterable[Run]) -> str:
    return "".join([run.text for run in runs])


def machine_text_in(runs: Iterable[Run]) -> str:
    return "".join([run.machine for run in runs])


def whole_words(runs: Iterable[Run]) -> list[Run]:
    """The runs joined into words, each with the space before it and the marks after it."""
    words: list[Run] = []
    for run in runs:
        if words and run.text and not (run.text[0].isspace() or run.gap or words[-1].gap):
            last = words.pop()
            start = last.start if last.text.strip() else run.start
            probability = min(last.probability, run.probability)
            words.append(Run(last.text + run.text, "", start, max(last.end, run.end), probability))
            words[-1].risk, words[-1].doubtful = max(last.risk, run.risk), last.doubtful or run.doubtful
        elif run.text:
            words.append(run)
    return words


def segment(
    words: Iterable[Run], *, pause: int, longest: int, characters: float = math.inf
) -> Iterator[list[Run]]:
    """Groups of words, cut at each sentence end, line break and gap, and wherever a limit would be passed.

    `pause` is the longest silence inside a group and `longest` its greatest duration, both in samples.
    """
    group: list[Run] = []
    for word in filter(lambda word: word.text.strip(), words):
        if group and (
            "\n" in word.text
            or word.gap
            or group[-1].gap
            or ends_sentence(group[-1].text, word.text)
            or word.start - group[-1].end > pause
            or word.end - group[0].start > longest
            or len(text_in([*group, word])) > characters
        ):
            yield group
            group = []
        group.append(word)
    if group:
        yield group


def by_language(runs: Iterable[Run], details: Details) -> Iterator[tuple[str, list[Run]]]:
    """The stretches of the text, each with the language that it was spoken in."""
    for language, group in groupby(runs, key=lambda run: details.switch_at(run.start).language):
        yield language, list(group)


def placed(runs: Iterable[Run], offset: int) -> Iterator[tuple[int, Run]]:
    for run in runs:
        yield offset, run
        offset += len(run.text)


def rewritten(old: list[Run], text: str, before: Run | None, *, by_operator: bool) -> list[Run]:
    """Runs for `text`, which takes the place of `old`, after `before`. Unchanged words keep their runs."""
    notes = {run.text.strip(): run for run in old if run.gap}
    words = _split(text, notes)
    runs: list[Run] = []
    steps = Levenshtein.opcodes([run.text for run in old], words, score_hint=8)
    for same, group in groupby(steps, key=lambda step: step.tag == "equal"):
        joined = list(group)
        was = old[joined[0].src_start : joined[-1].src_end]
        now = words[joined[0].dest_start : joined[-1].dest_end]
        runs += was if same else _replacing(was, now or [""], runs[-1] if runs else before, by_operator)
    for run in runs:
        if note := notes.get(run.text.strip()):  # A gap stays open while its note is whole.
            run.start, run.end, run.probability, run.gap = note.start, note.end, note.probability, note.gap
            run.doubtful = True
    return runs


def _split(text: str, notes: Collection[str]) -> list[str]:
    """The words of a text, in which each of these notes counts as one word."""
    parts = regex.split(r"(\s*\L<notes>)", text, notes=list(notes)) if notes else [text]
    return [word for part in parts for word in ([part] if part.strip() in notes else _WORD.findall(part))]


def _replacing(old: list[Run], words: list[str], before: Run | None, by_operator: bool) -> list[Run]:
    """The words share the time of what they replace. Added words have none."""
    start, end = (old[0].start, old[-1].end) if old else (before.end, before.end) if before else (0, 0)
    edges = [start + (end - start) * index // len(words) for index in range(len(words) + 1)]
    runs = [Run(word, word, edges[index], edges[index + 1]) for index, word in enumerate(words)]
    doubt = min((run.probability for run in old if run.text), default=1.0)
    risk = max((run.risk for run in old if run.text), default=0.0)
    doubtful = any(run.doubtful for run in old if run.text)
    reviewed = any(run.reviewed for run in old) if old else bool(before and before.reviewed)
    for run in runs:
        if by_operator:
            run.machine = machine_text_in(old) if run is runs[0] else ""
            run.corrected, run.reviewed = True, reviewed
        else:
            run.probability, run.risk, run.doubtful = doubt, risk, doubtful
    return runs
