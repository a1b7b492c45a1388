"""Notice a term that the operator keeps correcting."""

from collections.abc import Container, Iterator
from itertools import groupby

import regex

from dictation.document.document import Splice
from dictation.document.runs import machine_text_in, text_in
from dictation.formatting import are_ordinary
from dictation.protocol.events import Suggestion

_MOST_WORDS = 4
_EDGES = regex.compile(r"^[\s\p{P}]+|(?:['’]s)?[\s\p{P}]*$")


class Suggester:
    def __init__(self) -> None:
        self._places: dict[str, dict[int, str]] = {}
        """For each term, what the recogniser wrote for it at each time in the audio."""
        self.names: dict[int, tuple[str, str]] = {}
        """At each such time, what the recogniser wrote and what the operator last made of it."""

    def on_spoken_correction(self, recognised: str, written: str) -> set[tuple[str, str]]:
        """The name that it adds, if it is one. It has no time in the audio, so it gets a negative one."""
        if not _could_be_term(written):
            return set()
        self.names[min([0, *self.names]) - 1] = recognised, written
        return {(recognised, written)}

    def on_correction(self, correction: Splice, known: Container[str]) -> Iterator[Suggestion]:
        """Each term is offered once, when it is corrected in a second place."""
        kept = set(correction.before)
        for unchanged, group in groupby(correction.after, key=kept.__contains__):
            runs = list(group)
            if unchanged or len(runs) > _MOST_WORDS:
                continue
            written, recognised = (_bare(text(runs)) for text in (text_in, machine_text_in))
            self.names.pop(runs[0].start, None)
            if not recognised or recognised == written or not _could_be_term(written):
                continue
            self.names[runs[0].start] = recognised, written
            if written not in known:
                places = self._places.setdefault(written, {})
                is_new = runs[0].start not in places
                places[runs[0].start] = recognised
                if is_new and len(places) == 2:
                    yield Suggestion(written, tuple(dict.fromkeys(places.values())))


def _bare(text: str) -> str:
    return " ".join(_EDGES.sub("", text[:200]).split())


def _could_be_term(text: str) -> bool:
    return any(map(str.isalpha, text)) and not are_ordinary(text.lower().split())
