"""A stored dictation as a file to hand over. Every format is made from the document as it now stands.

`transcript` gathers what they need, with the `corrections` since a lock and any `restyle`. `plain` and
`subtitles` write the simple formats, and `papers/` those to print, with `convert` for PDF. `unchecked` says
what the user should still look at.
"""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

from dictation.export.plain import to_json, to_text
from dictation.export.subtitles import to_srt, to_vtt
from dictation.export.transcript import Transcript
from scribe_live.errors import ScribeError
from scribe_live.files.atomic import write_whole

__all__ = [
    "FORMATS",
    "Transcript",
    "check_target",
    "exported",
    "write_export",
    "write_target",
    "write_together",
]

_PRINTED = (".odt", ".docx", ".pdf")
FORMATS: dict[str, Callable[[Transcript], bytes]] = {
    ".odt": lambda transcript: exported([transcript], ".odt"),
    ".docx": lambda transcript: exported([transcript], ".docx"),
    ".pdf": lambda transcript: exported([transcript], ".pdf"),
    ".txt": to_text,
    ".json": to_json,
    ".srt": to_srt,
    ".vtt": to_vtt,
}


def exported(transcripts: Sequence[Transcript], ending: str, template: Path | None = None) -> bytes:
    """One file of these dictations, in this order. In print, each starts on a page 1 of its own."""
    if not transcripts:
        raise ScribeError("There is no dictation to export.")
    if ending in _PRINTED:
        from dictation.export.papers.templates import make_papers  # Its libraries are slow to load.

        return make_papers(transcripts, ending, template)
    if template:
        raise ScribeError(f"A template is for {', '.join(_PRINTED)}, and not for {ending}.")
    if len(transcripts) > 1 and ending != ".txt":
        raise ScribeError(f"Several dictations go into one file only as {', '.join(_PRINTED)} or .txt.")
    return b"\n\n".join(map(FORMATS[ending], transcripts))


def check_target(path: Path, *, overwrite: bool = False) -> None:
    if path.suffix.lower() not in FORMATS:
        raise ScribeError(f"{path} names no format. End it with one of: {', '.join(FORMATS)}.")
    if path.exists() and not overwrite:
        raise ScribeError(f"{path} exists already. Choose another name, or add --force to replace it.")


def write_export(
    transcript: Transcript, path: Path, *, overwrite: bool = False, template: Path | None = None
) -> None:
    write_together([transcript], path, overwrite=overwrite, template=template)


def write_together(
    transcripts: Sequence[Transcript], path: Path, *, overwrite: bool = False, template: Path | None = None
) -> None:
    check_target(path, overwrite=overwrite)
    write_target(exported(transcripts, path.suffix.lower(), template), path, overwrite=overwrite)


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
