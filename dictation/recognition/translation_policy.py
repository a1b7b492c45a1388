"""When a translation is final: only once its utterance is over.

Hindi, Malayalam and Kannada put the verb and its negation last, so no English word is safe before the end.
"""

from msgspec.structs import replace

from dictation.recognition.batch import LONGEST_TRANSLATED, Piece, drop, is_whole, next_piece, translation_of
from dictation.recognition.commit_policy import BEAM, CommitPolicy, Heard, Pass
from dictation.recognition.endpointing import Span
from dictation.recognition.windows import Window
from models.recogniser import Request, Word


class WholeUtterances(CommitPolicy):
    """It has no drafts, and so no provisional words."""

    patience = LONGEST_TRANSLATED

    def __init__(self, asking: Request, start: int = 0) -> None:
        super().__init__(asking, start)
        self._answered: tuple[Piece, list[Word]] | None = None

    def next_draft(self) -> None:
        return None

    def next_final(self) -> Pass | None:
        if self.idle or self._answered:
            return None
        is_over = self._utterances[0].closed_at is not None
        if not is_over and not is_whole(self._backlog, self._settled, LONGEST_TRANSLATED):
            return None
        piece = next_piece(self._backlog, self._settled, LONGEST_TRANSLATED)
        request = replace(self._asking, audio=piece.audio, terms=self.terms, beam=BEAM)
        return Pass(request, Window(piece.span, piece.audio, "", ""), piece.voiced, self.now, 0, [])

    def take_final(self, asked: Pass, words: list[Word]) -> None:
        self._answered = Piece(asked.window.span, asked.window.audio, asked.utterance), words

    def settle(self) -> Heard | None:
        if not self._answered:
            return None
        (piece, words), self._answered = self._answered, None
        span, self._settled = Span(self._settled, piece.span.end), piece.span.end
        drop(self._backlog, piece)
        return replace(translation_of(piece, words), span=span)
