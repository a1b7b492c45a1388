"""A passage, read aloud or recorded, through the live path and the scorer. Nothing of it is stored."""

import asyncio
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import msgspec
import numpy as np
import soxr
from rich.console import Group, RenderableType
from rich.text import Text

from dictation.audio.level import Meter
from dictation.audio.sources import Source
from dictation.engines.engine import Engine
from dictation.formatting.conventions import conventions_for
from dictation.protocol.events import Partial, Status
from dictation.recognition.modes import policy_for
from dictation.recognition.policy import Commit
from dictation.recognition.streaming import Transcriber
from dictation.session.core import CaseOptions, Session
from models.recogniser import SAMPLE_RATE, Audio, to_samples, to_seconds
from scribe_live import CostModel, Domain, LiveScorer, Score, advise
from tui.doctor.findings import Finding
from tui.doctor.sound import blocks_of
from tui.output.console import printable
from tui.output.score import duration, score_report

LONGEST_SECONDS = 120
_SLOW_LAST_WORD = 5  # Seconds.
_FEWEST_TOKENS = 10  # Fewer than this of a longer script may match it by chance.
_MOST_LEFT_OUT = 0.15  # Of the script. A line of the passage is more than this.
_OTHER_WORDS = 0.6  # With this share of wrong letters, what was heard is no reading of the script.
_KINDS = {"lexical": "words", "punctuation": "punctuation", "numeral": "numbers", "entity": "legal terms"}


class Script(msgspec.Struct, frozen=True):
    """What is to be read, and how it is scored."""

    path: Path
    text: str
    domain: Domain
    costs: CostModel


def passage_for(language: str) -> Path | None:
    """The passages are model-written. Each has a section, a sum and a negation."""
    path = Path(__file__).with_name("passages") / f"{language}.txt"
    return path if path.exists() else None


class Reading:
    def __init__(self, engine: Engine, source: Source) -> None:
        self._source = source
        self._session = Session(conventions_for(engine.language, "", model=engine.model), CaseOptions())
        self._policy = policy_for(engine, "transcribe")
        self._transcriber = Transcriber(engine, self._policy, self._take)
        self._blocks: list[Audio] = []
        self._arrived_at = time.monotonic()
        self._speech_end = 0
        self.meter = Meter(source.sample_rate)
        self.lags: list[float] = []
        """For each word, the seconds from its being spoken to its being final."""
        self.fell_behind = False

    @property
    def audio(self) -> Audio:
        """At the source's own rate."""
        return np.concatenate(self._blocks)

    @property
    def seconds(self) -> float:
        return to_seconds(self._policy.now)

    @property
    def silent_seconds(self) -> float:
        return to_seconds(self._policy.now - self._speech_end)

    @property
    def text(self) -> str:
        """The document, without the notes that stand for gaps."""
        return "".join(" " if run.gap else run.text for _, run in self._session.document.runs()).strip()

    async def run(self, is_over: Callable[[], bool] = lambda: False) -> None:
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._transcriber.run())
                await self._listen(is_over)
                self._transcriber.stop()
        except* Exception as errors:
            raise errors.exceptions[0] from None
        self._session.finish()

    async def _listen(self, is_over: Callable[[], bool]) -> None:
        resampler = soxr.ResampleStream(self._source.sample_rate, SAMPLE_RATE, 1)
        async with blocks_of(self._source) as blocks:
            async for block in blocks:
                self._blocks.append(block)
                self.meter.add(block)
                self._arrived_at = time.monotonic()
                self._transcriber.add(resampler.resample_chunk(block))
                if utterances := self._policy.endpointer.utterances:
                    self._speech_end = utterances[-1].end
                if is_over() or self._policy.now >= to_samples(LONGEST_SECONDS):
                    return

    def _take(self, item: Commit | Partial | Status) -> None:
        if isinstance(item, Status):
            self.fell_behind |= item.behind
        elif isinstance(item, Commit):
            # A mark is held back on purpose, and is no sign of a slow machine.
            now = self.seconds + time.monotonic() - self._arrived_at
            self.lags += (max(0, now - to_seconds(word.end)) for word in item.words if word.spaced)
            self._session.commit(item)
            if not any(each.start < item.span.end for each in self._policy.endpointer.utterances):
                self._session.end_utterance()


