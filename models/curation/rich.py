"""Rich text: its closing mark, and the check that only its form differs from the verbatim text."""

import regex

from models.curation.clips import Rejection
from scribe_live import compare
from scribe_live.edits import adjacent_runs
from scribe_live.vocabulary import Domain

_SHORT_SECONDS = 2
_SHORT_WORDS = 2


def check_form_only(verbatim: str, rich: str, language: str, domain: Domain) -> Rejection | None:
    if rich == verbatim:
        return None
    comparison = compare(verbatim, rich, language, domain)
    said, written = comparison.reference, comparison.hypothesis
    for run in adjacent_runs(comparison.edits):
        if any(edit.category != "punctuation" for edit in run):
            before = said.quote(run[0].start, run[-1].end)
            after = written.quote(run[0].heard_start, run[-1].heard_end)
            return Rejection("words changed", f"{before!r} became {after!r} in {rich!r}.")
    return None


def is_very_short(text: str, seconds: float) -> bool:
    return seconds < _SHORT_SECONDS or len(text.split()) <= _SHORT_WORDS


def without_closing_mark(text: str) -> str:
    return regex.sub(r"[\s.?!।॥|…]+(?=[\"'”’)]*$)", "", text)
