"""The rows of a manifest, and their audio as training wants it."""

import os
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np
from numpy.typing import NDArray

from models.audio import read_audio
from models.recogniser import Audio, to_samples
from scribe_live import ScribeError
from scribe_live.files.tables import read_table

_FRAME = to_samples(0.02)
_MARGIN = to_samples(0.12)
_QUIET = 35  # Decibels under the loudest frame.
_FULL_SCALE = 32767


class Row(msgspec.Struct, frozen=True):
    audio_filepath: str
    text: str
    language: str | None = None
    speaker: str | int | None = None
    offset: float | None = None
    duration: float | None = None
    weight: Annotated[float, msgspec.Meta(gt=0, le=1000)] = 1.0
    word_ends: tuple[float, ...] = ()


class Clip(msgspec.Struct, frozen=True):
    samples: NDArray[np.int16]
    """Without the silence at either end. They stay on disk until they are used."""
    text: str
    """With the leading space that Whisper writes."""
    speaker: str
    clarity: float
    """Decibels between the speech and the background."""
    weight: float = 1.0
    """How often it is drawn, against other clips."""
    word_ends: tuple[int, ...] = ()
    """The sample at which each word ends, where that is known."""

    @property
    def audio(self) -> Audio:
        return np.asarray(self.samples, np.float32) / np.float32(_FULL_SCALE)


class Material(msgspec.Struct, frozen=True):
    clips: Sequence[Clip]
    noises: Sequence[Audio]
    fits: Callable[[str], bool]
    """Whether the decoder has room for a text."""
    foreign: Sequence[Clip] = ()
    """Speech in other languages."""


class Window(msgspec.Struct, frozen=True):
    """One example to learn from."""

    audio: Audio
    text: str
    prompt: str = ""
    clean: Audio | None = None
    """What the teacher hears, if not `audio`: the same with no noise, and a little of what follows."""
    sound: int | None = None
    """The samples before the padding."""
    is_foreign: bool = False
    """It is in another language, so there is no text to learn, only which language it is."""


def read_manifest(path: Path) -> list[Row]:
    """Each row, with the full path of its audio."""
    if not path.is_file():
        raise ScribeError(f"There is no {path}. Give a folder that `scribe-live curate` has written.")
    rows = []
    for record in read_table(path, ["audio_filepath", "text"], "'audio_filepath' and 'text'"):
        try:
            fields = {name: value for name, value in record.plain().items() if value != ""}
            row = msgspec.convert(fields, Row, strict=False)
        except msgspec.ValidationError as error:
            raise ScribeError(f"{record.where}: {error}. Correct the row, or remove it.") from None
        audio = path.parent / row.audio_filepath
        if not audio.is_file():
            raise ScribeError(f"{record.where}: there is no {audio}. Put it back, or remove the row.")
        text = " ".join(unicodedata.normalize("NFC", row.text).split())
        rows.append(msgspec.structs.replace(row, audio_filepath=str(audio), text=text))
    return rows


def audio_of(rows: Iterable[Row]) -> Iterator[Audio]:
    """Rows that are cut from one recording come together, so it is read once."""
    path, whole = "", np.zeros(0, np.float32)
    for row in rows:
        if row.audio_filepath != path:
            path, whole = row.audio_filepath, read_audio(Path(row.audio_filepath))
        audio = whole
        if row.offset is not None:
            audio = whole[to_samples(row.offset) :][: to_samples(row.duration) if row.duration else None]
        if len(audio) < _FRAME:
            raise ScribeError(f"{path} has no sound for {row.text!r}. Run `scribe-live curate` again.")
        yield audio


def load_clips(rows: Sequence[Row], scratch: Path, write: bool = True) -> list[Clip]:
    """Decode everything once, into the file `scratch`: a corpus may be larger than the memory.

    Of several processes, only the first needs to `write` it.
    """
    lengths, clarities, starts = [], [], []
    with (scratch if write else Path(os.devnull)).open("wb") as file:
        for audio in audio_of(rows):
            frames = audio[: len(audio) // _FRAME * _FRAME].reshape(-1, _FRAME)
            levels = 10 * np.log10(np.square(frames).mean(axis=1) + 1e-10)
            loud = np.flatnonzero(levels > levels.max() - _QUIET)
            starts.append(max(int(loud[0]) * _FRAME - _MARGIN, 0))
            speech = audio[starts[-1] : (loud[-1] + 1) * _FRAME + _MARGIN]
            file.write((speech / (np.abs(speech).max() + 1e-9) * _FULL_SCALE).astype(np.int16).tobytes())
            lengths.append(len(speech))
            clarities.append(float(np.percentile(levels, 90) - np.percentile(levels, 10)))
    pieces = np.split(np.memmap(scratch, np.int16, "r"), np.cumsum(lengths)[:-1])
    return [
        Clip(samples, f" {row.text}", str(row.speaker), clarity, row.weight, _word_ends(row, start))
        for row, samples, clarity, start in zip(rows, pieces, clarities, starts, strict=True)
    ]


def _word_ends(row: Row, start: int) -> tuple[int, ...]:
    """Times that do not fit the text are left out, and found again."""
    fit = len(row.word_ends) == len(row.text.split())
    return tuple(max(to_samples(end) - start, 0) for end in sorted(row.word_ends)) if fit else ()


def hold_out(clips: Sequence[Clip], share: float, most: int, seed: int) -> tuple[list[Clip], list[Clip]]:
    """The clips to train on, and a few to watch progress by. They share no sentence."""
    texts = sorted({clip.text for clip in clips})
    count = int(len(texts) * min(share, most / len(clips)))
    chosen = {texts[at] for at in np.random.default_rng(seed).permutation(len(texts))[:count]}
    return [c for c in clips if c.text not in chosen], [c for c in clips if c.text in chosen]
