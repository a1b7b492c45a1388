"""The two texts that may be true to a dictation, word by word in time: the reviewed one, and the script."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import regex
from rapidfuzz.distance import Indel

from dictation.document.entries import Said
from dictation.document.runs import machine_text_in, placed, text_in
from dictation.training_data.spoken_words import Speech
from models.curation.rich_text import check_form_only
from models.curation.split import text_key
from scribe_live import Comparison, LiveScorer, score, tokenize
from scribe_live.alignment.edits import adjacent_runs
from scribe_live.tokenizer.tokens import SENTENCE_ENDS

NEVER_REVIEWED = "never reviewed: Nobody has checked this text against the audio."
SKIPPED = "skipped: This part of the script was not read."
_STRAYED = "misread: The reader went back, or left the script, inside this sentence."

_WORD = regex.compile(r"(\s*)(\S*[\p{L}\p{N}]\S*(?:\s+[^\s\p{L}\p{N}]+(?!\S))*)")
_LETTER = regex.compile(r"[\p{L}\p{N}]")
Times = tuple[int, int]


@dataclass(slots=True)
class Target:
    """A word with its marks. A `doubt` spoils any clip that has it; a `seam`, one that runs into it."""

    text: str
    times: Times | None
    opens_sentence: bool = False
    opens_line: bool = False
    doubt: str = ""
    seam: str = ""


class _Sheet:
    """A text with a time, a doubt and a seam for each character."""

    def __init__(self, text: str, doubt: str = "") -> None:
        self.text = text
        self.times: list[Times | None] = [None] * len(text)
        self.doubts = [doubt] * len(text)
        self.seams = [""] * len(text)

    def place(self, start: int, end: int, times: Times | None) -> None:
        self.times[start:end] = [times] * (end - start)

    def doubt(self, start: int, end: int, doubt: str) -> None:
        """With no letters in the span, the doubt is about what was said between two words."""
        if _LETTER.search(self.text, start, end):
            self.doubts[start:end] = [doubt] * (end - start)
        elif following := _LETTER.search(self.text, start):
            self.seams[following.start()] = doubt

    def span(self, start: int, end: int) -> Times | None:
        times = [each for at in _LETTER.finditer(self.text, start, end) if (each := self.times[at.start()])]
        return (min(times)[0], max(end for _, end in times)) if times else None

    def targets(self, titles: frozenset[str]) -> list[Target]:
        stops = {token.start for token in tokenize(self.text) if token.key in SENTENCE_ENDS}
        targets: list[Target] = []
        is_closed = True
        for found in _WORD.finditer(self.text):
            start, end = found.span(2)
            letters = [each.start() for each in _LETTER.finditer(self.text, start, end)]
            opens = (is_closed and not self.text[letters[0]].islower()) or found[1].count("\n") > 1
            doubt, seam = (
                next(filter(None, (marks[at] for at in letters)), "") for marks in (self.doubts, self.seams)
            )
            times = self.span(start, end)
            # Words that were misheard together share one time, so no cut can go between them.
            opens &= not (times and targets and times == targets[-1].times)
            targets.append(Target(found[2], times, opens, "\n" in found[1], doubt, seam))
            is_initial = len(letters) == 1 and self.text[letters[0]].isupper()
            leads_a_name = is_initial or text_key(found[2]) in titles
            is_closed = not leads_a_name and not stops.isdisjoint(range(letters[-1], end))
        return targets


def _quoted(words: str) -> str:
    return repr(words) if words else "nothing"


def _document(speech: Speech) -> _Sheet:
    sheet = _Sheet(speech.text)
    for offset, run in placed(speech.runs, 0):
        sheet.place(offset, offset + len(run.text), (run.start, run.end))
    return sheet


def reviewed_text(speech: Speech, language: str) -> list[Target]:
    sheet = _document(speech)
    for is_corrected, group in groupby(placed(speech.runs, 0), key=lambda each: each[1].corrected):
        if not is_corrected:
            continue
        offsets, runs = zip(*group, strict=True)
        span = offsets[0], offsets[-1] + len(runs[-1].text)
        if not all(run.text for run in runs):  # A deleted word's sound belongs to the words that replace it.
            sheet.place(*span, (runs[0].start, runs[-1].end))
        text, machine = text_in(runs).strip(), machine_text_in(runs).strip()
        heard = speech.between(runs[0].start, runs[-1].end)
        if may_be_reworded(text, machine, heard, language):
            doubt = f"reworded: The operator wrote {_quoted(text)} for {_quoted(machine)}."
            sheet.doubt(*span, doubt)
    for offset, run in placed(speech.runs, 0):
        if not run.reviewed and _LETTER.search(run.text):
            sheet.doubt(offset, offset + len(run.text), NEVER_REVIEWED)
    return sheet.targets(speech.titles)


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


def script_text(speech: Speech, script: str, language: str) -> list[Target]:
    document, sheet = _document(speech), _Sheet(script, SKIPPED)
    scorer = LiveScorer(script, language)
    scorer.commit(speech.text)
    for part in scorer.comparisons():
        said, written = part.reference, part.hypothesis
        first, last = said.span(0, len(said.tokens))
        sheet.doubt(first, last, "")
        sheet.doubt(first, first, _STRAYED)
        for start, end, heard_start, heard_end in _matches(part):
            sheet.place(*said.span(start, end), document.span(*written.span(heard_start, heard_end)))
        for run in adjacent_runs(part.edits):
            span, heard_span = (run[0].start, run[-1].end), (run[0].heard_start, run[-1].heard_end)
            text, machine = said.quote(*span), written.quote(*heard_span)
            times = document.span(*written.span(*heard_span))
            sheet.place(*said.span(*span), times)
            if may_be_misread(text, machine, speech.between(*times) if times else [], language):
                doubt = f"misread: The reader may have said {_quoted(machine)} for {_quoted(text)}."
                sheet.doubt(*said.span(*span), doubt)
    return sheet.targets(speech.titles)


_HYPHEN = regex.compile(r"(?<=\p{L})-(?=\p{L})")
_ALIKE = 0.6
_SURE, _GUESSING = 0.9, 0.5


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


def _confidence(heard: Sequence[Said]) -> float:
    return min((word.probability for word in heard), default=1)


def may_be_misread(script: str, machine: str, heard: Sequence[Said], language: str) -> bool:
    """Nobody has listened, so a difference counts as a mishearing only if it has every sign of one."""
    if _same_words(script, machine, language):
        return False
    if _is_critical(script, machine, language):
        return True
    if text_key(script) == text_key(machine):
        return False
    return not (_sound_alike(script, machine) and _confidence(heard) < _SURE)


def may_be_reworded(corrected: str, machine: str, heard: Sequence[Said], language: str) -> bool:
    """The operator has listened, so one sign of a mishearing is enough."""
    if _sound_alike(corrected, machine) or _same_words(corrected, machine, language):
        return False
    if text_key(corrected) == text_key("".join(word.text for word in heard)):
        return False  # A command or a written form was taken back.
    words, machine_words = len(corrected.split()), len(machine.split())
    if abs(words - machine_words) > 2 or words > 4:
        return True
    return not (_confidence(heard) < _GUESSING or _is_critical(corrected, machine, language))
