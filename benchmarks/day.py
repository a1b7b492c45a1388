"""How long a day's steps take: launch, the next case, search and export.

Run it as `python -m benchmarks.day`, or with `--large` for ten times the size, which takes some minutes and
4 GB of disk. It makes a home folder of its own. Launch and search are timed from the start of the process.
"""

import argparse
import asyncio
import os
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import psutil

from dictation.audio.sources import Playback
from dictation.day.cause_list import Listed
from dictation.day.day import Day
from dictation.document.entries import Details, Said, Spoken
from dictation.journal.journal import JOURNAL, TEXT, Journal
from dictation.journal.store import Store
from dictation.protocol.fields import Fields
from dictation.settings import set_court
from server.client.client import open_dictation
from server.client.sitting import Call, Sitting
from server.protocol.messages import Start
from tests.support import COMMAND, RECORDING, SCRIPT
from tests.tui.screen.driving import Operator
from tui.options.dictation import server_at
from tui.screen.app import DictationApp, Setup

CASES, DICTATIONS, MOVES = 60, 10_000, 10
WORDS = SCRIPT.read_text("utf-8").split()
NAMES = ("Sreelatha", "रामलाल", "രാമന്റെ", "ಲಕ್ಷ್ಮಮ್ಮ")
QUERIES = ("sreelatha", "OS 4821/2020", "रामलाल", "രാമൻ", "ಲಕ್ಷ್ಮಮ್ಮ")


def fill_home(cases: int, dictations: int) -> None:
    """Today's cases have orders. Older dictations are copies of one, each with 100 to 1,000 words."""
    set_court("In the Court of the Munsiff, Aluva", "K. Latha, Munsiff")
    (day := Day.load()).take(
        [Listed(item=str(n), number=f"O.S. {n}/2026", parties="Rajan v. Leela") for n in range(1, cases + 1)]
    )
    for case in day.cases:
        fields = Fields(paper="order", case=case.listed.number, parties=case.listed.parties)
        folder = Store().create(Details(created=time.time(), language="en", model="base", fields=fields))
        journal = Journal(folder)
        journal.add(Spoken(tuple(Said(f" {word}", 0, 0, 1) for word in WORDS[:40]), 0))
        journal.save()
        journal.close()
        case.order = folder.id
    day.save()
    pick = random.Random(1)
    vocabulary = ["".join(pick.choices("abcdefghijklmnopqrstuvwxyz", k=7)) for _ in range(5000)]
    weights = [1 / rank for rank in range(1, len(vocabulary) + 1)]
    texts = [" ".join(pick.choices(vocabulary, weights, k=pick.randint(100, 1000))) for _ in range(200)]
    for number in range(dictations - cases):
        (copy := folder.path.with_name(f"{number:08x}")).mkdir()
        shutil.copyfile(folder.path / JOURNAL, copy / JOURNAL)
        name = NAMES[number % 100] if number % 100 < len(NAMES) else ""
        (copy / TEXT).write_text(f"O.S. No. {number}/2020 {name} {pick.choice(texts)}\n", "utf-8")


def report(step: str, seconds: float, cpu: float | None = None) -> None:
    print(f"{step:<44}{seconds:7.2f} s" + (f"  (CPU {cpu:.2f} s)" if cpu is not None else ""), flush=True)


def time_command(step: str, *arguments: object) -> None:
    began, cpu = time.monotonic(), sum(os.times()[2:4])
    subprocess.run([COMMAND, *map(str, arguments)], check=True, capture_output=True)
    report(step, time.monotonic() - began, sum(os.times()[2:4]) - cpu)


def time_launch(model: list[str]) -> None:
    terminal, inner = os.openpty()
    began = time.monotonic()
    command = [COMMAND, "day", "--input", RECORDING, *model]
    size = {"TERM": "xterm", "COLUMNS": "120", "LINES": "40"}
    with psutil.Popen(command, stdin=inner, stdout=inner, stderr=inner, env=os.environ | size) as process:
        os.close(inner)
        cpu = 0.0
        for step, text in (
            ("Launch to the day's page", b"New dictation"),
            ("Enter to recording", b"RECORDING"),
        ):
            seen = b""
            while text not in seen:
                seen += os.read(terminal, 1 << 16)
            now, used = time.monotonic(), sum(process.cpu_times()[:2])
            report(step, now - began, used - cpu)
            began, cpu = now, used
            os.write(terminal, b"\r")
        process.kill()


async def time_moves(url: str) -> None:
    """From the key until the next case is on the screen, while the recording is being transcribed."""
    sitting = Sitting((day := Day.load()).date, Start())
    for case in day.cases[1 : MOVES + 1]:
        case.order = None
    async with open_dictation(url, sitting.start_for(day, Call(0))) as client:
        sitting.note_opened(day, Call(0), client.ready.id)
        app, times = DictationApp(client, Setup(source=Playback(RECORDING), sitting=sitting)), []
        async with app.run_test(size=(120, 40)):
            operator = Operator(app)
            for case in day.cases[1 : MOVES + 1]:
                await asyncio.sleep(1.5)
                began = time.monotonic()
                operator.press("ctrl+n")
                await operator.sees(f"Transcript · {case.listed.number} ")
                times.append(time.monotonic() - began)
            await operator.quit()
        await app.calling.close()
    report(f"Key to the next case, median of {MOVES}", statistics.median(times))
    report("Key to the next case, slowest", max(times))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true")
    parser.add_argument("--model")
    options = parser.parse_args()
    cases, dictations = (size * (10 if options.large else 1) for size in (CASES, DICTATIONS))
    with tempfile.TemporaryDirectory() as home:
        os.environ["SCRIBE_LIVE_HOME"] = home
        fill_home(cases, dictations)
        print(f"{cases} cases, {dictations:,} dictations")
        time_command("Making the index from nothing", "list", "--search", "nothing")
        for query in QUERIES:
            time_command(f"Search for {query}", "list", "--search", query)
        time_command("Export the day as one ODT", "day", "--export", Path(home, "day.odt"))
        time_command("Export the day as one PDF", "day", "--export", Path(home, "day.pdf"))
        time_command("Export an ODT for each case", "day", "--export", Path(home, "each.odt"), "--each")
        time_launch(["--model", options.model] if options.model else [])
        with server_at(None, "en", options.model) as url:
            asyncio.run(time_moves(url))


if __name__ == "__main__":
    main()
