"""Transcribe the recordings of a set, each exactly as the `transcribe` command would."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

import msgspec

import dictation
import models
import scribe_live
from dictation.evaluation.options import SystemOptions
from dictation.recognition.batch import Decoder
from dictation.recognition.modes import check_mode
from dictation.session.core import CaseOptions
from dictation.session.offline import TranscribeOptions, transcribe_file
from dictation.settings import chosen
from dictation.vocabulary import read_terms
from models.audio import stream_audio
from models.lineup import Lineup, choose_model, for_recordings
from models.recogniser import Audio
from models.store.cache import Prepared
from models.store.conformer import is_conformer
from scribe_live import ScribeError, read_text
from scribe_live.evaluation.measure import Scoring
from scribe_live.evaluation.sets import EvaluationSet, Recording, as_file
from scribe_live.files.cache import digest
from scribe_live.paths import home_folder
from scribe_live.report.provenance import Transcription, files_digest
from scribe_live.report.tables import counted


class _Clip(msgspec.Struct, frozen=True):
    at: int
    where: str
    recording: Recording
    sha256: str
    language: str


@contextmanager
def _named(where: str) -> Iterator[None]:
    try:
        yield
    except ScribeError as error:
        raise ScribeError(f"{where}: {error}") from None


def _sha256(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise ScribeError(f"{path} cannot be read ({error.strerror}). Check the name of the file.") from None


def _clip(found: EvaluationSet, at: int, scoring: Scoring) -> _Clip:
    row, recording = found.rows[at], found.recording(at)
    if recording is None:
        raise found.missing("audio", at)
    scoring.prepare(scoring.comparer(), row)
    with _named(row.where):
        if scoring.mode in ("translate", "translit") and not (row.language or scoring.language):
            raise ScribeError("in this mode the text does not show which language is spoken. Add --language.")
        with as_file(recording) as path:
            return _Clip(at, row.where, recording, _sha256(path), scoring.spoken_language(row))


def _blocks(clip: _Clip) -> Iterable[Audio]:
    if isinstance(clip.recording, Path):
        return stream_audio(clip.recording)
    with _named(clip.where), as_file(clip.recording) as path:
        return list(stream_audio(path))


class SetTranscriber:
    """It checks the rows and fetches the models first, so that a long run does not fail near its end."""

    def __init__(
        self, found: EvaluationSet, rows: Sequence[int], scoring: Scoring, options: SystemOptions
    ) -> None:
        self._clips = [
            _clip(found, at, scoring) for at in options.track(rows, "Checking the audio", len(rows))
        ]
        self._task = TranscribeOptions(
            language="",
            mode=scoring.mode,
            style=read_text(options.style) if options.style else "",
            case=CaseOptions(terms=read_terms(options.vocabulary) if options.vocabulary else ()),
            beam=options.beam,
        )
        self._models = {
            language: choose_model(*chosen(language, options.model))
            for language in dict.fromkeys(clip.language for clip in self._clips)
        }
        for model in self._models.values():
            check_mode(model.name, scoring.mode)
        self._options = options
        runtimes = (
            ("onnx-asr", "onnxruntime") if is_conformer(model.folder) else ("ctranslate2",)
            for model in self._models.values()
        )
        self._versions = {name: version(name) for names in runtimes for name in names}
        code = [Path(package.__file__ or "").parent for package in (dictation, models, scribe_live)]
        own = [home_folder() / "style.toml", home_folder() / "commands"]
        self._settings = digest((self._task, self._versions, files_digest([*code, *own])))

    @property
    def name(self) -> str:
        return " + ".join(dict.fromkeys(Path(model.name).name for model in self._models.values()))

    def transcribe(self) -> tuple[dict[int, str], Transcription]:
        """The text for each row. One model is in memory at a time, and none if all texts are cached."""
        texts: dict[int, str] = {}
        weights = {}
        for model in dict.fromkeys(self._models.values()):
            weights[model.name] = "+".join(map(_sha256, model.weights))
            keys = {
                clip: digest((clip.sha256, clip.language, weights[model.name], self._settings))
                for clip in self._clips
                if self._models[clip.language] == model
            }
            for clip, key in keys.items():
                if (text := self._options.cache.get(key)) is not None:
                    texts[clip.at] = text
            left = {clip: key for clip, key in keys.items() if clip.at not in texts}
            done = f" {len(keys) - len(left):,} done in an earlier run." * (len(left) < len(keys))
            self._options.notice(f"Transcribing {counted(len(left), 'row')} with {model.name}.{done}")
            texts.update(
                self._options.track(self._transcribe_all(model, left), "Transcribing", len(left))
                if left
                else ()
            )
        return texts, Transcription(
            rows=len(texts),
            models=weights,
            beam=self._task.beam,
            audio_sha256=digest([clip.sha256 for clip in self._clips]),
            settings_sha256=self._settings,
            versions=self._versions,
        )

    def _transcribe_all(self, model: Prepared, keys: dict[_Clip, str]) -> Iterator[tuple[int, str]]:
        """A short clip keeps only one worker busy, so several are transcribed at once."""
        lineup = for_recordings(model)
        pool = ThreadPoolExecutor(lineup.workers)
        running: set[Future[tuple[int, str]]] = set()
        try:
            for clip, key in keys.items():
                running.add(pool.submit(self._transcribe, lineup, clip, _blocks(clip), key))
                if len(running) > lineup.workers:
                    finished, running = wait(running, return_when=FIRST_COMPLETED)
                    yield from (each.result() for each in finished)
            yield from (each.result() for each in running)
        except ScribeError:
            wait(running)  # The rows under way are cached for the next run.
            raise
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _transcribe(self, lineup: Lineup, clip: _Clip, blocks: Iterable[Audio], key: str) -> tuple[int, str]:
        task = msgspec.structs.replace(self._task, language=clip.language)
        with _named(clip.where):
            text = transcribe_file(blocks, Decoder.of(lineup), task).spoken_text
        self._options.cache.put(key, text)
        return clip.at, text
