"""Whisper as a recogniser: verify a guess or decode afresh, and decode again where the result is suspect."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import soxr
from msgspec.structs import replace

from models.hardware import Share
from models.languages import language_of
from models.recogniser import (
    BEAM,
    SAMPLE_RATE,
    Cost,
    Request,
    SecondOpinion,
    Word,
    text_of,
    to_samples,
    to_seconds,
)
from models.store.cache import Prepared
from models.store.profile import trained_to_translate
from models.whisper import hallucination
from models.whisper.model import Answer, WhisperModel
from models.whisper.terms import MOST_PROMPTED, letters_of, term_index

_DRAFT_CONTEXT = 3  # Words. Each one costs time.
_LIKELIEST = 0.5  # A token with more of the probability than this is the one that greedy decoding writes.
_SURE = 0.8
_SUPPORTED = 0.3  # A prompted term that is less probable than this is not in the audio.
_DOUBTFUL = 0.35  # A word that is less probable than this is worth a beam search.
# Speech is foreign if the expected languages, and its words on average, are less probable than one pair.
_FOREIGN = ((0.15, 0.88), (0.4, 0.6))
_SLOWED, _WIDE_BEAM = 1.11, 12
_SHORTEST_IDENTIFIED, _SURELY_IDENTIFIED = to_samples(1.2), to_samples(5)


class Whisper:
    takes_prefix = True

    def __init__(self, prepared: Prepared, share: Share) -> None:
        self._model = WhisperModel(prepared, share)
        self._tokens, self._streams = self._model.tokens, self._model.streams
        self.name, self.hardware = prepared.name, self._model.hardware
        self.translates = not self._model.profile and trained_to_translate(prepared.name)

    def is_on_trial(self, language: str) -> bool:
        return bool((trial := self._model.trial(language)) and trial.on_trial)

    def cost(self, language: str) -> Cost:
        return self._model.cost(language)

    def draft(self, request: Request) -> list[Word]:
        request = replace(
            request, context="".join(f" {word}" for word in request.context.split()[-_DRAFT_CONTEXT:])
        )
        request = replace(request, terms=request.terms if len(request.terms) <= MOST_PROMPTED else ())
        shape = self._model.shapes(request.language).draft
        (answer,) = self._model.generate(self._model.encode(request, shape), [request])
        ids, text = answer.ids, self._tokens.decode(answer.ids)
        if hallucination.is_romanised(text, request.written_language) or hallucination.echoes_primer(
            text, request.written_language
        ):
            return []
        words = [Word(self._tokens.decode(ids[s.start : s.stop])) for s in self._tokens.word_spans(ids)]
        words = hallucination.well_formed(words, request.known)
        return words[: hallucination.first_repeat([word.text.lower().strip(" .,?!") for word in words])]

    def transcribe(self, request: Request) -> list[Word]:
        return self._decode(self._model.encode(request), request)

    def second_opinion(self, request: Request) -> Iterator[SecondOpinion | None]:
        """Weigh `request.guess` against a whole sentence's audio, and search for other readings of it.

        It yields None after each step but the last, so that a caller can give way to live passes.
        """
        # On the very same audio, the model would mostly agree with itself.
        audio = soxr.resample(request.audio, SAMPLE_RATE, SAMPLE_RATE * _SLOWED)
        request = self._with_few_terms(replace(request, audio=audio, beam=_WIDE_BEAM))
        encoded = self._model.encode(request)
        yield None
        words = self._model.align(encoded, request, self._tokens.encode(request.guess))[0]
        yield None
        yield SecondOpinion(words, self._model.readings(encoded, request))

    def transcribe_each(self, requests: Sequence[Request]) -> list[list[Word]]:
        """`transcribe` for passes with different prompts. Equal windows are encoded as one batch."""
        return list(map(self._decode, self._model.encode_each(requests), requests))

    def transcribe_batch(self, requests: Sequence[Request]) -> list[list[Word]]:
        if self._model.profile and not self._streams:  # It has never met the padding of a shared window.
            return [self.transcribe(request) for request in requests]
        # The decoder waits on memory, so a batch is cheap for it. A batch needs one prompt and window.
        requests = [replace(request, context="") for request in requests]
        prompted = list(map(self._with_few_terms, requests))
        encoded, batch = self._model.encode_batch(requests)
        answers = self._model.generate(batch, prompted)
        return [
            self._reviewed(each, request, self._with_beam(each, asked, self._finish(each, asked, answer)))
            for each, request, asked, answer in zip(encoded, requests, prompted, answers, strict=True)
        ]

    def _with_beam(self, encoded: Any, request: Request, words: list[Word]) -> list[Word]:
        """A streaming model has time to spare for a beam search wherever greedy decoding is in doubt."""
        if not self._streams or request.beam > 1 or all(word.probability > _DOUBTFUL for word in words):
            return words
        request = replace(request, beam=BEAM)
        return self._finish(encoded, request, *self._model.generate(encoded, [request]))

    def _decode(self, encoded: Any, request: Request) -> list[Word]:
        if not request.language:
            request = replace(request, language=next(iter(self._model.languages(encoded))))
        asked = self._with_few_terms(request)
        if not (words := self._verified_guess(encoded, asked)):
            # A beam tends to leave commas out, so a whole utterance gets one only where it is needed.
            is_whole = self._streams and request.horizon is None and not request.guess
            first = replace(asked, beam=1) if is_whole else asked
            words = self._finish(encoded, first, *self._model.generate(encoded, [first]))
            if is_whole and asked.beam > 1:
                words = self._with_beam(encoded, first, words)
            if request.mark and words and words[0].spaced:
                probabilities = self._model.align(encoded, asked, self._tokens.encode(request.mark))[1]
                words[0] = replace(words[0], probability=1 - math.prod(probabilities))
        return self._reviewed(encoded, request, words)

    def _reviewed(self, encoded: Any, request: Request, words: list[Word]) -> list[Word]:
        """Doubtful words may be in another language, or may be terms that were not in the prompt."""
        if self._is_foreign(encoded, request, words):
            return [replace(word, foreign=True) for word in words]
        self._try_shorter_window(self._with_few_terms(request), words)
        if (
            request.prompted
            and not (self._model.profile and self._model.profile.letters)
            and not request.mark
        ):
            words = self._with_terms_by_sound(encoded, request, words)
        if not request.translate:
            words = hallucination.without_unsaid_repeats(words, request.known)
        return hallucination.well_formed(words, request.known)

    def _try_shorter_window(self, request: Request, words: list[Word]) -> None:
        trial = self._model.trial(request.language, request.translate)
        if trial and (shape := trial.on_trial) and words and request.horizon is None:
            (answer,) = self._model.generate(self._model.encode(request, shape), [request])
            trial.compare(shape, to_seconds(len(request.audio)), words, self._tokens.decode(answer.ids))

    def _is_foreign(self, encoded: Any, request: Request, words: list[Word]) -> bool:
        if not self._model.names_languages or request.translate or len(request.audio) < _SHORTEST_IDENTIFIED:
            return False
        probabilities = [word.probability for word in words if word.spaced]
        mean = np.mean(probabilities or [1])
        if all(mean >= most_mean for _, most_mean in _FOREIGN):
            return False  # Naming the language takes time, so only a doubtful result pays for it.
        facts, named = language_of(request.language), self._model.languages(encoded)
        others = named.keys() - {request.language, "en", *facts.alike}  # English is in every court's speech.
        if facts.neighbours and len(request.audio) < _SURELY_IDENTIFIED:
            others &= set(facts.neighbours)
        likelihood = 1 - sum(named[code] for code in others)
        return any(likelihood < most and mean < most_mean for most, most_mean in _FOREIGN)

    def _with_few_terms(self, request: Request) -> Request:
        """A short list goes into the prompt whole. Of a long one, only the terms that the guess has."""
        if len(request.terms) <= MOST_PROMPTED:
            return request
        terms = term_index(request.terms, self._streams).spelt_in(request.guess)
        return replace(request, terms=tuple(terms[:MOST_PROMPTED]))

    def _with_terms_by_sound(self, encoded: Any, request: Request, words: list[Word]) -> list[Word]:
        index = term_index(request.terms, self._streams)
        terms = index.sounding_like(words)
        if set(terms) <= set(self._with_few_terms(request).terms):
            return words
        asked = replace(request, terms=(*index.spelt_in(text_of(words)), *terms), beam=1)
        (answer,) = self._model.generate(encoded, [asked])
        written = letters_of(self._tokens.decode(answer.ids))
        found = [term for term in terms if letters_of(term) in written]
        if not found or self._model.runs_on(asked, answer.ids):
            return words
        again = self._model.align(encoded, asked, answer.ids)[0]
        spellings = {letters_of(word) for term in found for word in term.split()}
        supported = all(word.probability > _SUPPORTED for word in again if letters_of(word.text) in spellings)
        return hallucination.within(again, len(request.audio)) if supported else words

    def _verified_guess(self, encoded: Any, request: Request) -> list[Word]:
        """The start of the guess that greedy decoding would also write, if that is all that is needed."""
        ids = self._tokens.encode(request.guess)
        if not ids or self._model.end_copy is None or len(ids) >= self._model.budget(request):
            return []
        words, (*probabilities, ends_there) = self._model.align(encoded, request, ids, [self._model.end_copy])
        if request.horizon is None:  # A beam would find nothing better than words that are all sure.
            is_sure = all(word.probability > _SURE for word in words if word.spaced)
            return words if is_sure and min(*probabilities, ends_there) > _LIKELIEST else []
        agreed = next((at for at, each in enumerate(probabilities) if each <= _LIKELIEST), len(ids))
        if agreed == len(ids) and ends_there > _LIKELIEST:
            return words
        # A word needs the token after it too, which shows that it ends there. The last word of a streaming
        # model is never final, so it needs none.
        whole = sum(span.stop < agreed + self._streams for span in self._tokens.word_spans(ids))
        if agreed and self._tokens.is_mark(ids[0]) and not words[0].spaced:
            whole = max(whole, 1)
        return words[:whole] if words[min(whole, len(words) - 1)].end > request.horizon else []

    def _finish(self, encoded: Any, request: Request, answer: Answer) -> list[Word]:
        """Time an answer, once it is past the guards."""
        words = self._model.align(encoded, request, answer.ids)[0]
        if not request.known and hallucination.is_noise(words, answer.no_speech):
            return []
        text, runs_on = text_of(words), self._model.runs_on(request, answer.ids)
        retry = (
            runs_on
            or (not self._streams and hallucination.repeats(request.known + text))
            or hallucination.echoes_primer(text, request.written_language)
        )
        if retry:
            request = replace(request, prompted=False)
            encoded = self._model.encode(
                request, self._model.shapes(request.language, request.translate).second_try
            )
            (answer,) = self._model.generate(encoded, [request])
        if romanised := hallucination.is_romanised(self._tokens.decode(answer.ids), request.written_language):
            (answer,) = self._model.generate(encoded, [request], latin=False)
        if self._model.runs_on(request, answer.ids):
            return self._go_on(encoded, request, answer.ids)
        if retry or romanised:
            words = self._model.align(encoded, request, answer.ids)[0]
        if trial := self._model.trial(request.language, request.translate):
            trial.note_pass(text, words if retry else None)
        # A translation's words follow no order in the audio, so late timing is no sign of invention.
        return words if request.translate else hallucination.within(words, len(request.audio))

    def _go_on(self, encoded: Any, request: Request, ids: list[int]) -> list[Word]:
        """Out of tokens: keep the words that are sound, and decode the rest of the audio on its own."""
        spans = self._tokens.word_spans(ids)
        sound = hallucination.first_repeat([ids[span.start : span.stop] for span in spans]) or len(spans) - 1
        words = self._model.align(encoded, request, ids[: spans[sound].start])[0]
        # A streaming model was trained to go on from known words, and misreads the end of one as a new word.
        known = words[-1:] if self._streams else []
        cut = known[0].start if known else words[-1].end if words else 0
        if not SAMPLE_RATE // 2 < cut < len(request.audio) - SAMPLE_RATE // 2:
            return words
        rest = replace(request, audio=request.audio[cut:], known=text_of(known), guess="", horizon=None)
        return words + [word.shifted(cut) for word in self.transcribe(rest)]
