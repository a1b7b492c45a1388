"""Rewrite the dates, sums and references of a finished text in another house style."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, groupby

import regex
from rapidfuzz.distance import Levenshtein

from dictation.document.entries import Changed, Details
from dictation.document.runs import Run, by_language, text_in, whole_words
from dictation.formatting import Conventions, write
from dictation.formatting.commands.match import CommandFile, Commands
from dictation.formatting.conventions import conventions_for

_PIECE = regex.compile(r"\S+|\s+")


def restyling(runs: list[Run], details: Details, style: str) -> list[Changed]:
    """The changes, last first.

    The text is formatted in both styles, and changes only where they differ and the old one leaves it as it
    is. So a number that the operator typed in words stays in words. Each language keeps its own rules.
    """
    rules = {
        language: [_without_commands(details, language, each) for each in (details.style, style)]
        for language in details.languages
    }
    changes, offset = [], 0
    for language, words in by_language(whole_words(runs), details):
        old, new = rules[language]
        changes += [
            Changed(offset + line.start() + start, offset + line.start() + end, written, "format")
            for line in regex.finditer(r".+", text_in(words))
            for start, end, written in _merged(line[0], write(line[0], old), write(line[0], new))
        ]
        offset += len(text_in(words))
    return changes[::-1]


def _without_commands(details: Details, language: str, style: str) -> Conventions:
    conventions = conventions_for(language, style, details.mode_for(language))
    return replace(conventions, commands=Commands(CommandFile()))


def _merged(text: str, in_old: str, in_new: str) -> Iterator[tuple[int, int, str]]:
    pieces, old, new = map(_PIECE.findall, (text, in_old, in_new))
    offsets = list(accumulate(map(len, pieces), initial=0))
    shared = [step for step in Levenshtein.opcodes(old, pieces) if step.tag == "equal"]
    # A space between two differences is no agreement: "Rs. 500/-" is one form.
    steps = Levenshtein.opcodes(old, new)
    for same, group in groupby(
        steps,
        key=lambda step: step.tag == "equal" and bool("".join(old[step.src_start : step.src_end]).strip()),
    ):
        joined = list(group)
        first, stop = joined[0].src_start, joined[-1].src_end
        block = next((step for step in shared if step.src_start <= first and stop <= step.src_end), None)
        if block and not same:
            shift = block.dest_start - block.src_start
            written = "".join(new[joined[0].dest_start : joined[-1].dest_end])
            yield offsets[first + shift], offsets[stop + shift], written
