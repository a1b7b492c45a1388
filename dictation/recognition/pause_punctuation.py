"""The punctuation at the pause between two utterances.

Whisper ends whatever it is given with a full stop, but people who dictate pause to think in mid-sentence.
So the mark after an utterance is held back, and chosen by a pass over both sides of the pause. Only the mark
is taken from that pass: the words are more accurate when decoded alone, above all if the speaker changes.
"""

import msgspec

from dictation.recognition.windows import Window
from models.recogniser import Word
from scribe_live.language.sentences import SENTENCE_ENDS, split_mark

_SURE = 0.6
# Whisper gives a full stop under 0.1 inside a sentence. At its end it gives more, though often under a half.
_NO_FULL_STOP = 0.9


class PendingPunctuation(msgspec.Struct, frozen=True):
    """The end of an utterance, and the mark that it had when nothing followed."""

    window: Window
    mark: str

    @property
    def weighed_mark(self) -> str:
        """The mark whose probability the pass should measure. Only the full stop has a threshold."""
        return self.mark if self.mark == "." else ""

    def choose(self, across: list[Word]) -> tuple[str, str]:
        """The mark, and the spelling of the next word, given the words decoded across the pause."""
        if not across:
            return self.mark, ""
        spoken = next((word for word in across if word.spaced), Word(""))
        mark = "" if across[0].spaced else split_mark(across[0].text)[1]
        if mark[-1:] in SENTENCE_ENDS:
            return (self.mark if self.mark[-1:] in SENTENCE_ENDS else mark), ""
        if across[0].probability > (_NO_FULL_STOP if self.weighed_mark else _SURE):
            return mark, spoken.text
        return self.mark, ""


def recased(word: Word, before: str, spelt: str) -> Word:
    """An utterance's first word, in the letter case that the text before it calls for."""
    text = word.text
    if before[-1:] in SENTENCE_ENDS:
        text = text[:2].upper() + text[2:]
    elif split_mark(text.lower())[0] == split_mark(spelt.lower())[0]:
        text = spelt[:2] + text[2:]
    return msgspec.structs.replace(word, text=text)
