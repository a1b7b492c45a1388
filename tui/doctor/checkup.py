"""The checks in their order. At a terminal, the user is asked before a download and before the reading."""

import asyncio
import logging
import math
import select
import sys
import termios
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec
from rich.console import Console
from rich.text import Text

from dictation.audio.level import STEPS
from dictation.audio.microphone import Microphone
from dictation.audio.sources import Playback
from dictation.engines.engine import Engine
from dictation.session.durable import load_calibration
from dictation.settings import Settings, load_settings
from models.languages import code_of
from scribe_live import LiveScorer, load_domain, read_script
from scribe_live.errors import ScribeError
from tui.doctor import computer, sound
from tui.doctor.findings import Finding, Report, failure, side_by_side
from tui.doctor.model import Models
from tui.doctor.reading import LONGEST_SECONDS, Reading, Script, check_accuracy, check_lag, passage_for
from tui.options.dictation import Case
from tui.options.scoring import cost_model
from tui.output.console import notice, printable

_UNCHECKED = {
    "level": "The sound's level was not checked, since nothing was heard.",
    "memory": "Without the model, the memory that it needs is not known.",
    "model": "With so little memory free, the model was not loaded.",
    "speed": "Without a model that loads, the speed was not measured.",
    "accuracy": "Without a model that loads, no passage was read aloud.",
    "lag": "Without a reading, the delay of its words was not measured.",
}
"""What is said of each check that an earlier finding can rule out. So every checkup has the same names."""

_SILENCE_THAT_ENDS = 8  # Seconds. A reader may take a while to begin, or to find the line.
_AFTER_ENTER = 0.5  # Seconds for the last word to arrive from the microphone.


@contextmanager
def _no_echo() -> Iterator[None]:
    """An echoed Enter would leave a stale copy of the status line on the screen."""
    usual, quiet = termios.tcgetattr(sys.stdin), termios.tcgetattr(sys.stdin)
    quiet[3] &= ~termios.ECHO
    termios.tcsetattr(sys.stdin, termios.TCSANOW, quiet)
    try:
        yield
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSANOW, usual)


