"""A Conformer-TDT as a recogniser. It takes audio alone: no context, terms, known words, guess or beam."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import regex

from models.conformer.words import Token, words_of
from models.hardware import Share, seconds_for, usable_cores
from models.languages import all_languages, language_of
from models.recogniser import USUAL_CHUNK, Audio, Cost, Request, Word, to_samples
from models.store.cache import Prepared
from models.store.conformer import load_conformer, read_pieces
from scribe_live.errors import ScribeError

# Features are scaled by their spread over the audio, which is undefined for a scrap or for dead silence.
_SHORTEST = to_samples(0.1)
_SILENT = 1e-5
_LEAST_PEAK = 0.1  # Fainter audio would sink under the floor of the features' logarithm.
_STRAY_SCRIPT = 0.25  # A script with fewer pieces than this, against the commonest, is there for loan words.


class Conformer:
    translates = takes_prefix = False

    def __init__(self, prepared: Prepared, share: Share) -> None:
        self.name, self.hardware = prepared.name, f"{usable_cores()} CPU cores"
        self._model, self._threads = load_conformer(prepared.folder, share), share.threads
        self._scripts = _scripts_of(read_pieces(prepared.folder))

    def transcribe(self, request: Request) -> list[Word]:
        if request.translate:
            raise ScribeError(f"The model {self.name} cannot translate. Use --model small.")
        self._check(request.language)
        return self._recognise(request.audio)

    def transcribe_batch(self, requests: Sequence[Request]) -> list[list[Word]]:
        """One by one: int8 scales a whole batch alike, so its other members would change a result."""
        return list(map(self.transcribe, requests))

    def draft(self, request: Request) -> list[Word]:
        return [Word(word.text) for word in self.transcribe(request)]

    def is_on_trial(self, language: str) -> bool:
        return False

    def cost(self, language: str) -> Cost:
        self._check(language)
        return self._cost

    @cached_property
    def _cost(self) -> Cost:
        """Nearly all of it is the encoder's, which is the same for noise as for speech."""
        noise = np.random.default_rng(0).normal(0, 0.1, to_samples(USUAL_CHUNK)).astype(np.float32)

        def time_for(seconds: float) -> float:
            return seconds_for(lambda: self._recognise(noise[: to_samples(seconds)]), self._threads)[1]

        short = min(time_for(1) for _ in range(2))  # The first pass also sets up memory.
        long = time_for(USUAL_CHUNK)
        fixed = min(max(short - (long - short) / (USUAL_CHUNK - 1), 0), short, long)
        return Cost(fixed, (long - fixed) / USUAL_CHUNK)

    def _recognise(self, audio: Audio) -> list[Word]:
        if len(audio) < _SHORTEST or np.ptp(audio) < _SILENT:
            return []
        audio = audio * max(1, _LEAST_PEAK / float(np.abs(audio).max()))
        result = self._model.recognize(audio)
        tokens = zip(result.tokens, result.timestamps, result.logprobs, strict=True)
        return words_of((Token(text, to_samples(at), math.exp(log)) for text, at, log in tokens), audio)

    def _check(self, language: str) -> None:
        """It is never told the language, and would write its own whatever was said."""
        facts = language_of(language)
        if facts.script and facts.script not in self._scripts:
            suited = [code for code, each in all_languages().items() if each.script in self._scripts]
            remedy = f"--language {' or '.join(suited)}, or another --model" if suited else "another --model"
            raise ScribeError(f"The model {self.name} cannot write {facts.name}. Use {remedy}.")


def _scripts_of(pieces: list[str]) -> set[str]:
    """The scripts of our languages that a vocabulary is made for."""
    scripts = {each.script for each in all_languages().values() if each.script}
    counts = {name: sum(map(bool, map(regex.compile(rf"\p{{{name}}}").search, pieces))) for name in scripts}
    return {name for name, count in counts.items() if count > _STRAY_SCRIPT * max(counts.values())}
