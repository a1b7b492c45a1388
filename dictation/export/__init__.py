"""A stored dictation as a file to hand over. Every format is made from the document as it now stands.

To add a format, write a function from a `Transcript` to bytes, and list it in `FORMATS`.
"""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

from dictation.export.docx import to_docx
from dictation.export.odt import to_odt
from dictation.export.plain import to_json, to_text
from dictation.export.subtitles import to_srt, to_vtt
from dictation.export.transcript import Transcript
from scribe_live.errors import ScribeError
from scribe_live.files.atomic import write_whole

__all__ = ["Transcript", "check_target", "write_export", "write_target", "write_together"]

FORMATS: dict[str, Callable[[Transcript], bytes]] = {
    ".odt": to_odt,
    ".docx": to_docx,
    ".txt": to_text,
    ".json": to_json,
    ".srt": to_srt,
    ".vtt": to_vtt,
}


def check_target(path: Path, *, overwrite: bool = False) -> None:
    if path.suffix.lower() not in FORMATS:
        raise ScribeError(f"{path} names no format. End it with one of: {', '.join(FORMATS)}.")
    if path.exists() and not overwrite:
        raise ScribeError(f"{path} exists already. Choose another name, or add --force to replace it.")


def write_export(transcript: Transcript, path: Path, *, overwrite: bool = False) -> None:
    check_target(path, overwrite=overwrite)
    write_target(FORMATS[path.suffix.lower()](transcript), path, overwrite=overwrite)


def write_together(transcripts: Sequence[Transcript], path: Path, *, overwrite: bool = False) -> None:
    """Several dictations as one file, in this order."""
    check_target(path, overwrite=overwrite)
    if not (writer := {".odt": to_odt, ".docx": to_docx}.get(path.suffix.lower())):
        raise ScribeError("Several dictations go into one file only as .odt or .docx.")
    write_target(writer(*transcripts), path, overwrite=overwrite)


def write_target(content: bytes, path: Path, *, overwrite: bool = False) -> None:
    """A failure leaves no partial file, and an earlier one unharmed."""
    try:
        with ExitStack() as cleanup:
            if not (overwrite and path.exists()):
                path.touch(exist_ok=False)
                cleanup.callback(path.unlink)
            write_whole(path.resolve(), content, path.stat().st_mode)
            cleanup.pop_all()
    except OSError as error:
        raise ScribeError(
            f"{path} cannot be written ({error.strerror}). Check its folder and its disk."
        ) from None