class Checkup:
    def __init__(self, case: Case, console: Console, *, asks: bool) -> None:
        """A mistake in an option raises an error, before any check has run."""
        if case.recording and case.device:
            raise ScribeError("Give --input or --device, not both.")
        try:
            settings = load_settings()
            usual_language = code_of(settings.language)
        except ScribeError:  # The check of the settings reports it.
            settings, usual_language = Settings(), Settings().language
        self.language = code_of(case.language) if case.language else usual_language
        self.report = Report(console)
        self._console, self._asks = console, asks
        self._device = case.device or settings.device
        self._models = Models(self.language, case.model or settings.models.get(self.language))
        self._recording = Playback(case.recording) if case.recording else None
        self._script = None
        domain, costs = load_domain(case.domain or "legal"), cost_model(case.costs, case.typing_speed)
        if path := case.script or passage_for(self.language):
            self._script = Script(path, read_script(path), domain, costs)
            LiveScorer(self._script.text, self.language, domain)

    @property
    def model(self) -> str | None:
        return self._models.found[0].name if self._models.found else None

    def run(self) -> None:
        logging.getLogger("models.lineup").setLevel(logging.ERROR)  # The findings say the same.
        self.report.show(f"Checking this computer for dictation in {computer.name_of(self.language)}.\n")
        self._check_computer()
        with self._guarded("model"):
            self._check_model()
        if engine := self._models.engine:
            with self._guarded("speed"):
                self.report.add(self._models.check_speed(engine))
            with self._guarded("accuracy"):
                self._check_reading(engine)
        for name, message in _UNCHECKED.items():
            if name not in self.report.findings:
                self.report.add(Finding(name, "skipped", message))
        self.report.show(Text(f"\n{self.report.summary()}", "bold"))

    def _check_computer(self) -> None:
        in_place = Finding("microphone", "skipped", "The recording takes the place of the microphone.")
        checks = {
            "settings": lambda: [computer.check_settings(self.language)],
            "microphone": lambda: [in_place] if self._recording else sound.check_microphone(self._device),
            "playback": lambda: [sound.check_playback()],
            "fonts": lambda: [computer.check_fonts(self.language)],
            "libreoffice": lambda: [computer.check_libreoffice()],
            "disk": lambda: [computer.check_disk()],
            "cache": lambda: [computer.check_cache()],
        }
        with self._console.status("Listening to the room…"):
            found = side_by_side(checks)
        self.report.add(*found)

    def _check_model(self) -> None:
        models = self._models
        models.look()
        if models.missing and self._agrees(
            "A model is missing, and may be 1 GB or more.\nDownload it from huggingface.co now?",
            default=False,
        ):
            models.download()
        if not models.found:
            self.report.add(models.check_missing())
            return
        with self._guarded("memory"):
            self.report.add(models.check_memory())
        if "memory" not in self.report.names("failed"):
            with self._console.status("Loading the model…"):
                finding = models.load()
            self.report.add(finding)

    def _check_reading(self, engine: Engine) -> None:
        script, skip = self._script, self._skip_reading
        recorded = "To check a recording, add `--input AUDIO`, and `--script FILE` with the words in it."
        if not script:
            name = computer.name_of(self.language)
            return skip(f"There is no passage in {name} to read.", "Give one with `--script FILE`.")
        was_on_trial = engine.is_on_trial
        if source := self._recording:
            reading = self._play(engine, source)
            level = sound.check_level(reading.audio, source.sample_rate, "The recording")
        elif self.report.findings["microphone"].status != "ok":
            return skip("Without a microphone, no passage was read aloud.", recorded)
        elif not self._asks:
            return skip("A passage is offered for reading only at a terminal, and without --json.", recorded)
        elif not self._offer(script):
            return skip("The passage was not read aloud.")
        else:
            microphone = Microphone(self._device)
            reading = Reading(engine, microphone)
            try:
                self._listen(reading)
            except ScribeError as error:
                self.report.add(sound.stopped(microphone, error))
                return skip("The microphone stopped during the reading, so it was not scored.")
            level = sound.check_level(reading.audio, microphone.sample_rate, "The microphone")
        script = msgspec.structs.replace(script, costs=load_calibration().applied_to(script.costs))
        is_cut = reading.seconds >= LONGEST_SECONDS
        accuracy, details = check_accuracy(reading.text, script, self.language, ran_out_of_time=is_cut)
        self.report.add(level, check_lag(reading, self._models.another(), is_on_trial=was_on_trial), accuracy)
        self.report.show(details)
        if was_on_trial and not engine.is_on_trial:
            self.report.add(self._models.check_speed(engine))
        return None

    def _play(self, engine: Engine, recording: Playback) -> Reading:
        reading = Reading(engine, recording)
        with self._console.status("Playing the recording to the model, at the pace of speech…"):
            asyncio.run(reading.run())
        for message in recording.notices:
            notice(message)
        if reading.seconds >= LONGEST_SECONDS:
            notice(f"Only the first {LONGEST_SECONDS} seconds of the recording were used.")
        return reading

    def _offer(self, script: Script) -> bool:
        self.report.show("\nTo see how well your voice is understood, read this aloud. It is not stored.\n")
        for line in script.text.strip().splitlines():
            self._console.print(Text(f"  {printable(line)}", "bold"), soft_wrap=True)
        if not script.text.isascii():
            hint = f"\nIf the letters look broken here, open this file to read from: {script.path}"
            self._console.print(Text(printable(hint).strip(), "dim"), soft_wrap=True)
        return self._agrees("Read it now?", default=True)

    def _listen(self, reading: Reading) -> None:
        until = math.inf

        def is_over() -> bool:
            nonlocal until
            if until == math.inf and select.select([sys.stdin], [], [], 0)[0]:
                sys.stdin.readline()
                until = reading.seconds + _AFTER_ENTER
            over = reading.seconds >= until or reading.silent_seconds >= _SILENCE_THAT_ENDS
            bar = ("█" * reading.meter.level.steps).ljust(STEPS, "·")
            status.update("Writing the last words…" if over else f"{bar} Read now. Press Enter at the end.")
            return over

        with _no_echo(), self._console.status("Opening the microphone…") as status:
            asyncio.run(reading.run(is_over))

    def _agrees(self, question: str, *, default: bool) -> bool:
        if not self._asks:
            return False
        try:
            how = "Press Enter for yes, or type n:" if default else "Type y, or press Enter for no:"
            answer = input(f"\n{question} {how} ").strip().lower()
        except EOFError:
            answer = "n"
        print()
        return answer in ("y", "yes") if answer else default

    def _skip_reading(self, message: str, remedy: str | None = None) -> None:
        self.report.add(Finding("accuracy", "skipped", message, remedy))

    @contextmanager
    def _guarded(self, name: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # One broken check must not stop the others.
            self.report.add(failure(name, error))
