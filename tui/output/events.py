"""Dictate from a source with no screen, and print the server's events."""

import asyncio
import sys
from collections.abc import Callable

from dictation.audio.sources import Source
from dictation.protocol.events import Done, Event, Gap, Notice, Paused, Ready, Status
from scribe_live import Score
from scribe_live.errors import ScribeError
from server.client.audio_feed import AudioFeed
from server.client.client import Client, open_dictation
from server.client.state import ClientState
from server.protocol.messages import Start, Stop


def stream(url: str, start: Start, source: Source, show: Callable[[Event], None]) -> None:
    clients: list[Client] = []

    async def dictate() -> None:
        async with open_dictation(url, start) as client:
            clients.append(client)
            show(client.ready)
            feed = AudioFeed(source, client, lambda message: show(Notice(message)))
            feed.retries = False  # With no screen, nobody would see that the microphone is gone.
            state, sending = ClientState(feed), asyncio.create_task(_send_then_stop(feed, client))
            async for event in client.events():
                state.apply(event)
                show(event)
            await sending

    try:
        asyncio.run(dictate())
    except KeyboardInterrupt:
        if clients and clients[0].rescued:
            print(clients[0].rescued, file=sys.stderr)
        raise


async def _send_then_stop(feed: AudioFeed, client: Client) -> None:
    await feed.run()
    await client.send(Stop())  # After a fault too, so that the words before it are printed.
    if feed.fault:
        raise ScribeError(feed.fault)


class PlainPrinter:
    """Prints the document once it is done, and the score where there is a script."""

    def __init__(self) -> None:
        self._state = ClientState()

    def __call__(self, event: Event) -> None:
        was_behind = self._state.behind
        self._state.apply(event)
        match event:
            case Ready(id=stored, text_file=path) if stored:
                print(f"Dictation {stored}" + (f", kept in {path}" if path else ""), file=sys.stderr)
            case Notice(message) | Paused(message):
                print(message, file=sys.stderr)
            case Gap(note=note):
                print(f"Some speech gave no words. The text shows the gap as {note}.", file=sys.stderr)
            case Status(behind=True) if not was_behind:
                print("The recogniser is behind. Drafts are skipped; no audio is.", file=sys.stderr)
            case Done(text):
                print(text)
                if self._state.score:
                    print(f"\n{summary(self._state.score)}")


def summary(score: Score) -> str:
    rates = ", ".join(f"{category} {rate:.1%}" for category, rate in score.rates.items())
    return (
        f"Errors in {score.tokens} tokens: {rates} (WER_S {score.wer_s:.1%}).\n"
        f"Correcting takes about {score.correction_seconds / 60:.1f} min, "
        f"and typing {score.typing_seconds / 60:.1f} min."
    )
