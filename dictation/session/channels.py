"""Transcribe a recording's channels: mixed, one alone, or each under its label, as for one speaker each."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Literal

from dictation.document.runs import Run, segment, text_in
from dictation.export.transcript import Transcript
from dictation.protocol.events import Done, Edit, Event, Final, Gap, Notice, Ready, TimedWord
from dictation.recognition.batch import Decoder
from dictation.session.offline import NO_SPEECH, TranscribeOptions, transcribe_file
from models.audio import CutShortError
from models.recogniser import Audio, to_samples, to_seconds
from scribe_live.errors import ScribeError

Channel = int | Literal["each"] | None
"""None mixes the channels of the default track."""

_PAUSE, _LONGEST_SEGMENT = to_samples(1), to_samples(30)


def channel_named(typed: str | None) -> Channel:
    if not typed:
        return None
    if typed.isdecimal() and len(typed) < 4:
        return int(typed)
    if typed.lower() != "each":
        raise ScribeError("A channel is a number from 1, or `each` to have every channel labelled.")
    return "each"


def transcribe_each(
    channels: Iterable[Iterable[Audio]],
    decoder: Decoder,
    options: TranscribeOptions,
    emit: Callable[[Event], object] = lambda _: None,
    progress: Callable[[float], object] = lambda _: None,
) -> Transcript:
    """Like `transcribe_file`, with a paragraph for each turn. The text comes once all channels are done."""
    faults: list[CutShortError] = []

    def until_fault(blocks: Iterable[Audio]) -> Iterable[Audio]:
        try:
            yield from blocks
        except CutShortError as fault:
            faults.append(fault)

    def pass_on(number: int, event: Event) -> None:
        if isinstance(event, Notice) and event.message == NO_SPEECH:
            emit(Notice(f"No speech was found on channel {number}."))
        elif isinstance(event, Gap | Notice) or (isinstance(event, Ready) and number == 1):
            emit(event)

    segments: list[tuple[int, list[Run]]] = []
    for number, blocks in enumerate(channels, 1):
        alone = transcribe_file(until_fault(blocks), decoder, options, partial(pass_on, number), progress)
        segments += [
            (number, each) for each in segment(alone.words(), pause=_PAUSE, longest=_LONGEST_SEGMENT)
        ]
    runs, length = [], 0
    for run, is_spoken in _in_turns(segments):
        times = to_seconds(run.start), to_seconds(run.end)
        word = TimedWord(run.text, *times, run.probability, length, run.doubtful, run.gap, run.risk)
        note = Edit(length, length, run.text, "format", (word,) if run.gap else ())
        emit(Final(run.text, (word,)) if is_spoken else note)
        runs.append(run)
        length += len(run.text)
    emit(Done(text_in(runs)))
    if faults:
        raise faults[0]
    return Transcript("", alone.details, runs)


def _in_turns(segments: list[tuple[int, list[Run]]]) -> Iterable[tuple[Run, bool]]:
    """The words in the order of time, with a label wherever the channel changes. Only words are spoken."""
    in_order = sorted(segments, key=lambda each: each[1][0].start)
    for turn, (number, group) in enumerate(groupby(in_order, key=lambda each: each[0])):
        words = [word for _, each in group for word in each]
        label = "\n\n" * bool(turn) + f"Channel {number}:"
        yield Run(label, label, words[0].start, words[0].start), False
        for word in words:
            yield replace(word, text=f" {word.text.lstrip()}"), not word.gap
