"""Whisper on CTranslate2, on a window only a little longer than the speech.

The encoder's cost follows the window, and Whisper's own 30 s would be nearly all padding. A model from
`train` needs none. Stock Whisper needs some, and can loop even so: a suspect result is decoded again on a
wider window.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from faster_whisper.feature_extractor import FeatureExtractor
from msgspec.structs import replace

from models.hardware import Share, has_avx512, load_whisper, runtime, usable_cores
from models.languages import language_of
from models.recogniser import BEAM, SAMPLE_RATE, Request, SecondOpinion, Word, text_of, to_samples
from models.store.adapters import BASES
from models.store.cache import SIZES, Prepared
from models.store.checkpoint import read_json
from models.store.profile import read_profile, trained_to_translate
from models.whisper import hallucination
from models.whisper.terms import MOST_PROMPTED, letters_of, term_index
from models.whisper.tokens import Tokens
from scribe_live.errors import ScribeError

_FRAME = 160
_POSITION = 2 * _FRAME  # The encoder's step.
_MAX_TOKENS = 448
_SPARE_TOKENS = 8
_GLANCE = 3  # Words of context for a draft: each one costs time.
_FULL_WINDOW = to_samples(30)

# The least length of a window, and the least padding in it, in seconds.
_DRAFT = (4.5, 1.2)
_QUICK = (6.0, 1.5)
_BATCHED = (6.0, 1.0)
_CAREFUL = (10.0, 3.0)
_WIDE = (16.0, 7.0)
_TIGHT = (1.0, 0.1)
_LESS_TIGHT = (1.0, 0.6)
# Padding tells a streaming model that the speech is over. With none, it writes only the words that have
# ended.
_GOING_ON = (0.2, 0.0)
_OVER = (0.7, 0.3)

_LIKELIEST = 0.5  # A token with more of the probability than this is the one that greedy decoding writes.
_SURE = 0.8
_SUPPORTED = 0.3  # A prompted term that is less probable than this is not in the audio.
_DOUBTFUL = 0.35  # A word that is less probable than this is worth a beam search.
# Speech is foreign if the expected languages, and its words on average, are less probable than one pair.
_FOREIGN = ((0.15, 0.88), (0.4, 0.6))
_SHORTEST_IDENTIFIED = to_samples(1.2)


class _Answer(NamedTuple):
    ids: list[int]
    no_speech: float


class Whisper:
    def __init__(self, prepared: Prepared, share: Share) -> None:
        self.name = prepared.name
        self._profile = read_profile(prepared.folder)
        self.translates = not self._profile and trained_to_translate(prepared.name)
        self._model = load_whisper(prepared.folder, share)
        self._tokens = Tokens(prepared.folder)
        self._streams = bool(self._profile and self._profile.streams)
        self._end_copy: int | None = read_json(prepared.folder, "config.json").get("end_copy")
        # A fine-tune that was not trained to keep them may have lost the naming of languages.
        self._names_languages = self._model.is_multilingual and (self.name in SIZES or self.name in BASES)
        self._features = FeatureExtractor(feature_size=self._model.n_mels)
        cpu = f"{usable_cores()} CPU cores" + (" with AVX-512" if has_avx512() else "")
        self.hardware = cpu if self._model.device == "cpu" else "the GPU"

    def draft(self, request: Request) -> list[Word]:
        request = replace(request, context="".join(f" {word}" for word in request.context.split()[-_GLANCE:]))
        request = replace(request, terms=request.terms if len(request.terms) <= MOST_PROMPTED else ())
        (answer,) = self._generate(self._encode(request, _GOING_ON if self._streams else _DRAFT), [request])
        ids, text = answer.ids, self._tokens.decode(answer.ids)
        if hallucination.is_romanised(text, request.written_language) or hallucination.echoes_primer(
            text, request.written_language
        ):
            return []
        words = [Word(self._tokens.decode(ids[s.start : s.stop])) for s in self._tokens.word_spans(ids)]
        words = hallucination.well_formed(words, request.known)
        return words[: hallucination.first_repeat([word.text.lower().strip(" .,?!") for word in words])]

    def transcribe(self, request: Request) -> list[Word]:
        return self._decode(self._encode(request, self._live_shape(request)), request)

    def second_opinion(self, request: Request) -> SecondOpinion:
        """Weigh `request.guess` against a whole sentence's audio, and search for other readings of it."""
        encoded, request = self._encode(request, self._live_shape(request)), self._with_few_terms(request)
        words = self._align(encoded, request, self._tokens.encode(request.guess))[0]
        start = [*self._start(request), self._tokens.no_timestamps]
        (result,) = self._model.generate(
            encoded,
            [start],
            beam_size=request.beam,
            num_hypotheses=request.beam,
            length_penalty=0,
            max_length=2 * self._budget(request) + len(start),
            suppress_tokens=self._tokens.banned(request.written_language, True, not self._streams),
        )
        return SecondOpinion(words, [self._tokens.decode(ids) for ids in result.sequences_ids])

    def transcribe_each(self, requests: Sequence[Request]) -> list[list[Word]]:
        """`transcribe` for passes with different prompts. Equal windows are encoded as one batch."""
        features = [self._mel(request, self._live_shape(request)) for request in requests]
        encoded: dict[int, Any] = {}
        for shape in {each.shape for each in features}:
            indices = [index for index, each in enumerate(features) if each.shape == shape]
            batch = runtime().StorageView.from_array(np.concatenate([features[index] for index in indices]))
            encoded.update(zip(indices, np.array(self._model.encode(batch, to_cpu=True)), strict=True))
        views = (runtime().StorageView.from_array(encoded[index][None]) for index in range(len(requests)))
        return list(map(self._decode, views, requests))

    def transcribe_batch(self, requests: Sequence[Request]) -> list[list[Word]]:
        if self._profile and not self._streams:  # It has never met the padding of a shared window.
            return [self.transcribe(request) for request in requests]
        # The decoder waits on memory, so a batch is cheap for it. A batch needs one prompt and window.
        requests = [replace(request, context="") for request in requests]
        prompted = list(map(self._with_few_terms, requests))
        shape = _OVER if self._streams else _CAREFUL if requests[0].translate else _BATCHED
        window = max(self._window(request, shape) for request in requests)
        encoded = [self._encode(request, (window / SAMPLE_RATE, 0)) for request in requests]
        if self._model.device != "cpu":
            encoded = [each.to_device(runtime().Device.cpu) for each in encoded]
        batch = np.concatenate([np.asarray(each) for each in encoded])
        answers = self._generate(runtime().StorageView.from_array(batch), prompted)
        return [
            self._reviewed(each, request, self._with_beam(each, asked, self._finish(each, asked, answer)))
            for each, request, asked, answer in zip(encoded, requests, prompted, answers, strict=True)
        ]

    def _with_beam(self, encoded: Any, request: Request, words: list[Word]) -> list[Word]:
        """A streaming model has time to spare for a beam search wherever greedy decoding is in doubt."""
        if not self._streams or request.beam > 1 or all(word.probability > _DOUBTFUL for word in words):
            return words
        request = replace(request, beam=BEAM)
        return self._finish(encoded, request, *self._generate(encoded, [request]))

    def _decode(self, encoded: Any, request: Request) -> list[Word]:
        if not request.language:
            likeliest, _ = self._model.detect_language(encoded)[0][0]
            request = replace(request, language=likeliest.strip("<|>"))
        asked = self._with_few_terms(request)
        if not (words := self._verified_guess(encoded, asked)):
            words = self._finish(encoded, asked, *self._generate(encoded, [asked]))
            if request.mark and words and words[0].spaced:
                probabilities = self._align(encoded, asked, self._tokens.encode(request.mark))[1]
                words[0] = replace(words[0], probability=1 - math.prod(probabilities))
        return self._reviewed(encoded, request, words)

    def _reviewed(self, encoded: Any, request: Request, words: list[Word]) -> list[Word]:
        """Doubtful words may be in another language, or may be terms that were not in the prompt."""
        if self._is_foreign(encoded, request, words):
            return [replace(word, foreign=True) for word in words]
        if request.prompted and not (self._profile and self._profile.letters) and not request.mark:
            words = self._with_terms_by_sound(encoded, request, words)
        if not request.translate:
            words = hallucination.without_unsaid_repeats(words, request.known)
        return hallucination.well_formed(words, request.known)

    def _is_foreign(self, encoded: Any, request: Request, words: list[Word]) -> bool:
        if not self._names_languages or request.translate or len(request.audio) < _SHORTEST_IDENTIFIED:
            return False
        probabilities = [word.probability for word in words if word.spaced]
        mean = np.mean(probabilities or [1])
        if all(mean >= most_mean for _, most_mean in _FOREIGN):
            return False  # Naming the language takes time, so only a doubtful result pays for it.
        (ranked,) = self._model.detect_language(encoded)
        # English is part of every court's speech.
        expected = {f"<|{code}|>" for code in (request.language, "en", *language_of(request.language).alike)}
        likelihood = sum(probability for code, probability in ranked if code in expected)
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
        (answer,) = self._generate(encoded, [asked])
        written = letters_of(self._tokens.decode(answer.ids))
        found = [term for term in terms if letters_of(term) in written]
        if not found or self._runs_on(asked, answer.ids):
            return words
        again = self._align(encoded, asked, answer.ids)[0]
        spellings = {letters_of(word) for term in found for word in term.split()}
        supported = all(word.probability > _SUPPORTED for word in again if letters_of(word.text) in spellings)
        return hallucination.within(again, len(request.audio)) if supported else words

    def _verified_guess(self, encoded: Any, request: Request) -> list[Word]:
        """The start of the guess that greedy decoding would also write, if that is all that is needed."""
        ids = self._tokens.encode(request.guess)
        if not ids or self._end_copy is None or len(ids) >= self._budget(request):
            return []
        words, (*probabilities, ends_there) = self._align(encoded, request, ids, [self._end_copy])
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

    def _finish(self, encoded: Any, request: Request, answer: _Answer) -> list[Word]:
        """Time an answer, once it is past the guards."""
        words = self._align(encoded, request, answer.ids)[0]
        if not request.known and hallucination.is_noise(words, answer.no_speech):
            return []
        text, runs_on = text_of(words), self._runs_on(request, answer.ids)
        retry = (
            runs_on
            or (not self._streams and hallucination.repeats(request.known + text))
            or hallucination.echoes_primer(text, request.written_language)
        )
        if retry:
            request = replace(request, prompted=False)
            encoded = self._encode(request, _WIDE)
            (answer,) = self._generate(encoded, [request])
        if romanised := hallucination.is_romanised(self._tokens.decode(answer.ids), request.written_language):
            (answer,) = self._generate(encoded, [request], latin=False)
        if self._runs_on(request, answer.ids):
            return self._go_on(encoded, request, answer.ids)
        if retry or romanised:
            words = self._align(encoded, request, answer.ids)[0]
        # A translation's words follow no order in the audio, so late timing is no sign of invention.
        return words if request.translate else hallucination.within(words, len(request.audio))

    def _go_on(self, encoded: Any, request: Request, ids: list[int]) -> list[Word]:
        """Out of tokens: keep the words that are sound, and hear the rest of the audio apart."""
        spans = self._tokens.word_spans(ids)
        sound = hallucination.first_repeat([ids[span.start : span.stop] for span in spans]) or len(spans) - 1
        words = self._align(encoded, request, ids[: spans[sound].start])[0]
        # A streaming model was trained to go on from known words, and misreads the end of one as a new word.
        known = words[-1:] if self._streams else []
        cut = known[0].start if known else words[-1].end if words else 0
        if not SAMPLE_RATE // 2 < cut < len(request.audio) - SAMPLE_RATE // 2:
            return words
        rest = replace(request, audio=request.audio[cut:], known=text_of(known), guess="", horizon=None)
        return words + [word.shifted(cut) for word in self.transcribe(rest)]

    def _runs_on(self, request: Request, ids: list[int]) -> bool:
        return len(ids) >= self._budget(request)

    def _budget(self, request: Request) -> int:
        """The most new tokens that the audio can hold, and that the decoder has room for."""
        rate = (self._profile or language_of(request.written_language)).token_rate
        spoken = len(request.audio) * rate // SAMPLE_RATE
        known = len(self._tokens.encode(request.known))
        # Aligning adds two control tokens, and an answer may be given a leading space.
        room = _MAX_TOKENS - len(self._start(request)) - known - 3
        return min(max(spoken - known, 0) + _SPARE_TOKENS, room)

    def _start(self, request: Request) -> list[int]:
        if self._profile and (self._profile.letters or self._streams):
            if request.language != self._profile.language:
                raise ScribeError(
                    f"The model {self.name} knows only the language {self._profile.language}. "
                    f"Use --language {self._profile.language}, or another --model."
                )
            prompted = request.prompted and self._streams
            preface = self._tokens.preface(request, with_primer=False) if prompted else []
            return preface + self._tokens.task(request.language)
        # The Indic models are fine-tuned, and may have lost the use of earlier text.
        with_context = self.name in SIZES or language_of(request.written_language).model in (*SIZES, *BASES)
        with_context = with_context and not self._profile
        preface = self._tokens.preface(request, with_context) if request.prompted else []
        return preface + self._tokens.task(request.language, request.translate)

    def _live_shape(self, request: Request) -> tuple[float, float]:
        if request.horizon is not None:
            return _GOING_ON if self._streams else _QUICK
        if not request.prompted:  # A second try, after a first that gave no words.
            return _WIDE
        return _OVER if self._streams else _CAREFUL

    def _window(self, request: Request, shape: tuple[float, float]) -> int:
        if self._streams and shape == _WIDE:
            shape = _LESS_TIGHT
        elif self._profile and not self._streams:
            shape = _LESS_TIGHT if shape == _WIDE else _TIGHT
        least, padding = map(to_samples, shape)
        positions = min(max(least, len(request.audio) + padding), _FULL_WINDOW) // _POSITION
        # CTranslate2 mistakes an encoder output with as many positions as there are mel bands for its input.
        return (positions + (positions == int(self._model.n_mels))) * _POSITION

    def _encode(self, request: Request, shape: tuple[float, float]) -> Any:
        return self._model.encode(runtime().StorageView.from_array(self._mel(request, shape)))

    def _mel(self, request: Request, shape: tuple[float, float]) -> Any:
        window = np.zeros(self._window(request, shape), np.float32)
        audio = request.audio[: len(window)]
        # Whisper has heard few recordings as faint as a badly set microphone gives.
        window[: len(audio)] = audio * max(1, 0.1 / (np.abs(audio).max() + 1e-5))
        return np.ascontiguousarray(self._features(window)[None, :, : len(window) // _FRAME])

    def _generate(self, encoded: Any, requests: Sequence[Request], latin: bool = True) -> list[_Answer]:
        """A batch shares its prompt."""
        start = [*self._start(requests[0]), self._tokens.no_timestamps]
        known = self._tokens.encode(requests[0].known)
        # A streaming model writes numbers as they were said, and leaves the arithmetic to the formatter.
        digits = requests[0].digits and not self._streams
        wanted = len(known) + max(map(self._budget, requests))
        results = self._model.generate(
            encoded,
            [start + known] * len(requests),
            beam_size=requests[0].beam,
            length_penalty=0,
            # CTranslate2 stops at half of this length, or at this length less the prompt.
            max_length=max(2 * wanted, wanted + len(start)),
            return_no_speech_prob=True,
            suppress_blank=not known and not self._profile,
            suppress_tokens=self._tokens.banned(requests[0].written_language, latin, digits),
        )
        written = [result.sequences_ids[0][len(known) :] for result in results]
        return [
            _Answer(ids if known else self._tokens.spaced(ids), result.no_speech_prob)
            for ids, result in zip(written, results, strict=True)
        ]

    def _align(
        self, encoded: Any, request: Request, ids: list[int], then: Sequence[int] = ()
    ) -> tuple[list[Word], list[float]]:
        """The timed words of `ids`, and the probability of each token, and of those in `then`."""
        if not ids:
            return [], []
        known = self._tokens.encode(request.known)
        frames = min(max(len(request.audio) // _FRAME, 16), 2 * encoded.shape[1])
        (result,) = self._model.align(encoded, self._start(request), [[*known, *ids, *then]], frames)
        # Where each token starts, and last of all where the text ends.
        starts = {token - len(known): position * _POSITION for token, position in reversed(result.alignments)}
        probabilities = result.text_token_probs[len(known) :]
        words = []
        for span in self._tokens.word_spans(ids):
            letters = [at for at in span if not self._tokens.is_mark(ids[at])] or list(span)
            text = self._tokens.decode(ids[span.start : span.stop])
            probability = min(probabilities[at] for at in letters)
            words.append(Word(text, starts[span.start], starts[letters[-1] + 1], probability))
        return words, probabilities
