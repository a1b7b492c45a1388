"""The stand-in recogniser for English and Hindi. Its Hindi is its made-up words in Devanagari."""

import threading

from msgspec.structs import replace

from dictation.engines.engine import Engine
from dictation.protocol.operations import Switch
from models.lineup import Lineup
from models.recogniser import to_seconds
from scribe_live import ScribeError
from tests.stand_in import StandIn, speak, spoken

_LETTERS = "Zubdgklmnprstaeio", "जुबदगकलमनपरसताेिो"
_TO_HINDI, _TO_LATIN = str.maketrans(*_LETTERS), str.maketrans(*_LETTERS[::-1])


class Bilingual(StandIn):
    def __init__(self):
        super().__init__()
        self.asked = []
        self.may_answer = threading.Event()
        self.may_answer.set()

    def transcribe(self, request):
        assert self.may_answer.wait(60)
        self.asked.append(request)
        words = super().transcribe(replace(request, known=request.known.translate(_TO_LATIN)))
        letters = _TO_HINDI if request.language == "hi" else {}
        return [replace(word, text=word.text.translate(letters)) for word in words]


class TwoEngines:
    def __init__(self):
        self.recogniser = Bilingual()
        self.hindi_wanted, self.hindi_loaded = threading.Event(), threading.Event()
        self.hindi_loaded.set()

    def get(self, language):
        if language not in (None, "en", "hi"):
            raise ScribeError(f"This server has no model for {language!r}.")
        if language == "hi":
            self.hindi_wanted.set()
            assert self.hindi_loaded.wait(60)
        return Engine(Lineup(self.recogniser, None, 1), language or "en")


def before_word(number):
    return to_seconds(spoken()[number].start)


def mixed_text(*edges):
    """English up to the first of these words, Hindi up to the second, and so on."""
    return "".join(
        word.text.translate(_TO_HINDI if sum(at >= edge for edge in edges) % 2 else {})
        for at, word in enumerate(spoken()[: edges[-1]])
    ).strip()


async def speak_in_turns(client, *edges, pace=None):
    """The speech of `mixed_text`, with a switch at each edge but the last."""
    start = 0
    for turn, edge in enumerate(edges):
        if turn:
            await client.send(Switch(language="hi" if turn % 2 else "en"))
        await speak(client, start, start := before_word(edge), pace)
