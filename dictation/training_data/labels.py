"""Training labels: the reviewed text or the script, with each word's time in the audio.

A label must say what was spoken. So each place where the two may differ gets a doubt, which is the reason
that a clip is left out. `may_be_reworded` and `may_be_misread` tell those places from recognition errors.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import regex
from rapidfuzz.distance import Indel

from dictation.document.entries import Said
from dictation.document.runs import machine_text_in, placed, text_in
from dictation.training_data.spoken_words import Speech
from models.curation.rich_text import check_form_only
from scribe_live import Comparison, LiveScorer, score, tokenize
from scribe_live.alignment.edits import adjacent_runs
from scribe_live.language.normalise import text_key
from scribe_live.language.sentences import SENTENCE_ENDS

NEVER_REVIEWED = "never reviewed: Nobody has checked this text against the audio."
SKIPPED = "skipped: This part of the script was not read."
_STRAYED = "misread: The reader went back, or left the script, inside this sentence."

_WORD = regex.compile(r"(\s*)(\S*[\p{L}\p{N}]\S*(?:\s+[^\s\p{L}\p{N}]+(?!\S))*)")
_LETTER = regex.compile(r"[\p{L}\p{N}]")
_HYPHEN = regex.compile(r"(?<=\p{L})-(?=\p{L})")
_ALIKE = 0.6
_SURE, _GUESSING = 0.9, 0.5
Times = tuple[int, int]


@dataclass(slots=True)
class LabelWord:
    """A word with its marks. `doubt` rules out a clip with this word in it.

    `gap_doubt` is about the gap before the word, and rules out a clip with the words on both sides.
    """

    text: str
    times: Times | None
    opens_sentence: bool = False
    opens_line: bool = False
    doubt: str = ""
    gap_doubt: str = ""


class _TimedText:
    """A text with the times and doubts of each character."""

    def __init__(self, text: str, doubt: str = "") -> None:
        self.text = text
        self.times: list[Times | None] = [None] * len(text)
        self.doubts = [doubt] * len(text)
        self.gap_doubts = [""] * len(text)

    def place(self, start: int, end: int, times: Times | None) -> None:
        self.times[start:end] = [times] * (end - start)

    def doubt(self, start: int, end: int, doubt: str) -> None:
        """With no letters in the span, the doubt is about what was said between two words."""
        if _LETTER.search(self.text, start, end):
            self.doubts[start:end] = [doubt] * (end - start)
        elif following := _LETTER.search(self.text, start):
            self.gap_doubts[following.start()] = doubt

    def span(self, start: int, end: int) -> Times | None:
        times = [each for at in _LETTER.finditer(self.text, start, end) if (each := self.times[at.start()])]
        return (min(times)[0], max(end for _, end in times)) if times else None

    def label_words(self, titles: frozenset[str]) -> list[LabelWord]:
        stops = {token.start for token in tokenize(self.text) if token.key in SENTENCE_ENDS}
        label_words: list[LabelWord] = []
        is_closed = True
        for found in _WORD.finditer(self.text):
            start, end = found.span(2)
            letters = [each.start() for each in _LETTER.finditer(self.text, start, end)]
            opens = (is_closed and not self.text[letters[0]].islower()) or found[1].count("\n") > 1
            doubt, gap_doubt = (
                next(filter(None, (marks[at] for at in letters)), "")
                for marks in (self.doubts, self.gap_doubts)
            )
            times = self.span(start, end)
            # Words that were misheard together share one time, so no cut can go between them.
            opens &= not (times and label_words and times == label_words[-1].times)
            label_words.append(LabelWord(found[2], times, opens, "\n" in found[1], doubt, gap_doubt))
            is_initial = len(letters) == 1 and self.text[letters[0]].isupper()
            leads_a_name = is_initial or text_key(found[2]) in titles
            is_closed = not leads_a_name and not stops.isdisjoint(range(letters[-1], end))
        return label_words


def _quoted(words: str) -> str:
    return repr(words) if words else "nothing"


def _document(speech: Speech) -> _TimedText:
    timed_text = _TimedText(speech.text)
    for offset, run in placed(speech.runs, 0):
        timed_text.place(offset, offset + len(run.text), (run.start, run.end))
    return timed_text


def reviewed_text(speech: Speech, language: str) -> list[LabelWord]:
    timed_text = _document(speech)
    for is_corrected, group in groupby(placed(speech.runs, 0), key=lambda each: each[1].corrected):
        if not is_corrected:
            continue
        offsets, runs = zip(*group, strict=True)
        span = offsets[0], offsets[-1] + len(runs[-1].text)
        if not all(run.text for run in runs):  # A deleted word's sound belongs to the words that replace it.
            timed_text.place(*span, (runs[0].start, runs[-1].end))
        text, machine = text_in(runs).strip(), machine_text_in(runs).strip()
        recognised = speech.between(runs[0].start, runs[-1].end)
        if may_be_reworded(text, machine, recognised, language):
            doubt = f"reworded: The operator wrote {_quoted(text)} for {_quoted(machine)}."
            timed_text.doubt(*span, doubt)
    for offset, run in placed(speech.runs, 0):
        if not run.reviewed and _LETTER.search(run.text):
            timed_text.doubt(offset, offset + len(run.text), NEVER_REVIEWED)
    return timed_text.label_words(speech.titles)


def _matches(part: Comparison) -> Iterator[tuple[int, int, int, int]]:
    """Each span of the script's tokens that was written rightly, with the span that was written."""
    i = j = 0
    for edit in [*part.edits, None]:
        for step in range((edit.start if edit else len(part.reference.tokens)) - i):
            yield i + step, i + step + 1, j + step, j + step + 1
        if edit:
            i, j = edit.end, edit.heard_end
            if not edit.is_error:
                yield edit.start, i, edit.heard_start, j


