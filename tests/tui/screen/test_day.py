"""A day in court on the real screen: the home page, the cause list, and the papers that come out."""

import asyncio
import shutil
import subprocess
from contextlib import asynccontextmanager
from datetime import date
from pathlib import Path

import numpy as np
import pytest

from dictation.day.cause_list import read_cause_list
from dictation.day.day import Day
from dictation.journal.store import Store
from dictation.settings import load_settings, set_court
from models.audio import read_audio
from models.recogniser import SAMPLE_RATE
from server.client.client import open_dictation
from server.client.sitting import Call, Sitting
from server.protocol.messages import Start
from tests.dictation.journal import operator as stored
from tests.tui.screen.driving import Operator
from tui.screen.app import DictationApp, Setup
from tui.screen.home import HomeApp
from tui.screen.keys import Keymap

HERE = Path(__file__).parent
LIST = """Cause list of the Munsiff Court
Sl. No.,Case No.,Petitioner,Respondent,Posted for
1,O.S. 199/2020,SREELATHA K,Thankachan,Hearing
2,O.S. 41/2023,Rajan,Leela,Orders
3,C.C. 12/2024,State,Babu,Evidence
"""


class Speaker:
    """A microphone that hears what the test plays, as fast as it is taken."""

    name, sample_rate = "speaker", SAMPLE_RATE

    def __init__(self):
        self.queue = asyncio.Queue()

    def play(self, audio):
        for start in range(0, len(audio), 800):
            self.queue.put_nowait(audio[start : start + 800])

    def say(self, clip):
        self.play(np.concatenate([read_audio(HERE / clip), np.zeros(5 * SAMPLE_RATE, np.float32)]))

    async def blocks(self):
        while True:
            yield await self.queue.get()
            await asyncio.sleep(0)


@pytest.fixture
def cause_list(tmp_path):
    (path := tmp_path / "list.csv").write_text(LIST, "utf-8")
    return path


@asynccontextmanager
async def sitting_on(url, cause_list, paused=False):
    (day := Day.load()).take(read_cause_list(cause_list))
    sitting, speaker = Sitting(day.date, Start()), Speaker()
    async with open_dictation(url, sitting.start_for(day, Call(0))) as client:
        sitting.note_opened(day, Call(0), client.ready.id)
        app = DictationApp(client, Setup(source=speaker, sitting=sitting, paused=paused))
        async with app.run_test(size=(120, 30)):
            yield Operator(app), speaker
        await app.calling.close()
        assert not app.calling.faults


def _texts():
    return [
        Path(Store().summary(each).text_file).read_text("utf-8").strip() for each in Day.load().dictations()
    ]


def _pages(path):
    text = subprocess.check_output(["pdftotext", "-layout", path, "-"], encoding="utf-8")
    return [" ".join(page.split()) for page in text.split("\f")[:-1]]


@pytest.mark.skipif(not all(map(shutil.which, ("soffice", "pdftotext"))), reason="it needs LibreOffice")
async def test_three_cases_and_a_deposition_come_out_as_pdfs(server_url, cause_list, tmp_path):
    set_court("In the Court of the Munsiff, Aluva", "Smt. K. Latha, Munsiff")
    async with sitting_on(server_url, cause_list) as (operator, speaker):
        assert [term.written for term in operator.app.client.ready.terms] == ["Sreelatha K", "Thankachan"]
        # The first order, "next case", "pass over", the third order, "next case", and then the second.
        speaker.say("orders.opus")
        await operator.until(lambda: "41/2023" in operator.app.client.ready.name and Day.load().trail[3:])
        await operator.sees("dismissed")
        assert Day.load().trail == [0, 1, 2, 1]

        operator.press("ctrl+l")
        await operator.sees("2 of 3 called")
        operator.press(*"babu", "ctrl+d")
        await operator.sees("witness's number")
        operator.press(*"PW1, Suresh", "enter")
        await operator.sees("Transcript · C.C. 12/2024 · PW1, Suresh")
        speaker.say("witness.opus")
        await operator.until(speaker.queue.empty)

        operator.press("ctrl+l")
        await operator.sees("└ PW1, Suresh")
        operator.press("ctrl+s")
        await operator.sees("The ending chooses")
        operator.press(*str(tmp_path / "day.pdf"), "enter")
        await operator.sees("Exported to")
        await operator.quit()

    first, second, third, deposition = pages = _pages(tmp_path / "day.pdf")
    assert all("munsiff, aluva" in page.lower() and "K. Latha" in page for page in pages)
    assert all(part in first for part in ("O.S. 199/2020", "Thankachan", "Both sides"))
    assert "Issue notice to the defendant, returnable by 12.03.2027." in first
    assert all(part in second for part in ("O.S. 41/2023", "Leela", "is dismissed"))
    assert all(part.lower() in third.lower() for part in ("C.C. 12/2024", "present", "bail", "granted"))
    assert "accused" not in first + second and "dismissed" not in first + third
    assert not any(cue in (first + second + third).lower() for cue in ("next case", "pass over"))
    assert all(part in deposition.lower() for part in ("pw1", "suresh", "next case", "called out"))


