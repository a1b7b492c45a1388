"""What a final word and an edit cost the screen with 30,000 words, as a ratio to the cost with 300.

Run it as `python -m benchmarks.screen`. The cost is CPU time from the event or key to the terminal's bytes.
The events are made here, so neither the server nor a model is timed.
"""

import asyncio
import itertools
import sys
import time

import msgspec
from textual import events

from dictation.audio.sources import Playback
from dictation.protocol.events import Edit, Final, Ready, Scored, TimedWord
from scribe_live import Mark, score
from tests.support import RECORDING, SCRIPT
from tui.screen.app import DictationApp, Setup

SIZES, LIMIT, ROUNDS, STEPS = (300, 30_000), 2, 3, 20
MALAYALAM = "സാക്ഷി അന്ന് വൈകുന്നേരം വീട്ടിൽ ഉണ്ടായിരുന്നില്ല. പ്രതി 500 രൂപ ചോദിച്ചു എന്നു പറയുന്നത് ശരിയല്ല."
CASES = {
    "paragraphs": (SCRIPT.read_text("utf-8"), 60, False),
    "one paragraph": (SCRIPT.read_text("utf-8"), None, False),
    "one paragraph, Malayalam": (MALAYALAM, None, False),
    "one paragraph, with a script": (SCRIPT.read_text("utf-8"), None, True),
}
SCORE = msgspec.structs.asdict(score("a b c d", "a b c e"))


class SilentClient:
    """A client that gets no event from its server."""

    connected = True
    ready = Ready(id="benchmark", model="none", draft_model=None, language="ml")

    async def events(self):
        yield await asyncio.Future()

    async def send(self, message):
        pass


class Screen(DictationApp):
    CSS_PATH = sys.modules[DictationApp.__module__].__file__.replace("app.py", DictationApp.CSS_PATH)

    def _display(self, screen, renderable):
        """With no terminal, Textual would stop short of making the bytes."""
        if renderable is not None:
            renderable.render_segments(self.console)
            self.drawn.set()

    async def cost(self, happen):
        self.drawn.clear()
        start = time.process_time()
        happen()
        await asyncio.wait_for(self.drawn.wait(), 5)
        await asyncio.sleep(0.02)  # A second frame, if there is one.
        return time.process_time() - start


def final_of(words, offset):
    """One word in ten is doubtful."""
    starts = itertools.accumulate(map(len, words), initial=offset + 1)
    timed = [
        TimedWord(word[1:], 0, 0, 0.2 if n % 10 == 0 else 1, at, n % 10 == 0)
        for n, (word, at) in enumerate(zip(words, starts, strict=False))
    ]
    return Final("".join(words), tuple(timed))


async def measure(size, sample, paragraph, scripted):
    source = itertools.islice(itertools.cycle(sample.split()), size + STEPS)
    words = [("\n" if paragraph and n % paragraph == 0 else " ") + word for n, word in enumerate(source)]
    app = Screen(
        SilentClient(),
        Setup(source=Playback(RECORDING), paused=True, script="".join(words) if scripted else None),
    )
    app.drawn, buffer, marks = asyncio.Event(), app.buffer, []

    def add_words(new):
        app.handle(final := final_of(new, len(buffer.text)))
        if scripted:
            fresh = [
                Mark(w.offset, w.offset + len(w.text), "lexical", "substitution", "x")
                for w in final.words[::10]
            ]
            fields = SCORE | {"tokens": len(buffer.text) // 5}
            app.handle(Scored(**fields, position=len(buffer.text), drop_from=len(marks), marks=fresh))
            marks.extend(fresh)

    def type_and_confirm():
        app._edit(events.Key("x", "x"))
        app.buffer.confirm(Edit(*buffer.replica.pending(), "operator"))
        app.transcript.redraw()

    def rewrite_far_above():
        app.handle(Edit(1, 1, "x", "format"))
        app.handle(Edit(len(buffer.text), len(buffer.text), ".", "format"))

    async with app.run_test(size=(120, 40)) as pilot:
        add_words(words[:size])
        await pilot.pause(0.1)
        costs = {"final word": [await app.cost(lambda word=word: add_words([word])) for word in words[size:]]}
        costs["edits at both ends"] = [await app.cost(rewrite_far_above) for _ in range(STEPS)]
        buffer.move_to(len(buffer.text) // 2)
        app.transcript.show_cursor()
        await pilot.pause(0.1)
        costs["key in the middle"] = [await app.cost(type_and_confirm) for _ in range(STEPS)]
    return {name: sum(each) / STEPS for name, each in costs.items()}


def main():
    worst = 0
    for name, case in CASES.items():
        rounds = [[asyncio.run(measure(size, *case)) for size in SIZES] for _ in range(ROUNDS)]
        for step in rounds[0][0]:
            short, long = (min(each[at][step] for each in rounds) for at in range(len(SIZES)))
            worst = max(worst, long / short)
            print(
                f"{name:30}{step:20}{short * 1000:6.2f} ms{long * 1000:7.2f} ms{long / short:6.2f}×",
                flush=True,
            )
    sys.exit(worst > LIMIT)


if __name__ == "__main__":
    main()
