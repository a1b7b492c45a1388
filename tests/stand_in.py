"""A recogniser that answers at once, for tests of everything around it, and a client that keeps a copy.

It finds its audio in the demo recording, and says one made-up word for each beat of speech there. So the
right text is known, however the audio was cut, and a word that is lost or doubled shows.
"""

import asyncio
from functools import cache
from itertools import product

import numpy as np
import soxr

from dictation.engines.engine import Engine
from dictation.protocol import events
from dictation.recognition.endpointing import Endpointer
from models.audio import read_audio
from models.lineup import Lineup
from models.recogniser import SAMPLE_RATE, Word, to_samples
from tests.support import RECORDING

_BEAT = to_samples(0.4)
_COARSE = 8
_FFT = 2**17


@cache
def recording():
    return read_audio(RECORDING)


@cache
def spoken():
    endpointer = Endpointer()
    endpointer.add(recording())
    spans = [span for utterance in endpointer.utterances for span in utterance.spans]
    starts = [start for span in spans for start in range(span.start, span.end - _BEAT, _BEAT)]
    names = ("Zu" + "".join(letters) for letters in product("bdgklmnprst", "aeiou", "klmn"))
    return [Word(f" {name}", start, start + _BEAT) for name, start in zip(names, starts, strict=False)]


def text_until(seconds):
    return "".join(word.text for word in spoken() if word.start + _BEAT // 2 <= to_samples(seconds)).strip()


def _coarse(audio):
    return soxr.resample(audio, SAMPLE_RATE, SAMPLE_RATE // _COARSE).astype(np.float64)


class StandIn:
    name = "base"  # What transcribes the rest, if a test leaves that to the real command.

    def __init__(self):
        self.requests = []
        whole = _coarse(recording())
        self._spectrum, self._words = np.fft.rfft(whole, _FFT), spoken()
        self._energy = np.cumsum(np.pad(whole, (1, 2 * _FFT)) ** 2)

    def transcribe(self, request):
        self.requests.append(request)
        if request.horizon == 0:  # Only the mark between two utterances is wanted, and there is none.
            return []
        start = self._place(_coarse(request.audio)) * _COARSE
        known = request.known.split()
        inside = [w for w in self._words if start <= w.start + _BEAT // 2 <= start + len(request.audio)]
        fresh = [word.shifted(-start) for word in inside if word.text.strip() not in known]
        return [Word(word.text, max(word.start, 0), min(word.end, len(request.audio))) for word in fresh]

    def transcribe_batch(self, requests):
        return list(map(self.transcribe, requests))

    def _place(self, audio):
        """Where the least squared difference is."""
        products = np.fft.irfft(self._spectrum * np.fft.rfft(audio, _FFT).conj())
        return int(np.argmax(2 * products - (self._energy[len(audio) :][:_FFT] - self._energy[:_FFT])))


class StandInEngines:
    def __init__(self):
        self.recogniser = StandIn()

    def get(self, language):
        return Engine(Lineup(self.recogniser, None, 1), language or "en")


class Copy:
    """The document as a client has it, from the events alone."""

    def __init__(self):
        self.text, self.revision, self.events = "", 0, []

    def take(self, *received):
        for event in received:
            self.events.append(event)
            if isinstance(event, events.Final):
                self.text += event.text
            elif isinstance(event, events.Edit):
                self.text = self.text[: event.start] + event.text + self.text[event.end :]
            else:
                assert not isinstance(event, events.Done) or event.text == self.text
                continue
            assert event.revision == self.revision + 1 or event.restored
            assert all(self.text.startswith(word.text, word.offset) for word in event.words)
            self.revision = event.revision

    def of(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    async def until(self, client, kind):
        async with asyncio.timeout(120):
            while not isinstance(event := await client.receive(), kind):
                self.take(event)
        self.take(event)
        return event


async def speak(client, start, end, pace=None):
    """Send these seconds of the recording: at once, or at `pace` times the speed of speech."""
    audio, step = recording()[to_samples(start) : to_samples(end)], to_samples(0.1)
    for at in range(0, len(audio), step):
        await client.send_audio(audio[at : at + step])
        await asyncio.sleep(0.1 / pace if pace else 0)
