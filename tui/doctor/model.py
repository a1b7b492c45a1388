"""Checks of the language's model: that it is here, fits in memory, loads, and keeps up with speech."""

import asyncio
import shlex
from contextlib import suppress

import psutil

from dictation.demo import RECORDING, SCRIPT
from dictation.engines.engine import Engine
from models.audio import read_audio
from models.hardware import usable_cores
from models.languages import language_of, model_named
from models.lineup import choose_model, draft_models, for_recordings, is_unfit
from models.recogniser import Request, text_of, to_samples
from models.store.cache import Prepared, find, prepare
from models.store.checksums import is_intact
from models.store.hub import UnavailableError, no_downloads
from scribe_live import read_text, score
from scribe_live.errors import ScribeError
from tui.doctor.computer import name_of
from tui.doctor.findings import Finding

_KEEPS_UP = 0.9  # The real-time factor, with a little left for the screen and the disk.
_PROGRAM_MEGABYTES, _MEMORY_PER_MEGABYTE = 400, 1.5  # A loaded model takes more than its file.
_OTHER_PROGRAMS_MEGABYTES = 500  # For a browser or a word processor beside it.
_SAMPLE_LANGUAGE, _SAMPLE_SECONDS = "en", 4
_NONSENSE = 0.7  # The share of wrong letters. Even the smallest model stays far below it.
_KEEP_IT = "If it suits you, dictate with the same --language and --model."


