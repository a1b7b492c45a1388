"""When a translation is final: only once its utterance is over.

Hindi, Malayalam and Kannada put the verb and its negation last, so no English word is safe before the end.
"""

from msgspec.structs import replace

from dictation.recognition.batch import LONGEST_TRANSLATED, Chunk, drop, is_whole, next_piece, translation_of
from dictation.recognition.commit_policy import BEAM, Commit, CommitPolicy, DecodeJob
from dictation.recognition.endpointing import Span
from dictation.recognition.windows import Window
from models.recogniser import Request, Word


class TranslationPolicy(CommitPolicy):
    """It has no drafts, and so no provisional words."""

    patience = LONGEST_TRANSLATED

    def __init__(self, asking: Request, start: int = 0) -> None:
        super().__init__(asking, start)
        self._answered: tuple[Chunk, list[Word]] | None = None

    def next_draft(self) -> None:
        return None

    def next_final(self) -> DecodeJob | None:
        if self.idle or self._answered:
            return None
        is_over = self._utterances[0].closed_at is not None
        if not is_over and not is_whole(self._endpointer, self._settled, LONGEST_TRANSLATED):
            return None
        piece = next_piece(self._endpointer, self._settled, LONGEST_TRANSLATED)
        request = replace(self._asking, audio=piece.audio, terms=self.terms, beam=BEAM)
        return DecodeJob(request, Window(piece.span, piece.audio, "", ""), piece.voiced, self.now, 0, [])

    def take_final(self, asked: DecodeJob, words: list[Word]) -> None:
        self._answered = Chunk(asked.window.span, asked.window.audio, asked.utterance), words

    def settle(self) -> Commit | None:
        if not self._answered:
            return None
        (piece, words), self._answered = self._answered, None
        span, self._settled = Span(self._settled, piece.span.end), piece.span.end
        drop(self._endpointer, piece)
        return replace(translation_of(piece, words), span=span)