def script_text(speech: Speech, script: str, language: str) -> list[LabelWord]:
    document, timed_text = _document(speech), _TimedText(script, SKIPPED)
    scorer = LiveScorer(script, language)
    scorer.commit(speech.text)
    for part in scorer.comparisons():
        said, written = part.reference, part.hypothesis
        first, last = said.span(0, len(said.tokens))
        timed_text.doubt(first, last, "")
        timed_text.doubt(first, first, _STRAYED)
        for start, end, heard_start, heard_end in _matches(part):
            timed_text.place(*said.span(start, end), document.span(*written.span(heard_start, heard_end)))
        for run in adjacent_runs(part.edits):
            span, heard_span = (run[0].start, run[-1].end), (run[0].heard_start, run[-1].heard_end)
            text, machine = said.quote(*span), written.quote(*heard_span)
            times = document.span(*written.span(*heard_span))
            timed_text.place(*said.span(*span), times)
            if may_be_misread(text, machine, speech.between(*times) if times else [], language):
                doubt = f"misread: The reader may have said {_quoted(machine)} for {_quoted(text)}."
                timed_text.doubt(*said.span(*span), doubt)
    return timed_text.label_words(speech.titles)


def _same_words(text: str, machine: str, language: str) -> bool:
    if not (text_key(text) and text_key(machine)):
        return text_key(text) == text_key(machine)
    both = [_HYPHEN.sub(" ", each) for each in (text, machine)]
    return any(not check_form_only(one, other, language, "legal") for one, other in (both, both[::-1]))


def _is_critical(text: str, machine: str, language: str) -> bool:
    # A word before both, since either may be empty.
    return bool(score(f"so {text}", f"so {machine}", language).critical)


def _sound_alike(text: str, machine: str) -> bool:
    return Indel.normalized_similarity(text_key(text), text_key(machine)) >= _ALIKE


def _confidence(recognised: Sequence[Said]) -> float:
    return min((word.probability for word in recognised), default=1)


def may_be_misread(script: str, machine: str, recognised: Sequence[Said], language: str) -> bool:
    """Nobody has listened, so a difference counts as a mishearing only if it has every sign of one."""
    if _same_words(script, machine, language):
        return False
    if _is_critical(script, machine, language):
        return True
    if text_key(script) == text_key(machine):
        return False
    return not (_sound_alike(script, machine) and _confidence(recognised) < _SURE)


def may_be_reworded(corrected: str, machine: str, recognised: Sequence[Said], language: str) -> bool:
    """The operator has listened, so one sign of a mishearing is enough, bar where the meaning changes."""
    if _same_words(corrected, machine, language):
        return False
    if text_key(corrected) == text_key("".join(word.text for word in recognised)):
        return False  # A command or a written form was taken back.
    if _is_critical(corrected, machine, language):
        return True  # Nothing tells a figure or a "not" that was misheard from one that the judge amended.
    if _sound_alike(corrected, machine):
        return False
    words, machine_words = len(corrected.split()), len(machine.split())
    return abs(words - machine_words) > 2 or words > 4 or _confidence(recognised) >= _GUESSING
