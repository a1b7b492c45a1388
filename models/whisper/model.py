"""The steps of a pass on CTranslate2: encode a window, generate tokens, and align them with the audio."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from faster_whisper.feature_extractor import FeatureExtractor

from models.hardware import Share, has_avx512, load_whisper, runtime, seconds_for, usable_cores
from models.languages import language_of
from models.recogniser import SAMPLE_RATE, USUAL_CHUNK, Cost, Request, Word, to_samples
from models.store.adapters import BASES
from models.store.cache import SIZES, Prepared
from models.store.checkpoint import read_json
from models.store.profile import read_profile
from models.whisper import shapes
from models.whisper.shapes import Shape, Shapes
from models.whisper.tokens import Tokens
from models.whisper.window_trial import WindowTrial
from scribe_live.errors import ScribeError

_FRAME = 160
_POSITION = 2 * _FRAME  # The encoder's step.
_MAX_TOKENS = 448
_SPARE_TOKENS = 8
_FULL_POSITIONS = 1500
_TIMED_WINDOW, _TIMED_TOKENS = 4.0, 12
_ATTENTION_SECONDS = 12  # On a window this long, attention costs about as much as the rest of the encoder.


class Answer(NamedTuple):
    ids: list[int]
    no_speech: float


class WhisperModel:
    def __init__(self, prepared: Prepared, share: Share) -> None:
        self.name = prepared.name
        self.profile = read_profile(prepared.folder)
        self.streams = bool(self.profile and self.profile.streams)
        self.tokens = Tokens(prepared.folder)
        config = read_json(prepared.folder, "config.json")
        self.end_copy: int | None = config.get("end_copy")
        """The token that stands for the end of the text in `align`, if the converter made one."""
        self._full_window: int = config.get("positions", _FULL_POSITIONS) * _POSITION
        self._folder = prepared.folder
        self._trials: dict[str, WindowTrial] = {}
        self._model, self._threads = load_whisper(prepared.folder, share), share.threads
        self._features = FeatureExtractor(feature_size=self._model.n_mels)
        # Another fine-tune was not trained to keep the naming of languages, and may have lost it.
        self.names_languages = self._model.is_multilingual and (self.name in SIZES or self.streams)
        cpu = f"{usable_cores()} CPU cores" + (" with AVX-512" if has_avx512() else "")
        self.hardware = cpu if self._model.device == "cpu" else "the GPU"

    def trial(self, language: str, translate: bool = False) -> WindowTrial | None:
        """None for a model whose windows are known. Trust earned in one language says nothing of another."""
        if self.profile or self.name in shapes.MEASURED:
            return None
        if (task := "translation" if translate else language) not in self._trials:
            trial = WindowTrial(self._folder / f"window-{task}.json", self._full_window / SAMPLE_RATE)
            self._trials.setdefault(task, trial)
        return self._trials[task]

    def shapes(self, language: str, translate: bool = False) -> Shapes:
        if trial := self.trial(language, translate):
            return trial.shapes
        return shapes.STREAMING if self.streams else shapes.TIGHT if self.profile else shapes.STOCK

    def encode(self, request: Request, shape: Shape | None = None) -> Any:
        features = self._mel(request, shape or self._shape_for(request))
        return self._model.encode(runtime().StorageView.from_array(features))

    def encode_each(self, requests: Sequence[Request]) -> list[Any]:
        """`encode` for several requests. Equal windows are encoded as one batch."""
        features = [self._mel(request, self._shape_for(request)) for request in requests]
        encoded: dict[int, Any] = {}
        for shape in {each.shape for each in features}:
            indices = [index for index, each in enumerate(features) if each.shape == shape]
            batch = runtime().StorageView.from_array(np.concatenate([features[index] for index in indices]))
            encoded.update(zip(indices, np.array(self._model.encode(batch, to_cpu=True)), strict=True))
        return [runtime().StorageView.from_array(encoded[index][None]) for index in range(len(requests))]

    def encode_batch(self, requests: Sequence[Request]) -> tuple[list[Any], Any]:
        """Whole stretches of speech on one window: each by itself, and all as a batch for `generate`."""
        # Only English is heard as well on the shorter window.
        choice = self.shapes(requests[0].language, requests[0].translate)
        shape = choice.batched if requests[0].language == "en" else choice.whole
        window = max(self._window(request, shape) for request in requests)
        encoded = [self.encode(request, Shape(window / SAMPLE_RATE, 0)) for request in requests]
        if self._model.device != "cpu":
            encoded = [each.to_device(runtime().Device.cpu) for each in encoded]
        return encoded, runtime().StorageView.from_array(
            np.concatenate([np.asarray(each) for each in encoded])
        )

    def languages(self, encoded: Any) -> dict[str, float]:
        """The probability of each language, the likeliest first."""
        return {token.strip("<|>"): each for token, each in self._model.detect_language(encoded)[0]}

    def readings(self, encoded: Any, request: Request) -> list[str]:
        """Every text that a beam search ends with, the best first."""
        start = [*self._start(request), self.tokens.no_timestamps]
        (result,) = self._model.generate(
            encoded,
            [start],
            beam_size=request.beam,
            num_hypotheses=request.beam,
            length_penalty=0,
            max_length=2 * self.budget(request) + len(start),
            suppress_tokens=self.tokens.banned(request.written_language, True, not self.streams),
        )
        return [self.tokens.decode(ids) for ids in result.sequences_ids]

    def runs_on(self, request: Request, ids: list[int]) -> bool:
        return len(ids) >= self.budget(request)

    def budget(self, request: Request) -> int:
        """The most new tokens that the audio can hold, and that the decoder has room for."""
        spoken = len(request.audio) * self._token_rate(request.written_language) // SAMPLE_RATE
        known = len(self.tokens.encode(request.known))
        # Aligning adds two control tokens, and an answer may be given a leading space.
        room = _MAX_TOKENS - len(self._start(request)) - known - 3
        return min(max(spoken - known, 0) + _SPARE_TOKENS, room)

    def cost(self, language: str) -> Cost:
        encoder, token = self._timings
        window = self.shapes(language).whole.seconds_for(USUAL_CHUNK)
        # Steady speech needs about half as many tokens as the fastest.
        return Cost(encoder * _work(window) / _work(_TIMED_WINDOW), token * self._token_rate(language) / 2)

    @cached_property
    def _timings(self) -> tuple[float, float]:
        """The seconds that this machine takes to encode a short window, and to write a token."""
        silence = Request(audio=np.zeros(1, np.float32), language="")
        start = [
            *self.tokens.task(self.profile.language if self.profile else "en"),
            self.tokens.no_timestamps,
        ]
        encoded, encoding = seconds_for(lambda: self.encode(silence, Shape(_TIMED_WINDOW, 0)), self._threads)
        _, writing = seconds_for(
            lambda: self._model.generate(
                encoded, [start], beam_size=1, max_length=2 * _TIMED_TOKENS, suppress_tokens=[self.tokens.end]
            ),
            self._threads,
        )
        return encoding, writing / _TIMED_TOKENS

    def _token_rate(self, language: str) -> int:
        return (self.profile or language_of(language)).token_rate

    def _start(self, request: Request) -> list[int]:
        if self.profile and (self.profile.letters or self.streams):
            if request.language != self.profile.language:
                raise ScribeError(
                    f"The model {self.name} knows only the language {self.profile.language}. "
                    f"Use --language {self.profile.language}, or another --model."
                )
            prompted = request.prompted and self.streams
            preface = self.tokens.preface(request, with_primer=False) if prompted else []
            return preface + self.tokens.task(request.language)
        # The Indic models are fine-tuned, and may have lost the use of earlier text.
        with_context = self.name in SIZES or language_of(request.written_language).model in (*SIZES, *BASES)
        with_context = with_context and not self.profile
        preface = self.tokens.preface(request, with_context) if request.prompted else []
        return preface + self.tokens.task(request.language, request.translate)

    def _shape_for(self, request: Request) -> Shape:
        choice = self.shapes(request.language, request.translate)
        if request.horizon is not None:
            return choice.going_on
        return choice.whole if request.prompted else choice.second_try

    def _window(self, request: Request, shape: Shape) -> int:
        wanted = to_samples(shape.seconds_for(len(request.audio) / SAMPLE_RATE))
        positions = min(wanted, self._full_window) // _POSITION
        # CTranslate2 mistakes an encoder output with as many positions as there are mel bands for its input.
        return (positions + (positions == int(self._model.n_mels))) * _POSITION

    def _mel(self, request: Request, shape: Shape) -> Any:
        window = np.zeros(self._window(request, shape), np.float32)
        audio = request.audio[: len(window)]
        # Whisper has heard few recordings as faint as a badly set microphone gives.
        window[: len(audio)] = audio * max(1, 0.1 / (np.abs(audio).max() + 1e-5))
        return np.ascontiguousarray(self._features(window)[None, :, : len(window) // _FRAME])

    def generate(self, encoded: Any, requests: Sequence[Request], latin: bool = True) -> list[Answer]:
        """A batch shares its prompt."""
        start = [*self._start(requests[0]), self.tokens.no_timestamps]
        known = self.tokens.encode(requests[0].known)
        # A streaming model writes numbers as they were said, and leaves the arithmetic to the formatter.
        digits = requests[0].digits and not self.streams
        wanted = len(known) + max(map(self.budget, requests))
        results = self._model.generate(
            encoded,
            [start + known] * len(requests),
            beam_size=requests[0].beam,
            length_penalty=0,
            # CTranslate2 stops at half of this length, or at this length less the prompt.
            max_length=max(2 * wanted, wanted + len(start)),
            return_no_speech_prob=True,
            suppress_blank=not known and not self.profile,
            suppress_tokens=self.tokens.banned(requests[0].written_language, latin, digits),
        )
        written = [result.sequences_ids[0][len(known) :] for result in results]
        return [
            Answer(ids if known else self.tokens.spaced(ids), result.no_speech_prob)
            for ids, result in zip(written, results, strict=True)
        ]

    def align(
        self, encoded: Any, request: Request, ids: list[int], then: Sequence[int] = ()
    ) -> tuple[list[Word], list[float]]:
        """The timed words of `ids`, and the probability of each token, and of those in `then`."""
        if not ids:
            return [], []
        known = self.tokens.encode(request.known)
        frames = min(max(len(request.audio) // _FRAME, 16), 2 * encoded.shape[1])
        (result,) = self._model.align(encoded, self._start(request), [[*known, *ids, *then]], frames)
        # Where each token starts, and last of all where the text ends.
        starts = {token - len(known): position * _POSITION for token, position in reversed(result.alignments)}
        probabilities = result.text_token_probs[len(known) :]
        words = []
        for span in self.tokens.word_spans(ids):
            letters = [at for at in span if not self.tokens.is_mark(ids[at])] or list(span)
            text = self.tokens.decode(ids[span.start : span.stop])
            probability = min(probabilities[at] for at in letters)
            words.append(Word(text, starts[span.start], starts[letters[-1] + 1], probability))
        return words, probabilities


def _work(window: float) -> float:
    """The encoder's work on a window of these seconds, in no particular unit."""
    return window * (1 + window / _ATTENTION_SECONDS)
