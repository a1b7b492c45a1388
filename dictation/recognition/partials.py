"""The draft model's provisional words. They follow the final model's, which replace them in time."""

import regex
from msgspec.structs import replace
from rapidfuzz.distance import Levenshtein

from dictation.recognition.endpointing import LEAD, Endpointer, Span, Utterance
from dictation.recognition.windows import Tail, Window
from models.recogniser import Word, text_of, to_samples
from scribe_live.language.sentences import split_mark

DRAFT_STEP = to_samples(0.09)
_LONGEST_DRAFT = to_samples(7)


class Partials:
    def __init__(self, endpointer: Endpointer, tail: Tail, overlap: int) -> None:
        self._overlap = overlap
        self.decoded_to = endpointer.now
        self._endpointer = endpointer
        self._tail = tail
        self._words: dict[Utterance, list[Word]] = {}

    def of(self, utterance: Utterance) -> list[Word]:
        return self._words.get(utterance, [])

    def next_window(self, pending: list[Word], end: int, held_mark: str) -> Window | None:
        """The last utterance up to `end`, if a draft is due. `pending` is the final model's latest."""
        if end - self.decoded_to < DRAFT_STEP:
            return None
        utterances = self._endpointer.utterances
        if len(utterances) == 1:
            # A mark that the window would start with belongs to the text before it.
            if pending and not pending[0].spaced and self._tail.count == self._tail.count_at_cut:
                held_mark, pending = pending[0].text, pending[1:]
            window = self._tail.window(utterances[0], pending, self._overlap, end)
            window = replace(window, context=window.context + held_mark)
        else:  # The final model is still on an earlier utterance.
            span = Span(max(utterances[-1].start - LEAD, utterances[-2].end), end)
            window = Window(span, self._endpointer.audio(span), "", "")
        self.decoded_to = end
        return window if len(window.span) <= _LONGEST_DRAFT else None

    def keep(self, utterance: Utterance, words: list[Word]) -> None:
        self._words[utterance] = words

    def forget(self, utterance: Utterance) -> None:
        self._words.pop(utterance, None)


def words_after(words: list[Word], prefix: list[Word]) -> list[Word]:
    """The rest of `words` after `prefix`, which is another pass's version of their start."""

    def letters(some: list[Word]) -> str:
        return regex.sub(r"[\p{P}\s]", "", text_of(some).lower())

    target = letters(prefix)
    count = min(range(len(words), -1, -1), key=lambda n: Levenshtein.distance(letters(words[:n]), target))
    rest = [word for word in words[count:] if word.spaced]
    # The prefix may have stopped short of the mark after its last word.
    mark = split_mark(words[count - 1].text)[1] if count and rest and prefix else ""
    return [Word(mark), *rest] if mark and not split_mark(prefix[-1].text)[1] else rest
