"""The day's page: its cause list, and at home the recent dictations too. Typing searches both."""

import asyncio
import datetime
import os
from collections.abc import Awaitable, Callable
from itertools import chain
from pathlib import Path

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.screen import ModalScreen
from textual.widgets import Static

from dictation.day.cause_list import read_cause_list
from dictation.day.day import Day
from dictation.day.export import files_for, warnings_about, write_files
from dictation.journal.search import needles_of, terms_of
from dictation.journal.store import Store, Summary
from dictation.settings import load_settings, set_court
from scribe_live.errors import ScribeError
from server.client.sitting import JUDGMENT, Call
from tui.output.console import printable
from tui.output.errors import explain
from tui.screen import palette
from tui.screen.layout.cells import grapheme_before
from tui.screen.widgets.bars import MessageBar
from tui.screen.widgets.dialogs import Form, Question
from tui.screen.widgets.menu import Line, Menu, case_row

Choice = Call | str
"""A case's paper, the id of a stored dictation, or `NEW`."""
NEW = "new"

_MOST_RECENT = 200
_PAGE = 15
_STEPS = {"up": -1, "down": 1, "pageup": -_PAGE, "pagedown": _PAGE, "home": -(10**6), "end": 10**6}
_OPENING_KEYS = {"Enter": "Open", "^D": "Deposition", "^G": "Judgment"}
_DAY_KEYS = {"^O": "Load a list", "^S": "Export the day", "^E": "Export each case"}
_HOME_KEYS = {"Tab": "Other list", "F3": "Court", "^Q": "Quit"}
_HEADING = f"bold {palette.ACCENT}"


