"""Find a cue: a phrase such as "next case" that moves to another case of the cause list.

The words after a cue go into another case, so it needs more evidence than other voice commands. It must be
a whole sentence, with a pause on both sides. It must not answer a question or stand inside a quotation.
Cues are looked for only in daily orders, which hold no testimony.
"""

from typing import NamedTuple

import regex

from dictation.document.document import Document
from dictation.document.runs import Run, placed, text_in, whole_words
from dictation.formatting.commands.match import CommandFile
from dictation.protocol.events import CueAction
from models.recogniser import to_samples
from scribe_live.language.normalise import text_key
from scribe_live.language.sentences import ends_sentence

_PAUSE = to_samples(0.3)
_REACH = 1000
_MOST_WORDS = 6
_INITIAL = regex.compile(r"\s*\p{Lu}\.")
_IN_QUOTATION = regex.compile(r'^[^"]*(?:"[^"]*"[^"]*)*+"[^"]*$|“[^”]*$')
_QUESTION_OR_ANSWER = regex.compile(r"^(?:\w+ )?[QA]\.|\?")


class Found(NamedTuple):
    action: CueAction
    start: int
    end: int
    """The phrase's span in the document, with the space before it and its mark."""
    at: int
    """A sample in the pause after it."""


class Cues:
    def __init__(self, file: CommandFile) -> None:
        self._actions: dict[str, CueAction] = {
            text_key(phrase): action
            for phrase, action in file.day.items()
            if action and action != "next_blank"
        }

    def find(self, document: Document, fresh: int, silent_from: int | None) -> Found | None:
        """Look among the last `fresh` code points. If an utterance has just ended, give its end."""
        runs = [run for _, run in document.runs(max(0, len(document) - _REACH)) if run.text]
        offset = len(document) - len(text_in(runs))
        starts, words = zip(*placed(whole_words(runs), offset), strict=True) if runs else ((), ())
        for first, start in enumerate(starts):
            if start < len(document) - fresh:
                continue
            for stop in range(first + 1, min(first + _MOST_WORDS, len(words)) + 1):
                phrase = text_in(words[first:stop])
                action = self._actions.get(text_key(phrase))
                if not action or not text_key(words[first].text):
                    continue
                at = _pause_after(words[stop - 1], words[stop : stop + 1], silent_from)
                if at is not None and _stands_alone(words[first], words[:first]):
                    return Found(action, start, start + len(phrase), at)
        return None


def last_sentence(document: Document, fresh: int) -> int | None:
    """Where the last sentence starts, if it is among the last `fresh` code points and stands alone."""
    words = tuple(whole_words(run for _, run in document.runs(max(0, len(document) - _REACH))))
    start = len(document)
    for first in reversed(range(len(words))):
        start -= len(words[first].text)
        if start < len(document) - fresh:
            break
        is_initial = first and _INITIAL.fullmatch(words[first - 1].text)
        if not is_initial and _stands_alone(words[first], words[:first]):
            return start
    return None


def _pause_after(last: Run, following: tuple[Run, ...], silent_from: int | None) -> int | None:
    if last.text.endswith(("?", ",", ":", ";")):
        return None
    if not following:
        return silent_from
    is_apart = ends_sentence(last.text) and following[0].start - last.end >= _PAUSE
    return (last.end + following[0].start) // 2 if is_apart else None


def _stands_alone(first: Run, before: tuple[Run, ...]) -> bool:
    if not before:
        return True
    paragraph = text_in(before).strip().rpartition("\n")[2]
    if _IN_QUOTATION.search(paragraph) or _QUESTION_OR_ANSWER.search(paragraph):
        return False
    last = before[-1]
    return ("\n" in first.text or ends_sentence(last.text)) and first.start - last.end >= _PAUSE
