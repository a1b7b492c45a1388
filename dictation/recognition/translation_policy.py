"""The commit policy for translation: an utterance is decoded once, when it has ended, and has no partials.

Hindi, Malayalam and Kannada put the verb and its negation last, so no English word is safe before the end.
"""

from msgspec.structs import replace

from dictation.recognition import batch
from dictation.recognition.endpointing import LEAD, Endpointer, Span
from dictation.recognition.policy import Commit, DecodeJob, Policy
from dictation.recognition.windows import Window
from models.recogniser import BEAM, Audio, Request, Word


class TranslationPolicy(Policy):
    expected_lag = batch.LONGEST_TRANSLATED

    def __init__(self, template: Request, start: int = 0) -> None:
        self.endpointer, self.committed_to = Endpointer(start), start
        self._template = template
        self._decoded: tuple[batch.Chunk, list[Word]] | None = None

    def add(self, audio: Audio) -> None:
        self.endpointer.add(audio)
        if self.idle:
            self.endpointer.forget_before(self.now - 2 * LEAD)

    def flush(self) -> None:
        self.endpointer.close_utterance()

    def next_final(self) -> DecodeJob | None:
        if self.idle or self._decoded:
            return None
        position = self.endpointer, self.committed_to, batch.LONGEST_TRANSLATED
        if self.endpointer.utterances[0].closed_at is None and not batch.has_chunk(*position):
            return None
        chunk = batch.next_chunk(*position)
        request = replace(self._template, audio=chunk.audio, terms=self.terms, beam=BEAM)
        return DecodeJob(request, Window(chunk.span, chunk.audio, "", ""), chunk.voiced, self.now, 0, [])

    def take_final(self, job: DecodeJob, words: list[Word]) -> None:
        self._decoded = batch.Chunk(job.window.span, job.window.audio, job.utterance), words

    def next_commit(self) -> Commit | None:
        if not self._decoded:
            return None
        (chunk, words), self._decoded = self._decoded, None
        span, self.committed_to = Span(self.committed_to, chunk.span.end), chunk.span.end
        batch.drop_chunk(self.endpointer, chunk)
        commit = batch.translation_of(chunk, words)
        return commit if commit.gap else replace(commit, span=span)
