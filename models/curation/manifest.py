"""Read a corpus's manifest into clips. A row that lacks something becomes a clip with a rejection."""

import unicodedata
from collections.abc import Mapping
from pathlib import Path

import msgspec

from models.languages import code_of
from scribe_live.errors import ScribeError
from scribe_live.files.columns import COLUMNS, SPEAKER_COLUMNS
from scribe_live.files.tables import Record, read_table
from scribe_live.language.registry import detect_language, language_code

_AUDIO = ("audio_filepath", *COLUMNS["audio"])  # What `curate` writes goes before a name that it kept.
_TEXT = COLUMNS["reference"]


class Rejection(msgspec.Struct, frozen=True, gc=False):
    """docs/reference/training-data.md lists the causes."""

    cause: str
    detail: str


class Clip(msgspec.Struct, kw_only=True, gc=False):
    """`fields` is the row as it was given. The steps fill in the rest."""

    fields: Mapping[str, object]
    audio_name: str = ""
    audio: Path | None = None
    verbatim: str = ""
    text: str = ""
    is_rich: bool = False
    language: str = ""
    speaker: str = ""
    dictation: str = ""
    seconds: float = 0
    rejection: Rejection | None = None


def read_manifest(path: Path, language: str | None = None) -> list[Clip]:
    """`language` is the code for rows that name none. Without it, a row's script decides."""
    records = read_table(path, _AUDIO + _TEXT, "'audio_filepath' and 'text'")
    for names in (_AUDIO, _TEXT):
        if all(record.get(*names, "left_out") is None for record in records):
            raise ScribeError(f"{path} has no field {names[0]!r}. Give each row 'audio_filepath' and 'text'.")
    folder = path.absolute().parent
    return [_clip(record, folder, language) for record in records]


def _clip(record: Record, folder: Path, language: str | None) -> Clip:
    fields = record.plain()

    def text_under(*names: str) -> str:
        value = next((fields[name] for name in names if name in fields), "")
        return " ".join(str(value).split()) if isinstance(value, str | int | float) else ""

    name = record.get(*_AUDIO)
    clip = Clip(
        fields=record.fields,
        audio_name=name.strip() if isinstance(name, str) and "\0" not in name else "",
        verbatim=unicodedata.normalize("NFC", text_under(*_TEXT)),
        speaker=text_under(*SPEAKER_COLUMNS),
        dictation=text_under("dictation"),
    )
    clip.text, clip.is_rich = clip.verbatim, bool(clip.dictation) and text_under("mode") != "verbatim"
    clip.audio = folder / clip.audio_name if clip.audio_name else None
    try:
        named = text_under(*COLUMNS["language"])
        clip.language = code_of(language_code(named)) if named else language or detect_language(clip.verbatim)
    except ScribeError as error:
        clip.rejection = Rejection("incomplete row", str(error))
    if left_out := text_under("left_out"):
        cause, _, detail = left_out.partition(": ")
        clip.rejection = Rejection(cause, detail)
    elif not clip.audio_name:
        clip.rejection = Rejection("incomplete row", "It names no audio file.")
    elif not any(map(str.isalnum, clip.verbatim)):
        clip.rejection = Rejection("incomplete row", "Its text has no words.")
    elif text_under("offset").strip("0."):
        clip.rejection = Rejection("incomplete row", "It has an offset. Cut it out as a file of its own.")
    return clip
