"""Dictate from a source with no screen, and print what comes back."""

import asyncio
import sys
from collections.abc import Callable

import msgspec

from dictation.events import Done, Event, Notice, Scored, Status
from dictation.sources import Source
from scribe_live.errors import ScribeError
from server.client import Client, open_dictation
from server.messages import Start, Stop


def stream(url: str, start: Start, source: Source, show: Callable[[Event], None]) -> None:
    async def dictate() -> None:
        async with open_dictation(url, start) as client:
            show(client.ready)
            sending = asyncio.create_task(_send(client, source))
            async for event in client.events():
                show(event)
            await sending

    asyncio.run(dictate())


async def _send(client: Client, source: Source) -> None:
    try:
        async for block in source.blocks():
            await client.send_audio(block)
    except ScribeError:
        await client.send(Stop())  # The words before the fault still come out.
        raise
    await client.send(Stop())


def print_json(event: Event) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(event) + b"\n")
    sys.stdout.buffer.flush()


class PlainPrinter:
    """Prints the document once it is done, and the score where there is a script."""

    def __init__(self) -> None:
        self._score: Scored | None = None
        self._behind = False

    def __call__(self, event: Event) -> None:
        match event:
            case Scored():
                self._score = event
            case Notice(message):
                print(message, file=sys.stderr)
            case Status(behind=behind) if behind != self._behind:
                self._behind = behind
                if behind:
                    print("The recogniser is behind. Drafts are skipped; no audio is.", file=sys.stderr)
            case Done(text):
                print(text)
                if self._score:
                    print(f"\n{summary(self._score)}")


def summary(score: Scored) -> str:
    rates = ", ".join(f"{category} {rate:.1%}" for category, rate in score.rates.items())
    return (
        f"Errors in {score.tokens} tokens: {rates} (WER_S {score.wer_s:.1%}).\n"
        f"Correcting takes about {score.correction_seconds / 60:.1f} min, "
        f"and typing {score.typing_seconds / 60:.1f} min."
    )
