"""Whether live Malayalam keeps up: how long after each pause its words are final, minute by minute.

With no `--model`, the recogniser is a STAND-IN. It is whisper-small's real weights, made to decode as many
tokens as the reference has for the audio, and it then answers with the reference's words. So its cost is
true, and its accuracy means nothing.
"""

import argparse
import asyncio
import sys
from itertools import pairwise

import numpy as np
import soxr

from benchmarks import ours
from benchmarks.measures import RATE, cer, clips
from dictation.engines.by_language import Engines
from dictation.engines.engine import Engine
from dictation.protocol.events import Done, Final
from dictation.recognition.endpointing import Endpointer
from models import lineup
from models.recogniser import Word, text_of, to_samples
from models.whisper import recogniser, shapes
from models.whisper.model import Answer, WhisperModel
from server.app import create_app
from server.auth.tokens import local_token
from server.protocol.messages import Start
from server.runner import bind, server_for, url_of

_MARGIN, _BREATH = to_samples(0.1), to_samples(0.4)
_PAUSE = to_samples(0.3)
_TIMING_ERROR = 0.4
_COARSE, _FFT = 8, 5 * 2**16


def speech_spans(audio):
    endpointer = Endpointer()
    endpointer.add(audio)
    return [span for utterance in endpointer.utterances for span in utterance.spans]


def steady_reading():
    """The clips of `ml-read` with only a breath between them, and their words, timed by their letters."""
    parts, words, at = [], [], 0
    for audio, text in clips("ml-read"):
        spans = speech_spans(audio)
        start = max(spans[0].start - _MARGIN, 0)
        voiced = np.concatenate([np.arange(span.start, span.end) for span in spans]) + at - start
        letters = np.cumsum([0, *map(len, text.split())])
        edges = letters * (len(voiced) - 1) // letters[-1]
        words += (
            Word(f" {word}", int(voiced[a + 1]), int(voiced[b]), 0.95)
            for word, a, b in zip(text.split(), edges, edges[1:], strict=False)
        )
        parts.append(np.pad(audio[start : spans[-1].end + _MARGIN], (0, _BREATH)))
        at += len(parts[-1])
    return np.concatenate(parts), words


class StandInModel(WhisperModel):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        audio, words = steady_reading()
        self.names_languages = False
        self._words = words + [word.shifted(len(audio)) for word in words]
        whole = soxr.resample(audio, RATE, RATE // _COARSE).astype(float)
        self._period, looped = len(whole), np.resize(whole, _FFT)
        self._spectrum, self._energy = np.fft.rfft(looped), np.cumsum(looped**2)

    def _place(self, audio):
        """Where in the reading the audio starts, by the least squared difference."""
        coarse = soxr.resample(audio, RATE, RATE // _COARSE)
        products = np.fft.irfft(self._spectrum * np.fft.rfft(coarse, _FFT).conj())[: self._period]
        energies = self._energy[len(coarse) :][: self._period] - self._energy[: self._period]
        return int(np.argmax(2 * products - energies)) * _COARSE

    def _said(self, request):
        """The words that start in the audio and are not known. One that is cut off keeps that share."""
        start, length, said = self._place(request.audio), len(request.audio), []
        for word in (each.shifted(-start) for each in self._words):
            share = (min(word.end, length) - word.start) / (word.end - word.start)
            if word.start + word.end > 0 and (letters := round(share * len(word.text))) > 1:
                said.append(Word(word.text[:letters], max(word.start, 0), min(word.end, length), 0.95))
        return said[len(request.known.split()) :]

    def generate(self, encoded, requests, latin=True):
        answers = [self.tokens.encode(text_of(self._said(request))) for request in requests]
        start = [*self._start(requests[0]), self.tokens.no_timestamps]
        known = self.tokens.encode(requests[0].known)
        wanted = len(known) + max(map(len, answers)) + 1
        self._model.generate(
            encoded,
            [start + known] * len(requests),
            beam_size=requests[0].beam,
            max_length=max(2 * wanted, wanted + len(start)),
            return_no_speech_prob=True,
            suppress_tokens=[*self.tokens.banned("ml", latin, True), self.tokens.end],
        )
        return [Answer(ids, 0.0) for ids in answers]

    def align(self, encoded, request, ids, then=()):
        return self._said(request), super().align(encoded, request, ids, then)[1]


def serve_stand_in(options):
    recogniser.WhisperModel = StandInModel
    if options.window:
        shapes.STOCK = shapes.Shapes.alike(*[shapes.Shape(options.window, 0.5)] * 2)
    if options.prefix:
        lineup.must_decode_once = lambda *_: False
    with bind("127.0.0.1", 0) as listener:
        server = server_for(create_app(Engines("ml", "small", load=Engine.load), local_token()))
        print("Listening on", url_of(listener), file=sys.stderr, flush=True)
        server.run([listener])


def measure(options):
    once, words = steady_reading()
    rounds = -(-options.seconds * RATE // len(once))
    words = [word.shifted(at * len(once)) for at in range(rounds) for word in words]
    audio = np.tile(once, rounds)
    spans = speech_spans(audio)
    pauses = [a.end / RATE for a, b in pairwise(spans) if b.start - a.end >= _PAUSE]
    pauses = pauses[: np.searchsorted(pauses, options.seconds) + 1]
    audio = audio[: to_samples(pauses[-1]) + _PAUSE]
    reference = text_of([word for word in words if word.start < len(audio) - _PAUSE])
    command = None if options.model else [sys.executable, "-m", __spec__.name, "--serve", *sys.argv[1:]]

    async def dictate(url):
        return [each async for each in ours.events_of(url, audio, Start(language="ml"))]

    with ours.serving("--language", "ml", "--model", options.model, command=command) as (url, process):
        before = sum(process.cpu_times()[:2])
        events = asyncio.run(dictate(url))
        cores, megabytes = (
            (sum(process.cpu_times()[:2]) - before) / events[-1][0],
            ours.peak_megabytes(process),
        )
    finals = [(now, each.words[-1].end) for now, each in events if isinstance(each, Final) and each.words]
    finals.append((events[-1][0], np.inf))
    delays = np.array([next(now for now, end in finals if end > at - _TIMING_ERROR) - at for at in pauses])
    print("| Minute | Pauses | Final after a pause, s: median | Worst |\n|---|---|---|---|")
    for minute in range(-(-options.seconds // 60)):
        some = delays[np.minimum(np.array(pauses), options.seconds - 1) // 60 == minute]
        print(f"| {minute + 1} | {len(some)} | {np.median(some):.1f} | {some.max():.1f} |")
    text = next(each.text for _, each in events if isinstance(each, Done))
    ours.keep_text("ml-steady", reference, text)
    print(
        f"Within 3 s: {(delays <= 3).sum()} of {len(delays)}. CER {cer(reference, text):.1%}. "
        f"{cores:.1f} cores, {megabytes:.0f} MB."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=300)
    parser.add_argument("--model", help="a real Malayalam model, in place of the stand-in")
    parser.add_argument("--window", type=float, help="the stand-in's least window. By default, stock small's")
    parser.add_argument("--prefix", action="store_true", help="give the stand-in the prefix policy")
    parser.add_argument("--serve", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    (serve_stand_in if options.serve else measure)(options)
