"""The draft model's provisional words. They follow the final model's, which replace them in time."""

import regex
from rapidfuzz.distance import Levenshtein

from dictation.recognition.endpointing import LEAD, Endpointer, Span, Utterance
from dictation.recognition.windows import Tail, Window
from models.recogniser import Word, text_of, to_samples

DRAFT_STEP = to_samples(0.09)
DRAFT_OVERLAP = to_samples(0.8)
_LONGEST_DRAFT = to_samples(7)


class Partials:
    def __init__(self, endpointer: Endpointer, tail: Tail) -> None:
        self.decoded_to = endpointer.now
        self._endpointer = endpointer
        self._tail = tail
        self._words: dict[Utterance, list[Word]] = {}

    def of(self, utterance: Utterance) -> list[Word]:
        return self._words.get(utterance, [])

    def next_window(self, pending: list[Word], end: int) -> Window | None:
        """The last utterance up to `end`, if a draft is due. `pending` is the final model's latest."""
        if end - self.decoded_to < DRAFT_STEP:
            return None
        utterances = self._endpointer.utterances
        if len(utterances) == 1:
            window = self._tail.window(utterances[0], pending, DRAFT_OVERLAP, end)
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
    return [word for word in words[count:] if word.spaced]
