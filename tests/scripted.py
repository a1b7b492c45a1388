"""The stand-in recogniser with words of a test's choosing, on both sides of the demo's one long pause."""

import io
from dataclasses import dataclass

import av
import numpy as np
from msgspec.structs import replace

from dictation.engines.engine import Engine
from dictation.recognition import batch
from dictation.recognition.endpointing import Span
from dictation.recognition.policy import Commit
from dictation.recognition.streaming import Transcriber
from models.lineup import Lineup
from models.recogniser import SAMPLE_RATE, Word, to_samples
from tests.stand_in import StandIn, recording, spoken

_PAUSE = to_samples(19.55)


class Scripted(StandIn):
    def __init__(self, before, after=""):
        super().__init__()
        texts = f"{before} {after}".split()
        first = sum(word.start < _PAUSE for word in spoken()) - len(before.split())
        beats = spoken()[first : first + len(texts)]
        self._words = [Word(f" {text}", at.start, at.end) for text, at in zip(texts, beats, strict=True)]

    def audio(self, pause=0.0):
        """With that much more silence after the first words."""
        first, second = recording()[self._words[0].start : _PAUSE], recording()[_PAUSE : self._words[-1].end]
        return np.concatenate([first, np.zeros(to_samples(pause), np.float32), second])

    def transcribe(self, request):
        words = super().transcribe(replace(request, known=""))
        for known in request.known.split():
            if words and words[0].text.strip().lower() == known.lower():
                del words[0]
        return [replace(word, probability=0.9) for word in words]


@dataclass
class OneEngine:
    """Engines for a server whose recogniser each test chooses."""

    recogniser: object = None

    def __post_init__(self):
        self.languages = []
        self.engine = Engine(Lineup(self, None, 1), "en")

    name = "base"

    def transcribe(self, request):
        return self.recogniser.transcribe(request)

    def get(self, language):
        self.languages.append(language)
        return self.engine


def encoded(audio, format="wav", codec="pcm_s16le", rate=SAMPLE_RATE, layout="mono", **options):
    """A file's bytes."""
    frame = av.AudioFrame.from_ndarray(audio[None], "flt", "mono")
    frame.sample_rate, file = SAMPLE_RATE, io.BytesIO()
    with av.open(file, "w", format, options=options) as container:
        stream = container.add_stream(codec, rate, layout=layout)
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


def turn_into_gap(monkeypatch, word):
    """Wherever this word would be committed, live or from a file, its speech is a gap instead."""

    def cut(commit):
        words = commit.words if isinstance(commit, Commit) else ()
        if (at := next((at for at, each in enumerate(words) if each.text.strip() == word), None)) is None:
            return [commit]
        gap = Span(words[at].start, words[at].end)
        return [
            Commit(words[:at], Span(commit.span.start, gap.start), commit.speech),
            Commit((), gap, len(gap), "no_words"),
            Commit(words[at + 1 :], Span(gap.end, commit.span.end), 0),
        ]

    def live(self, engine, policy, report):
        real_live(self, engine, policy, lambda item: [report(part) for part in cut(item)])

    real_live, real_file = Transcriber.__init__, batch.transcribe
    monkeypatch.setattr(Transcriber, "__init__", live)
    monkeypatch.setattr(
        batch, "transcribe", lambda *how: (part for each in real_file(*how) for part in cut(each))
    )
