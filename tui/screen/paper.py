"""What the keys do to the dictation as a paper: its paragraphs' kinds, its fields, its lock, its export."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TypeVar, get_args

import msgspec
import regex
from textual.app import App
from textual.screen import Screen

from dictation.export import FORMATS
from dictation.formatting.kinds import Kind
from dictation.protocol.events import Event
from dictation.protocol.fields import Fields, Paper
from dictation.protocol.operations import Describe, Flush, Lock, Operation, SetKind
from scribe_live.errors import ScribeError
from server.client.downloads import export_to
from tui.screen import palette
from tui.screen.state.status import ScreenStatus
from tui.screen.state.sync import EditSync
from tui.screen.widgets.dialogs import Form, Question

T = TypeVar("T")

_WATCH_SECONDS = 0.05
_PARAGRAPH_END = regex.compile(r"\n\s*\n$")
_LABELS = {name: name.replace("_", " ").capitalize() for name in Fields.__struct_fields__}
_FORM = (
    "The paper is a deposition, order or judgment: its first letter will do. "
    "A bar starts a new line, as in: PW1, Suresh | Age: 42 | Occupation: Driver"
)


class PaperActions:
    def __init__(
        self,
        app: App[None],
        sync: EditSync,
        status: ScreenStatus,
        notify: Callable[[str, str], None],
        ask: Callable[[Callable[[str], Operation]], Awaitable[Event]],
    ) -> None:
        """`ask` sends an operation, and raises its refusal."""
        self._app, self._sync, self._status, self._notify, self._ask = app, sync, status, notify, ask
        self._buffer, self._client = sync.buffer, status.client

    def next_kind(self, ref: str) -> SetKind:
        buffer, kinds = self._buffer, get_args(Kind)
        before = buffer.paragraphs_within(0, buffer.cursor + 1)
        is_within = before and not _PARAGRAPH_END.search(buffer.text, before[-1][0], buffer.cursor)
        kind = kinds[(kinds.index(before[-1][1].kind if is_within else "narrative") + 1) % len(kinds)]
        self._notify(
            f"{kind.replace('_', ' ').capitalize()}. {self._status.keys['kind']} gives the next kind.", ""
        )
        return SetKind(ref=ref, revision=buffer.replica.revision, offset=buffer.cursor, kind=kind)

    def form(self) -> Form:
        fields = self._client.ready.fields
        shown = {label: getattr(fields, name).replace("\n", " | ") for name, label in _LABELS.items()}
        return Form("This paper", _FORM, shown)

    async def describe(self, answers: dict[str, str]) -> None:
        """After a mistake the form comes back, with all that was typed."""
        while answers:
            try:
                described = _fields_in(answers)
            except ScribeError as mistake:
                answers = await self._show(Form("This paper", str(mistake), answers)) or {}
            else:
                await self._describe(described)
                return

    async def lock(self, answer: str) -> None:
        if _is_yes(answer):
            await self._ask(lambda ref: Lock(ref=ref))
            self._notify("This paper is locked. Later changes are listed in it as corrections.", palette.GOOD)

    def export_question(self) -> Question:
        explanation = f"The ending chooses the format: {', '.join(FORMATS)}. An ending alone keeps the name."
        return Question("Export", explanation, f"{self._stem}.docx", selected=True)

    async def export(self, name: str) -> None:
        path = Path(os.path.expanduser(name)).absolute()  # noqa: PTH111 (Path's own raises on an unknown user.)
        if path.name.lower() in FORMATS:
            path = path.with_name(self._stem + path.name.lower())
        if overwrite := os.path.lexists(path):
            question = Question("Replace the file?", f"{path} exists. Type yes to replace it.")
            if not _is_yes(await self._show(question) or ""):
                return
        await self._wait_for_last_words()
        if self._buffer.replica.pending():
            raise ScribeError(
                "Nothing was exported, since your last typing is not saved. Quit to get a copy."
            )
        self._notify(f"Writing {path.name}…", "")
        warning = await asyncio.to_thread(export_to, self._client, self._buffer.text, path, overwrite)
        message = f"Exported to {path.name}. {warning}" if warning else f"Exported to {path}"
        self._notify(message, palette.WARNING if warning else palette.GOOD)

    @property
    def _stem(self) -> str:
        ready = self._client.ready
        return ready.fields.file_stem(ready.name, ready.id)

    @property
    def _server_answers(self) -> bool:
        return self._client.connected and not (self._status.failure or self._status.state.disk_full)

    async def _describe(self, fields: Fields) -> None:
        await self._ask(lambda ref: Describe(ref=ref, fields=fields))
        self._notify("The paper's fields are saved.", palette.GOOD)

    async def _show(self, dialog: Screen[T]) -> T | None:
        answer: asyncio.Future[T | None] = asyncio.get_running_loop().create_future()
        await self._app.push_screen(dialog, answer.set_result)
        return await answer

    async def _wait_for_last_words(self) -> None:
        """With the server lost or its disk full, none will come, and the export has the words so far."""
        if self._server_answers:
            self._notify("Waiting for the last words…", "")
            flushing = self._app.run_worker(self._sync.ask(lambda ref: Flush(ref=ref)))
            while self._server_answers and not flushing.is_finished:
                await asyncio.sleep(_WATCH_SECONDS)
        if self._buffer.replica.pending() and not self._status.failure:
            await self._sync.save()


def _is_yes(answer: str) -> bool:
    return answer.lower() in ("y", "yes")


def _fields_in(answers: dict[str, str]) -> Fields:
    values = {name: regex.sub(r" *\| *", "\n", answers[label]).strip() for name, label in _LABELS.items()}
    typed = values["paper"].lower().removeprefix("daily ").replace("judgement", "judgment")
    if not (papers := [paper for paper in get_args(Paper) if paper.startswith(typed)]):
        raise ScribeError("The paper must be deposition, order or judgment, or be left empty.")
    try:
        return msgspec.convert(values | {"paper": papers[0]}, Fields)
    except msgspec.ValidationError as error:
        raise ScribeError(f"A field is too long ({error}). Shorten it.") from None