class Models:
    """The models that a dictation with these options would use. `model` is None for the default."""

    def __init__(self, language: str, model: str | None) -> None:
        self._language, self._model = language, model
        self._facts = language_of(language)
        self._download_error: ScribeError | None = None
        self.found: list[Prepared] = []
        """Those that are on this machine: the one that writes the final text, and then those that draft."""
        self.missing: list[str] = []
        """The hub's ids of what would have to be downloaded."""
        self.engine: Engine | None = None

    def look(self) -> None:
        """A checkpoint that is on this machine is converted if need be. The network is not touched."""
        self.found = []
        with no_downloads() as self.missing:
            try:
                self.found.append(final := choose_model(self._language, self._model))
            except ScribeError:
                if self.missing:
                    return
                raise
            for name in draft_models(final, self._language):
                with suppress(UnavailableError):
                    self.found.append(prepare(name))
        if len(self.found) > 1:  # One model to draft with is enough.
            self.missing = []

    def download(self) -> None:
        try:
            for name in draft_models(choose_model(self._language, self._model), self._language):
                prepare(name)
        except ScribeError as error:
            self._download_error = error
        self.look()

    def check_missing(self) -> Finding:
        name = self._model or self._facts.model
        message = f"The model for {name_of(self._language)}, {name}, is not on this computer."
        if error := self._download_error:
            cause = error.__cause__ if isinstance(error.__cause__, ScribeError) else error
            message += f" The download failed: {cause}"
        remedy = self._how_to_fetch()
        if here := next((name for name, its_id in self._choices() if find(its_id)), None):
            remedy += f" Or use a model that is here already: `{self._command(here)}`."
        return Finding("model", "failed", message, remedy, self._values())

    def check_memory(self) -> Finding:
        """It comes before loading, since a process that runs out of memory is ended without a word."""
        memory = psutil.virtual_memory()
        free, total = round(memory.available / 1e6), round(memory.total / 1e6)
        sizes = sum(each.megabytes for each in self.found[:2])  # Only one model drafts.
        needed = round(_PROGRAM_MEGABYTES + _MEMORY_PER_MEGABYTE * sizes)
        values = {"free_megabytes": free, "total_megabytes": total, "needed_megabytes": needed}
        message = f"Dictation needs about {needed / 1000:.1f} GB of memory, and {free / 1000:.1f} GB is free."
        if free >= needed + _OTHER_PROGRAMS_MEGABYTES:
            return Finding("memory", "ok", message, values=values)
        remedy = f"Close other programs, such as the browser. If that is not enough, {self.another()}"
        return Finding("memory", "failed" if free < needed else "warning", message, remedy, values)

    def load(self) -> Finding:
        final, intact = self.found[0], [is_intact(each.folder) for each in self.found]
        if False in intact:
            return self._damaged(self.found[intact.index(False)], "its files have changed since it was made")
        try:
            with no_downloads():
                engine = Engine.load(self._language, final.name)
        except (ScribeError, MemoryError):
            raise
        except Exception as error:  # Each library has its own errors for a damaged file.
            if not (broken := next((each for each in self.found if not _loads(each)), None)):
                raise
            return self._damaged(broken, "it will not load", error=str(error))
        if not intact[0] and _writes_nonsense(engine):
            return self._damaged(final, "it writes nonsense for a known recording")
        self.engine = engine
        return self._check_choice(final.name)

    def _check_choice(self, name: str) -> Finding:
        language, usual, values = name_of(self._language), self._facts.model, self._values()
        if is_unfit(name, self._language):
            message = f"The model {name} loads, but it cannot write {language} well."
            remedy = f"Use the usual model: `{self._command(usual)}`. {_KEEP_IT}"
            return Finding("model", "warning", message, remedy, values)
        if not self._model and name != usual:
            message = (
                f"The usual model for {language}, {usual}, is not on this computer. "
                f"In its place {name} is used, which does not serve as well."
            )
            return Finding("model", "warning", message, self._how_to_fetch(usual), values)
        if self.missing:
            message = f"The model {name} loads, but a small one that shows words early is missing."
            draft = draft_models(self.found[0], self._language)[0]
            return Finding("model", "warning", message, self._how_to_fetch(draft), values)
        return Finding("model", "ok", f"The model for {language}, {name}, loads.", values=values)

    def check_speed(self, engine: Engine) -> Finding:
        factor, language = engine.real_time_factor, name_of(self._language)
        values = {
            "real_time_factor": round(factor, 2),
            "decodes_once": engine.decodes_once,
            "is_on_trial": engine.is_on_trial,
            "cores": usable_cores(),
        }
        seconds = round(factor * 60)
        work = "a minute of speech takes it " + (f"about {seconds} seconds" if seconds > 1 else "a moment")
        if factor < _KEEPS_UP:
            pauses = " Words become final at each pause." if engine.decodes_once else ""
            return Finding(
                "speed", "ok", f"This computer keeps up in {language}: {work}.{pauses}", None, values
            )
        if engine.is_on_trial:
            message = (
                f"This computer does not keep up in {language} yet: {work}. "
                "A new model starts slowly, and should speed up after a minute or so of your speech."
            )
            remedy = f"Dictate for two minutes, and check again. If it is still slow, {self.another()}"
            return Finding("speed", "warning", message, remedy, values)
        message = (
            f"This computer does not keep up in {language}: {work}. "
            "No speech is lost, but the text falls behind unless you pause often."
        )
        return Finding("speed", "failed", message, f"To keep up, {self.another()}", values)

    def another(self) -> str:
        """The end of a sentence: the remedy for a model that is too much for this machine."""
        final, choices = self.found[0], self._choices()
        ids = [its_id for _, its_id in choices]
        for name, its_id in choices[ids.index(final.name) + 1 :] if final.name in ids else choices:
            if not (other := find(its_id)) or other.megabytes <= final.megabytes:
                return f"try another model: `{self._command(name)}`. {_KEEP_IT}"
        return (
            "use a faster computer, since there is no quicker model. Or record the sitting, and then run "
            f"`scribe-live transcribe RECORDING --language {self._language}`."
        )

    def _choices(self) -> list[tuple[str, str]]:
        """The usual model and then ever quicker ones, each as it is typed and as the cache names it."""
        return [
            (name, model_named(name, self._language)) for name in (self._facts.model, *self._facts.quicker)
        ]

    def _command(self, model: str) -> str:
        return f"scribe-live doctor --language {self._language} --model {shlex.quote(model)}"

    def _how_to_fetch(self, model: str | None = None) -> str:
        model = model or self._model
        which = f"--language {self._language}" + (f" --model {shlex.quote(model)}" if model else "")
        packed = f"--model {shlex.quote(model_named(model, self._language))}" if model else which
        return (
            f"Connect to the internet, and run `scribe-live models {which}`. With no internet here, run "
            f"`scribe-live pack-models models.zip {packed}` on a computer that has it, copy that file here, "
            "and run `scribe-live install-models models.zip`."
        )

    def _damaged(self, model: Prepared, sign: str, **values: str) -> Finding:
        remedy = (
            f"Remove it with `rm -r {shlex.quote(str(model.folder))}`, and run this command again. "
            "It will make the model anew, or say how to fetch it."
        )
        message = f"The model {model.name} is damaged: {sign}."
        return Finding("model", "failed", message, remedy, self._values() | {"damaged": model.name, **values})

    def _values(self) -> dict[str, object]:
        found = [{"name": each.name, "folder": str(each.folder)} for each in self.found]
        return {"found": found, "missing": self.missing}


def _loads(model: Prepared) -> bool:
    try:
        for_recordings(model)
    except Exception:
        return False
    return True


def _writes_nonsense(engine: Engine) -> bool:
    """For a model with no checksums. One on trial must be judged on the user's speech alone."""
    if engine.language != _SAMPLE_LANGUAGE or engine.is_on_trial:
        return False
    request = Request(audio=read_audio(RECORDING)[: to_samples(_SAMPLE_SECONDS)], language=engine.language)
    written = text_of(asyncio.run(engine.transcribe(request)))
    return score(read_text(SCRIPT).partition(". ")[0], written.strip(), engine.language).cer > _NONSENSE