def check_lag(reading: Reading, another_model: str, *, is_on_trial: bool) -> Finding:
    if not reading.lags:
        return Finding("lag", "skipped", "No words were written, so their delay could not be measured.")
    usual, last = statistics.median(reading.lags), reading.lags[-1]
    values = {
        "median_seconds": round(usual, 2),
        "longest_seconds": round(max(reading.lags), 2),
        "last_word_seconds": round(last, 2),
        "fell_behind": reading.fell_behind,
    }
    seen = f"usually final {usual:.1f} seconds after it was spoken, and the last one after {last:.1f}."
    if not reading.fell_behind and last < _SLOW_LAST_WORD:
        return Finding("lag", "ok", f"A word was {seen}", values=values)
    first = (
        "Dictate for two minutes, since a new model starts slowly" if is_on_trial else "Close other programs"
    )
    remedy = f"{first}, and check again. If it is still slow, {another_model}"
    return Finding("lag", "warning", f"The text fell behind. A word was {seen}", remedy, values)


def check_accuracy(
    text: str, script: Script, language: str, *, ran_out_of_time: bool = False
) -> tuple[Finding, RenderableType]:
    """The finding, and the text with its errors by kind, to be shown under it."""
    if not text:
        remedy = "Check the microphone's level, and that --language is the language that was spoken."
        return Finding("accuracy", "failed", "No words were heard.", remedy, {"text": text}), Group()
    scorer = LiveScorer(script.text, language, script.domain, costs=script.costs)
    scorer.commit(text)
    score, advice = scorer.finish(), advise(scorer.comparisons())
    written = Text.assemble(("\nWritten: ", "bold"), printable(text), "\n")
    left_out = score.unread + score.skipped
    if score.cer > _OTHER_WORDS or score.tokens < max(score.off_script, min(left_out, _FEWEST_TOKENS)):
        message = "Too little of what was written matches the passage for it to be scored."
        remedy = (
            f"Read the words in {script.path}, or give the words that were spoken with `--script FILE`. "
            "If they were the same, check the microphone's level and --language, or try another model."
        )
        return Finding("accuracy", "warning", message, remedy, {"text": text}), written
    message = _in_words(score)
    values = {"text": text, "score": score, "advice": advice}
    critical = ((f"line {script.text.count(chr(10), 0, error.start) + 1}", error) for error in score.critical)
    details = Group(written, score_report(score, critical, advice))
    missed = score.skipped if ran_out_of_time else left_out
    if missed > _MOST_LEFT_OUT * (score.tokens + missed):
        remedy = (
            "Read the whole passage, and check again. If you did, speech is being lost: "
            "check the microphone's level, or try another model."
        )
        message = f"Much of the passage is missing from the text. {message}"
        return Finding("accuracy", "warning", message, remedy, values), details
    if score.minutes_saved_range[0] > 0:
        return Finding("accuracy", "ok", message, values=values), details
    remedy = (
        "Keep the microphone a hand from your mouth, speak in whole sentences, and check again. "
        "`scribe-live models` lists other models to try with --model."
    )
    return Finding("accuracy", "warning", f"{message} Dictating may not save time.", remedy, values), details


def _in_words(score: Score) -> str:
    errors = sum(score.errors.values())
    kinds = ", ".join(f"{count} in {_KINDS[kind]}" for kind, count in score.errors.items() if count)
    found = f"{errors} error{'s' * (errors > 1)}: {kinds}" if errors else "no errors"
    sentences = [f"In {score.tokens} words and marks, the reading had {found}."]
    if score.critical:
        sentences.append(
            f"Of these, {len(score.critical)} changed a number, a negation or a legal reference."
        )
    correcting, typing = duration(score.correction_seconds), duration(score.typing_seconds)
    sentences.append(
        f"Correcting takes {f'about {correcting}' if errors else 'no time'}, and typing it all {typing}."
    )
    if left_out := score.unread + score.skipped:
        sentences.append(
            f"Another {left_out} words and marks of the passage were not heard, and do not count."
        )
    return " ".join(sentences)