class DayPage(ModalScreen[Choice | None]):
    def __init__(self, date: datetime.date, settle: Callable[[], Awaitable[None]] | None = None) -> None:
        """Over a dictation, `settle` waits for its last words. With none, this is the home page."""
        super().__init__()
        self._day, self._settle = Day.load(date), settle
        self._query = ""
        self._stored: list[Summary] = []
        self._cases: Menu[Choice] = Menu(f"{date:%A, %d.%m.%Y}")
        self._dictations: Menu[Choice] = Menu("Dictations, newest first")
        self._prefers_dictations = False
        self._search, self._message = Static(), MessageBar()

    @property
    def _menu(self) -> Menu[Choice]:
        """The list that the arrows and Enter act on."""
        first, second = (self._cases, self._dictations)[:: -1 if self._prefers_dictations else 1]
        return second if first.value is None else first

    def _mark_menu(self) -> None:
        for menu in (self._cases, self._dictations):
            menu.is_marked = menu is self._menu
            menu.redraw()

    def compose(self) -> ComposeResult:
        yield from (self._search, self._cases, *([] if self._settle else [self._dictations]), self._message)
        for keys in (_OPENING_KEYS | ({"Esc": "Back"} if self._settle else _HOME_KEYS), _DAY_KEYS):
            parts = (((f" {key} ", _HEADING), (f"{label} ", palette.QUIET)) for key, label in keys.items())
            yield Static(Text.assemble(*chain.from_iterable(parts)))

    def on_mount(self) -> None:
        self._show(Call(self._day.current))
        self._start(self._begin())

    async def _begin(self) -> None:
        await self._find()
        if not (self._settle or load_settings().court) and (self._day.cases or not self._stored):
            await self._ask_for_court()

    def on_paste(self, event: events.Paste) -> None:
        self._type(self._query + printable(event.text))

    def on_key(self, event: events.Key) -> None:
        event.stop()
        chosen = self._menu.value
        match event.key:
            case key if key in _STEPS:
                self._menu.move(_STEPS[key])
            case "tab" | "shift+tab":
                self._prefers_dictations = self._menu is self._cases
                self._mark_menu()
            case "enter" if chosen:
                self._choose(chosen)
            case "escape" if self._settle and not self._query:
                self._choose(None)
            case "escape":
                self._type("")
            case "backspace":
                self._type(self._query[: grapheme_before(self._query, len(self._query))])
            case "ctrl+d" if isinstance(chosen, Call):
                self._start(self._ask_for_witness(chosen.index))
            case "ctrl+g" if isinstance(chosen, Call):
                self._choose(Call(chosen.index, JUDGMENT))
            case "ctrl+o":
                self._start(self._load())
            case "ctrl+s" | "ctrl+e":
                self._start(self._export(each=event.key == "ctrl+e"))
            case "f3" if not self._settle:
                self._start(self._ask_for_court())
            case _ if event.character and printable(event.character) == event.character:
                self._type(self._query + event.character)

    def _choose(self, choice: Choice | None) -> None:
        if self.is_active:
            self.dismiss(choice)

    def _start(self, work: Awaitable[None]) -> None:
        async def reporting() -> None:
            try:
                await work
            except (ScribeError, OSError) as error:
                message = explain(error) if isinstance(error, OSError) else str(error)
                self._message.show((message, palette.WARNING))

        self.run_worker(reporting())

    def _type(self, query: str) -> None:
        searching, self._query, self._stored = bool(self._query), query[:200], []
        self._show(None if query else Call(self._day.current))
        if not (searching and any(worker.group == "search" and worker.is_running for worker in self.workers)):
            self.run_worker(self._find(), group="search")

    async def _find(self) -> None:
        """One search runs at a time. What is typed meanwhile is searched for next."""
        query = None
        while not self._settle and query != self._query:
            query = self._query
            found = await asyncio.to_thread(Store().summaries, search=query, most=_MOST_RECENT)
            if query == self._query:
                self._stored = found
                self._show(self._cases.value)

    def _show(self, marked: Choice | None) -> None:
        hint = "Type a name, a case number or any word to search"
        self._search.update(
            Text.assemble((" Search: ", _HEADING), self._query or (hint, palette.PROVISIONAL))
        )
        self._cases.show(self._case_lines(), marked)
        lines: list[Line[Choice]] = []
        if not (self._settle or self._query):
            lines.append(Line([("+ New dictation", palette.GOOD)], NEW))
        for each in self._stored:
            row = [(f"  {each.created:%d.%m.%Y %H:%M}  ", palette.QUIET), (each.title or "Empty", "")]
            lines.append(Line(row, each.id))
        self._dictations.show(lines)
        self._mark_menu()

    def _case_lines(self) -> list[Line[Choice]]:
        cases, query = self._day.cases, self._query.strip()
        if not cases:
            return [Line([("There is no cause list for this day. Ctrl+O loads one.", palette.QUIET)])]
        called, passed = (sum(case.state == state for case in cases) for state in ("called", "passed over"))
        heading = f"Cause list: {called} of {len(cases)} called, {passed} passed over"
        lines: list[Line[Choice]] = [Line([(heading, _HEADING)])]
        needles = needles_of(query)
        for index, case in sorted(enumerate(cases), key=lambda each: each[1].listed.item != query):
            listed = case.listed
            text = f"{listed.item} {listed.number} {listed.parties} {listed.advocates} {listed.stage}"
            if query.lower() in text.lower() or all(needle in terms_of(text) for needle in needles):
                lines.append(Line(case_row(case), Call(index)))
                lines += [Line([(f"{'':7}└ {title}", "")], Call(index, title)) for title in case.others]
        return lines

    async def _ask(self, title: str, explanation: str, answer: str = "") -> str:
        return await self.app.push_screen_wait(Question(title, explanation, answer, selected=True))

    async def _ask_for_court(self) -> None:
        settings = load_settings()
        explanation = (
            "These head and sign every paper, such as “In the Court of the Munsiff, Aluva” and "
            "“Smt. K. Latha, Munsiff”. F3 changes them later."
        )
        form = Form("Your court", explanation, {"Court": settings.court, "Judge": settings.judge})
        if answers := await self.app.push_screen_wait(form):
            set_court(answers["Court"], answers["Judge"])

    async def _ask_for_witness(self, index: int) -> None:
        if witness := await self._ask("Deposition", "Give the witness's number and name: PW1, Suresh Kumar"):
            self._choose(Call(index, witness[:200]))

    async def _load(self) -> None:
        adding = " Its cases are added to this list." * bool(self._day.cases)
        if name := await self._ask(
            "Load a cause list", f"Give its .xlsx or CSV file, or drag it here.{adding}"
        ):
            cases = await asyncio.to_thread(read_cause_list, _path(name))
            self._day = Day.load(self._day.date)
            self._day.take(cases, supplementary=True)
            self._day.save()
            self._show(Call(self._day.current))
            self._message.show((f"Cases read: {len(cases)}.", palette.GOOD))

    async def _export(self, each: bool) -> None:
        explanation = "The ending chooses the format: .pdf, .odt, .docx or .txt."
        explanation += " The files go into a folder of this name." * each
        if not (name := await self._ask("Export the day", explanation, f"orders-{self._day.date}.pdf")):
            return
        self._message.show(("Exporting…", ""))
        if self._settle:
            await self._settle()
        files = await asyncio.to_thread(files_for, Day.load(self._day.date), path := _path(name), each=each)
        place = path.with_suffix("") if each else path
        if overwrite := any(map(os.path.lexists, files)):
            answer = await self._ask("Replace?", f"{place} has this export already. Type yes to replace it.")
            if answer.lower() not in ("y", "yes"):
                self._message.show(("", ""))
                return
        await asyncio.to_thread(write_files, files, each=each, overwrite=overwrite)
        warnings = " ".join(warnings_about(files))
        self._message.show((f"Exported to {place} {warnings}", palette.WARNING if warnings else palette.GOOD))


def _path(typed: str) -> Path:
    """A terminal puts quotes around the name of a file that is dragged onto it."""
    return Path(os.path.expanduser(typed.strip("'\""))).absolute()  # noqa: PTH111
