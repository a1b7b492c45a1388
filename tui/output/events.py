"""Dictate from a source with no screen, and print what comes back."""

import asyncio
import sys
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from typing import cast

from dictation.audio.sources import Source
from dictation.protocol.events import Done, Event, Notice, Paused, Ready, Resumed, Scored, Status
from models.recogniser import Audio
from scribe_live import Score
from scribe_live.errors import ScribeError
from server.client.client import Client, open_dictation
from server.protocol.messages import Pause, Start, Stop


def stream(url: str, start: Start, source: Source, show: Callable[[Event], None]) -> None:
    clients: list[Client] = []

    async def dictate() -> None:
        async with open_dictation(url, start) as client:
            clients.append(client)
            show(client.ready)
            may_send = asyncio.Event()
            may_send.set()
            sending = asyncio.create_task(_send(client, source, may_send))
            async for event in client.events():
                if isinstance(event, Paused):
                    may_send.clear()
                elif isinstance(event, Resumed):
                    may_send.set()
                show(event)
            await sending

    try:
        asyncio.run(dictate())
    except KeyboardInterrupt:
        if clients and clients[0].rescued:
            print(clients[0].rescued, file=sys.stderr)
        raise


async def _send(client: Client, source: Source, may_send: asyncio.Event) -> None:
    try:
        while await _send_until_paused(client, source, may_send):
            await client.send(Pause())
            await may_send.wait()
    except ScribeError:
        await client.send(Stop())  # The words before the fault still come out.
        raise
    await client.send(Stop())


async def _send_until_paused(client: Client, source: Source, may_send: asyncio.Event) -> bool:
    """Whether there is more to send."""
    async with aclosing(cast(AsyncGenerator[Audio, None], source.blocks())) as blocks:
        async for block in blocks:
            await client.send_audio(block)
            if not may_send.is_set():
                return True
    return False


class PlainPrinter:
    """Prints the document once it is done, and the score where there is a script."""

    def __init__(self) -> None:
        self._score: Scored | None = None
        self._behind = False

    def __call__(self, event: Event) -> None:
        match event:
            case Scored():
                self._score = event
            case Ready(id=stored, text_file=path) if stored:
                print(f"Dictation {stored}" + (f", kept in {path}" if path else ""), file=sys.stderr)
            case Notice(message) | Paused(message):
                print(message, file=sys.stderr)
            case Status(behind=behind) if behind != self._behind:
                self._behind = behind
                if behind:
                    print("The recogniser is behind. Drafts are skipped; no audio is.", file=sys.stderr)
            case Done(text):
                print(text)
                if self._score:
                    print(f"\n{summary(self._score)}")


def summary(score: Score) -> str:
    rates = ", ".join(f"{category} {rate:.1%}" for category, rate in score.rates.items())
    return (
        f"Errors in {score.tokens} tokens: {rates} (WER_S {score.wer_s:.1%}).\n"
        f"Correcting takes about {score.correction_seconds / 60:.1f} min, "
        f"and typing {score.typing_seconds / 60:.1f} min."
    )