async def test_keys_pass_a_case_over_and_call_it_again_and_typing_stays_in_its_case(
    server_url, cause_list, command, tmp_path
):
    async with sitting_on(server_url, cause_list, paused=True) as (operator, _):
        for key, typed, number in [
            ("ctrl+o", "", "41/2023"),
            ("ctrl+n", "Two.", "12/2024"),
            ("ctrl+p", "Three.", "41/2023"),
            ("ctrl+n", " More.", "12/2024"),
        ]:
            operator.press(*typed, key)
            await operator.until(lambda number=number: number in operator.app.client.ready.name)
            await operator.until(
                lambda: operator.app.buffer.replica.revision >= operator.app.client.ready.revision
            )
        await asyncio.sleep(0.2)  # Sooner, the key would count as held down.
        operator.press("ctrl+n")
        await operator.sees("Transcript · O.S. 199/2020")
        await asyncio.sleep(0.2)
        operator.press(*"One.", "ctrl+n")
        await operator.sees("No other case is left")
        await operator.quit()
    assert _texts() == ["One.", "Two. More.", "Three."]

    code, _, notices = command("day --export orders.txt --each")
    files = sorted((tmp_path / "orders").iterdir())
    assert (code, files[1].name) == (0, "002 O.S. 41-2023.txt") and "Two. More." in files[1].read_text(
        "utf-8"
    )
    assert "empty: court, judge" in notices
    assert "--force" in command("day --export orders.txt --each")[2]


async def test_home_asks_for_the_court_once_loads_a_list_and_finds_a_dictation(cause_list):
    async with (app := HomeApp(date.today())).run_test(size=(100, 24)):
        await (operator := Operator(app)).sees("Your court")
        court = app.focused
        operator.press(*"Munsiff Court", "enter")
        await operator.until(lambda: app.focused is not court)
        operator.press(*"K. Latha", "enter")
        await operator.until(lambda: "Your court" not in operator.screen)
        operator.press("ctrl+o")
        await operator.sees("Load a cause list")
        operator.press(*f"'{cause_list}'", "enter")
        await operator.sees("Rajan v. Leela")
        operator.press("down", "enter")
        await operator.until(lambda: app.return_value)
    assert (app.return_value, load_settings().court, load_settings().judge) == (
        Call(1),
        "Munsiff Court",
        "K. Latha",
    )

    (old := stored.Operator("ml")).say("രാമന്റെ വീട്")
    folder = old.store(name="[red]Yesterday")
    async with (app := HomeApp(date.today())).run_test(size=(100, 24)):
        await (operator := Operator(app)).sees("[red]Yesterday")
        assert "Leela" in operator.screen
        operator.press(*"രാമൻ")
        await operator.until(lambda: "Yesterday" in operator.screen and "Leela" not in operator.screen)
        operator.press("enter")
        await operator.until(lambda: app.return_value)
    assert app.return_value == folder.id


def test_with_no_terminal_the_plain_command_prints_help_and_day_prints_the_list(command, cause_list):
    assert "─ Dictate ─" in command("")[1]
    assert "2\tO.S. 41/2023\tRajan v. Leela\tOrders\twaiting\n" in command("day list.csv --date 4.1.2027")[1]
    assert "Nothing dictated" in command("day --date 2027-01-04 --export day.odt")[2]


def test_a_key_that_the_user_chose_earlier_is_kept():
    assert Keymap({"pause": "ctrl+p"}).actions["ctrl+p"] == "pause"
