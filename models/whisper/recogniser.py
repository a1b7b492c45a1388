"""Whisper on CTranslate2, on a window only a little longer than the speech.

The encoder's cost follows the window, and Whisper's own 30 s would be nearly all padding. A tight window
can make it loop, so a suspect answer is asked for again on a wider one. A model from `train` has
learnt on tight windows, and gets them.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from faster_whisper.feature_extractor import FeatureExtractor
from msgspec.structs import replace

from models.hardware import Share, has_avx512, load_whisper, runtime, usable_cores
from models.languages import language_of
from models.recogniser import SAMPLE_RATE, Request, Word, text_of, to_samples
from models.store.cache import SIZES, Prepared
from models.store.profile import read_profile, trained_to_translate
from models.whisper import hallucination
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


class _Answer(NamedTuple):
    ids: list[int]
    no_speech: float


def _live_shape(request: Request) -> tuple[float, float]:
    return _CAREFUL if request.horizon is None else _QUICK


class Whisper:
    def __init__(self, prepared: Prepared, share: Share) -> None:
        self.name = prepared.name
        self._profile = read_profile(prepared.folder)
        self.translates = not self._profile and trained_to_translate(prepared.name)
        self._model = load_whisper(prepared.folder, share)
        self._tokens = Tokens(prepared.folder)
        self._features = FeatureExtractor(feature_size=self._model.n_mels)
        cpu = f"{usable_cores()} CPU cores" + (" with AVX-512" if has_avx512() else "")
        self.hardware = cpu if self._model.device == "cpu" else "the GPU"

    def draft(self, request: Request) -> list[Word]:
        request = replace(request, context="".join(f" {word}" for word in request.context.split()[-_GLANCE:]))
        (answer,) = self._generate(self._encode(request, _DRAFT), [request])
        ids, text = answer.ids, self._tokens.decode(answer.ids)
        if hallucination.is_romanised(text, request.written_language) or hallucination.echoes_primer(
            text, request.written_language
        ):
            return []
        words = [Word(self._tokens.decode(ids[s.start : s.stop])) for s in self._tokens.word_spans(ids)]
        words = hallucination.well_formed(words, request.known)
        return words[: hallucination.first_repeat([word.text.lower().strip(" .,?!") for word in words])]

    def transcribe(self, request: Request) -> list[Word]:
        return self._decode(self._encode(request, _live_shape(request)), request)

    def transcribe_each(self, requests: Sequence[Request]) -> list[list[Word]]:
        """`transcribe` for passes with different prompts. Equal windows are encoded as one batch."""
        features = [self._mel(request, _live_shape(request)) for request in requests]
        encoded: dict[int, Any] = {}
        for shape in {each.shape for each in features}:
            indices = [index for index, each in enumerate(features) if each.shape == shape]
            batch = runtime().StorageView.from_array(np.concatenate([features[index] for index in indices]))
            encoded.update(zip(indices, np.array(self._model.encode(batch, to_cpu=True)), strict=True))
        views = (runtime().StorageView.from_array(encoded[index][None]) for index in range(len(requests)))
        return list(map(self._decode, views, requests))

    def _decode(self, encoded: Any, request: Request) -> list[Word]:
        if checked := self._check_guess(encoded, request):
            return checked
        (answer,) = self._generate(encoded, [request])
        words = hallucination.well_formed(self._finish(encoded, request, answer), request.known)
        if request.mark and words and words[0].spaced:
            probabilities = self._align(encoded, request, self._tokens.encode(request.mark))[1]
            words[0] = replace(words[0], probability=1 - math.prod(probabilities))
        return words

    def transcribe_batch(self, requests: Sequence[Request]) -> list[list[Word]]:
        if self._profile:  # A shared window would pad the shorter ones.
            return [self.transcribe(request) for request in requests]
        # The decoder waits on memory, so a batch is cheap for it. A batch needs one prompt and window.
        requests = [replace(request, context="") for request in requests]
        window = max(
            self._window(request, _CAREFUL if request.translate else _BATCHED) for request in requests
        )
        encoded = [self._encode(request, (window / SAMPLE_RATE, 0)) for request in requests]
        if self._model.device != "cpu":
            encoded = [each.to_device(runtime().Device.cpu) for each in encoded]
        batch = np.concatenate([np.asarray(each) for each in encoded])
        answers = self._generate(runtime().StorageView.from_array(batch), requests)
        return [
            hallucination.well_formed(self._finish(*each), each[1].known)
            for each in zip(encoded, requests, answers, strict=True)
        ]

    def _check_guess(self, encoded: Any, request: Request) -> list[Word]:
        """The start of the guess that greedy decoding would also write, if it reaches the horizon."""
        ids = self._tokens.encode(request.guess)
        if not ids or request.horizon is None or len(ids) > self._budget(request):
            return []
        words, probabilities = self._align(encoded, request, ids)
        # A token with over half of the probability is the likeliest. A word needs the one after it too,
        # which shows that it ends there.
        agreed = next((at for at, probability in enumerate(probabilities) if probability <= 0.5), len(ids))
        whole = sum(span.stop < agreed for span in self._tokens.word_spans(ids))
        if agreed and self._tokens.is_mark(ids[0]) and not words[0].spaced:
            whole = max(whole, 1)
        reached = agreed == len(ids) or words[min(whole, len(words) - 1)].end > request.horizon
        return words[:whole] if reached else []

    def _finish(self, encoded: Any, request: Request, answer: _Answer) -> list[Word]:
        """Time an answer, once it is past the guards."""
        words = self._align(encoded, request, answer.ids)[0]
        if not request.known and hallucination.is_noise(words, answer.no_speech):
            return []
        text, runs_on = text_of(words), self._runs_on(request, answer.ids)
        retry = (
            runs_on
            or hallucination.repeats(request.known + text)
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
        cut = words[-1].end if words else 0
        if not SAMPLE_RATE // 2 < cut < len(request.audio) - SAMPLE_RATE // 2:
            return words
        rest = replace(request, audio=request.audio[cut:], known="", guess="", horizon=None)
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
        if self._profile and self._profile.letters:
            if request.language != self._profile.language:
                raise ScribeError(
                    f"The model {self.name} knows only the language {self._profile.language}. "
                    f"Use --language {self._profile.language}, or another --model."
                )
            return self._tokens.task(request.language)
        # The Indic models are fine-tuned, and may have lost the use of earlier text.
        with_context = self.name in SIZES or language_of(request.written_language).model in SIZES
        with_context = with_context and not self._profile
        preface = self._tokens.preface(request, with_context) if request.prompted else []
        return preface + self._tokens.task(request.language, request.translate)

    def _window(self, request: Request, shape: tuple[float, float]) -> int:
        if self._profile:
            shape = _LESS_TIGHT if shape == _WIDE else _TIGHT
        least, padding = map(to_samples, shape)
        positions = min(max(least, len(request.audio) + padding), _FULL_WINDOW) // _POSITION
        # CTranslate2 mistakes an encoder output with as many positions as there are mel bands for its input.
        return (positions + (positions == int(self._model.n_mels))) * _POSITION

    def _encode(self, request: Request, shape: tuple[float, float]) -> Any:
        return self._model.encode(runtime().StorageView.from_array(self._mel(request, shape)))

    def _mel(self, request: Request, shape: tuple[float, float]) -> Any:
        window = np.zeros(self._window(request, shape), np.float32)
        # Whisper has heard few recordings as faint as a badly set microphone gives.
        window[: len(request.audio)] = request.audio * max(1, 0.1 / (np.abs(request.audio).max() + 1e-5))
        return np.ascontiguousarray(self._features(window)[None, :, : len(window) // _FRAME])

    def _generate(self, encoded: Any, requests: Sequence[Request], latin: bool = True) -> list[_Answer]:
        """A batch shares its prompt."""
        start = [*self._start(requests[0]), self._tokens.no_timestamps]
        known = self._tokens.encode(requests[0].known)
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
            suppress_tokens=self._tokens.banned(requests[0].written_language, latin, requests[0].digits),
        )
        written = [result.sequences_ids[0][len(known) :] for result in results]
        return [
            _Answer(ids if known else self._tokens.spaced(ids), result.no_speech_prob)
            for ids, result in zip(written, results, strict=True)
        ]

    def _align(self, encoded: Any, request: Request, ids: list[int]) -> tuple[list[Word], list[float]]:
        """The timed words of `ids`, and the probability of each token."""
        if not ids:
            return [], []
        known = self._tokens.encode(request.known)
        frames = max(len(request.audio) // _FRAME, 16)
        (result,) = self._model.align(encoded, self._start(request), [known + ids], frames)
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
